// Makes the browser's history follow the view. Streamlit on its own replaces the entry when a widget changes, adds one
// for each parameter that the server writes, and drops the parameters on a change of page.
// `shared` names the parameters that go along to every page, and `ofData` those of them that mean one data set only.
({ shared, ofData }) => {
  if (window.dubioHistory) return;
  window.dubioHistory = true;

  // The first change of the URL after a click or a key adds an entry, and all that follow from it amend that entry.
  const { pushState, replaceState } = History.prototype;
  let isNewStep = false;
  const write = (state, title, url) => {
    const adds = isNewStep && new URL(url ?? "", location.href).href !== location.href;
    (adds ? pushState : replaceState).call(history, state, title, url);
    if (adds) isNewStep = false;
  };
  history.pushState = history.replaceState = write;
  for (const type of ["pointerdown", "keydown", "change"]) addEventListener(type, () => (isNewStep = true), true);
  addEventListener("popstate", () => (isNewStep = false));

  const linkAt = (event) => event.target.closest?.('a[data-testid="stPageLink-NavLink"]');

  // The page's links may be older than the view, so a link is completed when it is about to be used.
  const completed = (link) => {
    const href = link.getAttribute("href") ?? "";
    if (href !== link.dataset.completed) link.dataset.given = href;
    const url = new URL(link.dataset.given, new URL(".", location.href)); // the first page's path is empty
    const now = new URLSearchParams(location.search);
    const isOtherData = url.searchParams.has("data") && url.searchParams.get("data") !== now.get("data");
    for (const name of shared) {
      if (url.searchParams.has(name) || (isOtherData && ofData.includes(name))) continue;
      for (const value of now.getAll(name)) url.searchParams.append(name, value);
    }
    return (link.href = link.dataset.completed = url.href);
  };
  for (const type of ["pointerover", "pointerdown", "focusin"]) {
    addEventListener(type, (event) => linkAt(event) && completed(linkAt(event)), true);
  }

  // A link is followed as Back is, which is the one case in which Streamlit lets the URL decide every widget.
  const follow = (event) => {
    const link = linkAt(event);
    if (!link) return;
    const url = completed(link);
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const isOpenPage = link.closest(".st-key-navigation") && new URL(url).pathname === location.pathname;
    if (isOpenPage || event.detail > 1) return;
    pushState.call(history, {}, "", url);
    dispatchEvent(new PopStateEvent("popstate"));
  };
  addEventListener("click", follow, true);
}
