// Streamlit sends a text area's value only when it loses focus. This sends a note at each pause in the typing,
// and carries the last keystrokes over a reload. A note's box lies in a container whose key starts with "autosave-".
(() => {
  if (window.dubioAutosave) return;
  window.dubioAutosave = true;

  const PAUSE = 300; // milliseconds
  const IN_FLIGHT = 10000; // milliseconds; an edit this recent may not have reached the disk
  const BOXES = '[class*="st-key-autosave-"] textarea';
  const DRAFT = "dubio note";
  let timer, edit;

  const nameOf = (box) => box.closest('[class*="st-key-autosave-"]').className.match(/st-key-autosave-\S+/)[0];
  const send = (box) =>
    box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", keyCode: 13, ctrlKey: true, bubbles: true }));

  document.addEventListener("input", ({ target }) => {
    if (!target.matches(BOXES)) return;
    edit = { name: nameOf(target), text: target.value, time: Date.now() };
    clearTimeout(timer);
    timer = setTimeout(send, PAUSE, target);
  });

  window.addEventListener("pagehide", () => {
    if (edit && Date.now() - edit.time < IN_FLIGHT) sessionStorage.setItem(DRAFT, JSON.stringify(edit));
  });

  const draft = JSON.parse(sessionStorage.getItem(DRAFT));
  if (!draft) return;
  const restore = () => {
    const box = [...document.querySelectorAll(BOXES)].find((each) => nameOf(each) === draft.name);
    if (!box) return;
    clearInterval(watch);
    sessionStorage.removeItem(DRAFT);
    if (edit || box.value === draft.text) return;
    // React ignores a plain assignment to the value.
    Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set.call(box, draft.text);
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const watch = setInterval(restore, 100);
})();
