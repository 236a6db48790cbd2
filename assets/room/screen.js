// The presenter's screen: the wall or the vote. It asks the server once a second, so the page never has to run again.
// Of a post on the wall it learns only a place and a colour, until the presenter opens that post.

const POLL = 1000; // milliseconds
const CROWDED = 30; // dots, from which their lines are drawn fainter
const screens = new WeakMap();

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

// From the text's opinion, through the answer, to the picture's.
function trailParts({ text, at, image }) {
  if (!text || !image) return [];
  return [
    shape("polyline", { points: [text, at, image].join(" ") }),
    shape("path", { d: `M${text} m-4,-4 h8 v8 h-8 z` }),
    shape("path", { d: `M${image} m0,-6 l5.5,10 h-11 z` }),
  ];
}

class WallScreen {
  constructor($, { triangleMarkup, radius }) {
    Object.assign(this, { $, radius, marks: new Map(), chosen: null, isOpen: true });
    $("triangle").innerHTML = triangleMarkup;
    this.svg = $("triangle").firstChild;
    this.svg.setAttribute("role", "group");
    this.svg.append((this.trails = shape("g")), (this.dots = shape("g")));
    this.live = new Live("/presenter/wall", POLL, (state) => this.show(state), (text) => say($("problem"), text));

    $("close").onclick = () => this.close();
    $("previous").onclick = () => this.step(-1);
    $("next").onclick = () => this.step(1);
    $("remove").onclick = () => this.remove(this.chosen);
    $("pause").onclick = ({ detail }) => detail < 2 && this.change(this.isOpen ? "PUT" : "DELETE", "/presenter/pause");
    $("clear").onclick = () => ($("confirmation").hidden = false);
    $("keep").onclick = ({ detail }) => ($("confirmation").hidden = detail < 2);
    $("clear-all").onclick = ({ detail }) => {
      if (detail > 1) return;
      $("confirmation").hidden = true;
      this.change("DELETE", "/presenter/wall");
    };
    $("wall").onkeydown = ({ key }) => key === "Escape" && this.close();
  }

  change(method, path) {
    this.live.change(method, path).catch((error) => say(this.$("problem"), error.message));
  }

  show({ dots, isOpen }) {
    const { $ } = this;
    const ids = new Set(dots.map(({ id }) => id));
    for (const [id, { dot, trail }] of this.marks) {
      if (ids.has(id)) continue;
      if (id === this.chosen) this.close();
      dot.remove();
      trail.remove();
      this.marks.delete(id);
    }
    dots.forEach((place, index) => {
      const { dot, trail } = this.marks.get(place.id) ?? this.add(place);
      dot.setAttribute("aria-label", `Open post ${index + 1}`);
      dot.setAttribute("cx", place.at[0]);
      dot.setAttribute("cy", place.at[1]);
      redraw(trail, place, trailParts);
    });
    this.isOpen = isOpen;
    this.svg.classList.toggle("crowded", dots.length >= CROWDED);
    say($("count"), counted(dots.length, "post") + (isOpen ? "" : ", paused"));
    say($("pause"), isOpen ? "Pause" : "Take posts");
    $("clear").disabled = !dots.length;
    $("save").setAttribute("aria-disabled", !dots.length);
  }

  add({ id, fill }) {
    const trail = shape("g", { class: "trail" });
    const dot = shape("circle", { class: "dot", r: this.radius, fill, role: "button", tabindex: 0 });
    dot.onclick = () => this.open(id);
    dot.onpointerenter = dot.onfocus = () => trail.classList.add("pointed");
    dot.onpointerleave = dot.onblur = () => trail.classList.remove("pointed");
    dot.onkeydown = (event) => {
      if (event.key === "Enter" || event.key === " ") this.open(id);
      else if (event.key === "Delete" || event.key === "Backspace") this.remove(id);
      else return;
      event.preventDefault();
    };
    this.trails.append(trail);
    this.dots.append(dot);
    this.marks.set(id, { dot, trail });
    return { dot, trail };
  }

  // The chosen post is always the one on show, so that Remove can never hit another.
  choose(id, ...content) {
    this.chosen = id;
    for (const [each, parts] of this.marks) {
      for (const part of Object.values(parts)) part.classList.toggle("chosen", each === id);
    }
    this.svg.classList.toggle("has-chosen", Boolean(id));
    this.$("opened-post").replaceChildren(...content);
    this.$("opened").hidden = !id;
    this.$("beside").querySelector(".invitation").hidden = Boolean(id);
  }

  async open(id) {
    this.wanted = id;
    try {
      const { post, verdict } = await ask("GET", `/presenter/wall/${id}`);
      if (this.wanted !== id || !this.marks.has(id)) return;
      // The large triangle shows the opinions, so here their captions are enough.
      const remarks = [verdict.opinions.map(({ caption }) => caption).join(" · "), ...verdict.notes];
      const asides = remarks.map((textContent) => element("p", { className: "aside", textContent }));
      this.choose(id, postElement(post, `/presenter/wall/${id}/photo`), verdictElement(verdict), ...asides);
    } catch (error) {
      say(this.$("problem"), error.message);
    }
  }

  close() {
    this.wanted = null;
    this.choose(null);
  }

  step(by) {
    const ids = [...this.marks.keys()];
    this.open(ids.at((ids.indexOf(this.chosen) + by) % ids.length));
  }

  remove(id) {
    if (id === this.chosen) this.close();
    if (id) this.change("DELETE", `/presenter/wall/${id}`);
  }
}

class VoteScreen {
  constructor($) {
    this.$ = $;
    this.live = new Live("/presenter/vote", POLL, (state) => this.show(state), (text) => say($("problem"), text));
  }

  show({ post, isOpen, isHidden, votes, room, model }) {
    const { $ } = this;
    redraw($("vote-post"), post, () => [postElement(post, `/presenter/vote/${post.id}/photo`)]);
    say($("votes"), counted(votes, "vote") + (isOpen ? "" : ", closed"));
    $("question").querySelector(".invitation").hidden = !isOpen;
    $("waiting").hidden = !isHidden;
    for (const [side, verdict] of [[$("of-room"), room], [$("of-model"), model]]) {
      const title = element("h3", { textContent: side.getAttribute("aria-label") });
      redraw(side, verdict, () => [title, opinionsElement(verdict), verdictElement(verdict)]);
      side.hidden = isHidden;
    }
  }
}

function start(root, data) {
  const $ = (id) => root.querySelector(`#${id}`);
  const part = $(data.kind);
  part.hidden = false;
  part.querySelector(".code").innerHTML = data.codeMarkup;
  part.querySelector(".link").textContent = data.link.replace(/^http:\/\//, "");
  part.querySelector(".full").onclick = () =>
    document.fullscreenElement ? document.exitFullscreen() : $("screen").requestFullscreen();
  return data.kind === "wall" ? new WallScreen($, data) : new VoteScreen($);
}

export default function ({ parentElement, data }) {
  if (!screens.has(parentElement)) screens.set(parentElement, start(parentElement, data));
  return () => {
    if (screens.has(parentElement)) screens.get(parentElement).live.isStopped = true;
    screens.delete(parentElement);
  };
}
