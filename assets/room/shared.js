// What the phone's page and the presenter's screen both need. The server puts this file in front of each.
// Whatever a person wrote goes only into `textContent`. `innerHTML` takes only the keys that end in "Markup".

class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// A proxy's own refusals are not JSON.
const PLAIN_REFUSALS = { 413: "The upload is too large.", 429: "That was a little fast. Try again in a moment." };
const NO_CONNECTION = "The app cannot be reached. Check the network, or wait a moment.";

async function ask(method, path, { body, seconds = 15 } = {}) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), 1000 * seconds);
  const options = { method, body, headers: { "X-Dubio": "1" }, signal: patience.signal };
  const response = await fetch(path, options).catch(() => null);
  const content = await response?.json().catch(() => null);
  clearTimeout(timer);
  if (response?.ok && content) return content;
  throw new Refusal(content?.error ?? PLAIN_REFUSALS[response?.status] ?? NO_CONNECTION, response?.status);
}

// Keeps a state from the server on show. An answer that a later request has overtaken is dropped.
class Live {
  constructor(path, milliseconds, show, showProblem) {
    Object.assign(this, { path, milliseconds, show, showProblem, asked: 0, shown: 0, isStopped: false });
    this.poll();
  }

  async change(method, path) {
    const number = ++this.asked;
    const state = await ask(method, path);
    if (number < this.shown || this.isStopped) return;
    this.shown = number;
    this.show(state);
  }

  async refresh() {
    try {
      await this.change("GET", this.path);
      this.showProblem(null);
    } catch (error) {
      this.showProblem(error.message);
    }
  }

  async poll() {
    if (this.isStopped) return;
    if (!document.hidden || !this.asked) await this.refresh();
    setTimeout(() => this.poll(), this.milliseconds);
  }
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function say(target, text) {
  target.hidden = !text;
  if (target.textContent !== (text ?? "")) target.textContent = text ?? "";
}

// Calls `draw` only if `content` differs from last time, so that a poll never replaces what is being pressed.
const drawn = new WeakMap();
function redraw(target, content, draw) {
  const version = JSON.stringify(content);
  if (drawn.get(target) === version) return;
  drawn.set(target, version);
  target.replaceChildren(...draw(content));
}

function postElement({ text, hasPhoto }, photoPath) {
  return element(
    "div",
    { className: "post" },
    hasPhoto && element("img", { src: photoPath, alt: "The post's photo" }),
    text && element("p", { textContent: text, dir: "auto" }),
  );
}

function verdictElement({ headline, colour, doubt, sentence, barsMarkup }) {
  const verdict = element(
    "div",
    { className: "verdict" },
    element("h2", { textContent: headline }),
    element("p", { className: "doubt", textContent: doubt }),
    element("div", { className: "bars", innerHTML: barsMarkup }),
    element("p", { className: "sentence", textContent: sentence }),
  );
  verdict.style.setProperty("--colour", colour);
  return verdict;
}

function opinionsElement({ opinions, notes }) {
  const figures = opinions.map(({ caption, triangleMarkup }) =>
    element("figure", {}, element("figcaption", { textContent: caption }), element("div", { innerHTML: triangleMarkup })),
  );
  const remarks = notes.map((note) => element("p", { className: "aside", textContent: note }));
  return element("div", { className: "opinions" }, ...figures, ...remarks);
}
