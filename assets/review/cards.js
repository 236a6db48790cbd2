// The posts of a review queue, one at a time. The server sends a few ahead, so a key shows the next without waiting.
// Each edit stays in an outbox until the server says that it is saved, and the outbox outlives a reload.
// A post's content only ever goes into `textContent` and the `src` of an image.

const RESEND = 3000; // milliseconds
const QUESTIONS = { label: "The post is", text_label: "The text is", image_label: "The picture is" };
const reviews = new WeakMap();

const isTyping = (event) => event.composedPath()[0].matches?.("input:not([type=checkbox], [type=radio]), textarea");

// Each post has an element of its own, which loads while the posts before it are read.
function pictureOf({ picture }) {
  const image = Object.assign(new Image(), { id: "picture", alt: "The post's picture", hidden: !picture });
  if (picture) image.src = picture;
  return image;
}

class Review {
  constructor(root, data) {
    this.part = (id) => root.querySelector(`#${id}`);
    this.line = []; // the cards to come, with the current one first
    this.step = 0; // which of the current card's questions is asked
    this.history = []; // for each key that can be undone: the card, its step, and what it did
    this.skipped = [];
    this.labelled = data.labelled;
    this.outbox = JSON.parse(sessionStorage.getItem(data.outbox)) ?? [];
    this.name = Math.random().toString(36).slice(2);
    this.sent = 0;
    this.isCatchingUp = this.outbox.length > 0; // what was sent with the page is older than these edits
    this.met = new Set();

    this.part("labels").replaceChildren(...Object.entries(data.colours).map((entry, i) => this.button(...entry, i)));
    this.part("skip").onclick = (event) => event.detail < 2 && this.skip();
    this.part("undo").onclick = () => this.undo();
    this.part("again").onclick = () => this.again();
    this.onKey = (event) => this.pressed(event);
    document.addEventListener("keydown", this.onKey);
    this.timer = setInterval(() => this.outbox.length && Date.now() - this.sentAt >= RESEND && this.send(), 1000);
  }

  close() {
    document.removeEventListener("keydown", this.onKey);
    clearInterval(this.timer);
  }

  button(label, colour, index) {
    const [button, key] = ["button", "kbd"].map((tag) => document.createElement(tag));
    key.textContent = button.ariaKeyShortcuts = index + 1;
    button.append(key, label[0].toUpperCase() + label.slice(1));
    button.style.setProperty("--colour", colour);
    button.onclick = (event) => event.detail < 2 && this.label(label); // a double click must not label two posts
    return button;
  }

  receive(data, setStateValue) {
    Object.assign(this, { data, setStateValue });
    this.keep(this.outbox.filter((edit) => !data.saved.includes(edit.id)));
    if (this.isCatchingUp || !this.outbox.length) this.labelled = data.labelled;
    if (this.isCatchingUp) {
      this.isCatchingUp = this.outbox.length > 0;
      if (!this.sent) this.send();
    }
    for (const card of this.isCatchingUp || data.problem ? [] : data.cards) {
      if (this.met.has(card.key)) continue;
      this.met.add(card.key);
      if (card.picture) this.part("post").parentElement.classList.add("with-pictures");
      this.line.push({ ...card, given: { ...card.given }, picture: pictureOf(card) });
    }
    this.draw();
  }

  keep(outbox) {
    this.outbox = outbox;
    sessionStorage.setItem(this.data.outbox, JSON.stringify(outbox));
  }

  send(edit) {
    this.sent += 1;
    this.sentAt = Date.now();
    if (edit) this.keep([...this.outbox, { id: `${this.name} ${this.sent}`, ...edit }]);
    this.setStateValue("sent", { number: this.sent, edits: this.outbox, skipped: this.skipped.map(({ key }) => key) });
  }

  pressed(event) {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return;
    if (document.querySelector("[role=dialog]")) return;
    const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1] ?? event.key; // some layouts need Shift for digits
    const label = Object.keys(this.data.colours)[digit - 1];
    const move = { s: "skip", u: "undo", backspace: "undo", r: "again" }[event.key.toLowerCase()];
    if (!label && !move) return;
    event.preventDefault();
    event.stopPropagation(); // R is also Streamlit's key for a rerun
    if (label) this.label(label);
    else this[move]();
  }

  label(label) {
    const card = this.line[0];
    if (!card) return;
    const role = card.asks[this.step];
    const finishes = this.step + 1 === card.asks.length;
    this.history.push({ card, step: this.step, label, before: card.given[role] ?? null, finishes });
    card.given[role] = label;
    this.step += 1;
    if (finishes) {
      this.labelled += 1;
      this.advance();
    }
    this.changed({ key: card.key, labels: { [role]: label } });
  }

  skip() {
    const card = this.line[0];
    if (!card) return;
    this.history.push({ card, step: this.step, finishes: true });
    this.skipped.push(card);
    this.advance();
    this.changed({ key: card.key, skipped: true });
  }

  undo() {
    if (!this.history.length) return;
    const { card, step, label, before, finishes } = this.history.pop();
    this.line = [card, ...this.line.filter((other) => other !== card)];
    this.step = step;
    if (!label) {
      this.skipped = this.skipped.filter((other) => other !== card);
      return this.changed({ key: card.key, skipped: false });
    }
    if (finishes) this.labelled -= 1;
    card.given[card.asks[step]] = before;
    this.changed({ key: card.key, labels: { [card.asks[step]]: before } });
  }

  again() {
    if (!this.isAtEnd()) return;
    this.line = this.skipped.splice(0);
    this.changed();
  }

  advance() {
    this.line.shift();
    this.step = 0;
  }

  changed(edit) {
    this.send(edit);
    this.draw();
  }

  isAtEnd() {
    return !this.line.length && !this.isCatchingUp && !this.data.hasMore;
  }

  draw() {
    const { data, part } = this;
    const [card, last] = [this.line[0], this.history.at(-1)];
    const show = (id, text) => Object.assign(part(id), { textContent: text, hidden: !text });
    show("count", `${this.labelled.toLocaleString("en")} of ${data.total.toLocaleString("en")} labelled`);
    Object.assign(part("progress"), { max: data.total, value: this.labelled });
    part("saved").textContent = this.outbox.length ? "Saving\u2026" : this.sent ? "Saved" : "";
    show("problem", data.problem);
    show("last", last && `Last: ${last.label ?? "skipped"}`);
    show("end", card ? "" : this.ending());
    show("question", QUESTIONS[card?.asks[this.step] ?? "label"]);
    for (const button of [...part("labels").children, part("skip")]) button.disabled = !card;
    part("undo").disabled = !last;
    part("again").hidden = !(this.isAtEnd() && this.skipped.length);
    part("post").hidden = !card;
    if (!card) return;
    Object.assign(part("post").dataset, { key: card.key, asks: card.asks[this.step] });
    part("text").textContent = card.text;
    part("about").textContent = card.about.join("\n");
    if (part("picture") !== card.picture) part("picture").replaceWith(card.picture);
  }

  ending() {
    if (!this.isAtEnd()) return "Fetching the next posts\u2026";
    if (this.skipped.length) return `That was the last post, but for the ${this.skipped.length} that you skipped.`;
    return "Every post of this queue is labelled.";
  }
}

export default function ({ parentElement, data, setStateValue }) {
  if (!reviews.has(parentElement)) reviews.set(parentElement, new Review(parentElement, data));
  reviews.get(parentElement).receive(data, setStateValue);
  return () => {
    reviews.get(parentElement)?.close();
    reviews.delete(parentElement);
  };
}
