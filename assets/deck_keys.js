// Steps through a deck with the arrow keys, and with the PageUp and PageDown that a clicker sends.
// It asks for a post by number and counts on from its last request, so keys that outrun the server are not lost.

const STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const KEEPS_ITS_KEYS = [
  "textarea",
  "input:not([type=checkbox], [type=radio], [type=file], [role=combobox])",
  "[role=combobox][aria-expanded=true]",
  "[role=slider]",
  "[role=menu] *",
  ".stDialog *",
].join();

let request = null; // the last one, until the server has answered it

// The deck's rows move up when one is removed, so the second click of two would remove the next post too.
function ignoreSecondClickOnRemove(event) {
  if (event.detail > 1 && event.target.closest?.('[class*="st-key-remove-"]')) event.stopImmediatePropagation();
}
addEventListener("click", ignoreSecondClickOnRemove, true);

export default function ({ data, setStateValue }) {
  if (request?.id === data.answered) request = null;

  const pressed = (event) => {
    const step = STEPS[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (!data.total || event.composedPath()[0].matches?.(KEEPS_ITS_KEYS)) return;
    event.preventDefault();
    event.stopPropagation();
    const from = request?.deck === data.deck ? request.number : data.number;
    const number = Math.max(1, Math.min(from + step, data.total));
    if (number === from && (request || data.isOnScreen)) return;
    request = { id: Math.random().toString(36).slice(2), deck: data.deck, number };
    setStateValue("request", request);
  };
  // A redraw may come without the last one's cleanup, and there must never be two listeners.
  removeEventListener("keydown", window.dubioDeckKeys, true);
  addEventListener("keydown", (window.dubioDeckKeys = pressed), true);
  return () => {
    removeEventListener("keydown", pressed, true);
    // A redraw follows its cleanup at once, and must still know the request. Only leaving the page drops it.
    setTimeout(() => {
      if (window.dubioDeckKeys === pressed) request = null;
    }, 1000);
  };
}
