// Expert rating by keyboard: marking labels one at a time, and scoring a batch.
import { errorNote, post, Problem } from "./http.js";
import { shortcutsOff } from "./keys.js";

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** The next label shows at once, while the marks go to the server one by one, in order. @param {HTMLElement} root */
function marking(root) {
  const cards = [.../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(".rated"))];
  const before = Number(root.dataset.before);
  let at = Number(root.dataset.at);
  let sent = Promise.resolve();
  let unsent = 0;
  let stopped = false;

  /** @param {URLSearchParams} mark */
  async function send(mark) {
    for (;;) {
      try {
        await post(`${root.dataset.url}/mark`, mark);
        unsent--;
        return element("trouble").replaceChildren();
      } catch (error) {
        element("trouble").replaceChildren(errorNote(error));
        // A refusal would be repeated; a lost connection may come back.
        if (error instanceof Problem && error.status >= 400 && error.status < 500) stopped = true;
        await new Promise((resume) => stopped || setTimeout(resume, 2000));
      }
    }
  }

  /** @param {number} to */
  function go(to) {
    if (before + to < 0) return;
    at = to;
    cards.forEach((card, i) => (card.hidden = i !== at));
    if (cards[at]) element("place").textContent = (before + at + 1).toLocaleString("en");
    else sent.then(() => cards[at] || location.assign(`${root.dataset.url}/rate${at < 0 ? `?label=${before}` : ""}`));
  }

  root.addEventListener("click", (event) => {
    const button = /** @type {Element} */ (event.target).closest("button");
    const card = cards[at];
    if (!button || stopped) return;
    if (button.id === "back") return go(Math.max(at - 1, -1));
    if (!card || !button.dataset.mark) return;
    if (!card.dataset.given) /** @type {HTMLProgressElement} */ (element("marked")).value++;
    card.dataset.given = button.dataset.mark;
    const mark = new URLSearchParams({ position: card.dataset.position ?? "", mark: button.dataset.mark });
    unsent++;
    sent = sent.then(() => send(mark));
    go(at + 1);
  });
  addEventListener("beforeunload", (event) => unsent > 0 && !stopped && event.preventDefault());
}

/** A digit rates the criterion that has the focus, and moves on to the next. @param {HTMLElement} form */
function scoring(form) {
  const scales = [...form.querySelectorAll("fieldset")];
  /** @param {number} i */
  const focus = (i) => (scales[i]?.querySelector("input:checked") ?? scales[i]?.querySelector("input") ?? form.querySelector("button"));
  /** @type {HTMLElement} */ (focus(0)).focus({ preventScroll: true });
  addEventListener("keydown", (event) => {
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    if (!digit || shortcutsOff(event) || event.repeat) return;
    const i = Math.max(scales.findIndex((scale) => scale.contains(document.activeElement)), 0);
    const input = scales[i].querySelector(`input[value="${digit}"]`);
    if (!(input instanceof HTMLInputElement) || document.activeElement instanceof HTMLButtonElement) return;
    input.checked = true;
    /** @type {HTMLElement} */ (focus(i + 1)).focus({ preventScroll: true });
  });
}

if (element("marking")) marking(element("marking"));
if (element("scoring")) scoring(element("scoring"));
