// The coder's desk. A key acts at once on the card on screen; the server hears of it afterwards, in order.
import { Card, Deck } from "./deck.js";
import { errorNote, post, Problem, project } from "./http.js";
import { shortcutsOff } from "./keys.js";
import { listen } from "./live.js";
import { Outbox } from "./outbox.js";

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const desk = element("desk"), stage = element("desk-card"), definitions = element("definitions");
const oneKey = "oneKey" in desk.dataset;
const outbox = new Outbox(desk.dataset.outbox ?? ""), deck = new Deck();

const BATCH = 100, RETRY_MS = 1500, TIMEOUT_MS = 15_000, RECOUNT_MS = 5000, POLL_MS = 60_000;
/** Where notices of refused answers wait out a reload. */
const NOTICES = `${outbox.prefix}notices`;

/** @type {Card | undefined} */
let shown;
let shownAt = 0, countedAt = -Infinity;
let standing = { Done: 0, Left: 0, Later: 0 };
/** What to show when there is no card, once the server has said that none is left. */
let emptyHTML = "";
/** Why answers are not getting through, or "". */
let trouble = "";
/** Requests to pass on with the next exchange. */
let wantPast = true, stepBack = false, open = desk.dataset.open ?? "";

function render() {
  const card = deck.current();
  if (card && card !== shown) {
    // A corrected card may replace the one whose note is being typed, and the rest of the note must not act as keys.
    const typing = card.id === shown?.id && document.activeElement === shown.note;
    card.paint();
    desk.classList.remove("more-context");
    stage.replaceChildren(card.node);
    if (typing) card.note.focus();
    for (const section of /** @type {NodeListOf<HTMLElement>} */ (definitions.querySelectorAll("[data-defines]"))) {
      section.hidden = !card.inputs.some((input) => input.value === section.dataset.defines);
    }
    shownAt = performance.now();
  } else if (!card) {
    const html = emptyHTML || `<div class="empty"><p>${trouble ? "The next item will come when the connection returns." : "Fetching the next item…"}</p></div>`;
    if (shown || stage.dataset.empty !== html) stage.innerHTML = stage.dataset.empty = html;
  }
  shown = card;
  const waiting = outbox.entries().length, saved = element("desk-saved");
  saved.textContent = trouble ? `${waiting ? `${waiting} unsaved: ` : ""}${trouble}` : waiting ? "Saving…" : "All saved";
  saved.classList.toggle("unsaved", trouble !== "");
  element("desk-count").textContent = `${standing.Done.toLocaleString("en")} done, ${standing.Left.toLocaleString("en")} left`;
  /** @type {HTMLProgressElement} */ (element("desk-bar")).value = standing.Done / Math.max(standing.Done + standing.Left + standing.Later, 1);
}

/** Shows a message until the coder dismisses it. @param {unknown} error */
function tell(error) {
  const note = errorNote(error), dismiss = document.createElement("button");
  dismiss.className = "small";
  dismiss.textContent = "Dismiss";
  dismiss.onclick = () => note.remove();
  note.append(" ", dismiss);
  element("desk-notices").append(note);
}

/** Records what the coder did with a card. @param {Card} card @param {string} action @param {number[]} codes */
function record(card, action, codes) {
  const first = !card.action;
  const key = outbox.add({
    item: card.id, replaces: card.key, action, codes, indicator: action === "answered" ? card.indicator : "",
    note: card.note.value, milliseconds: first ? Math.round(performance.now() - shownAt) : 0, stamp: card.stamp,
  });
  const judged = action === "answered" || action === "declined";
  if (first) standing = { ...standing, Left: Math.max(standing.Left - 1, 0), Done: standing.Done + Number(judged) };
  if (judged) {
    Object.assign(card, { key, action, codes, savedNote: card.note.value });
    deck.finish(card);
  } else {
    deck.remove(card.id);
    countedAt = -Infinity;
  }
  shown = undefined;
  delete stage.dataset.empty;
  render();
  sync();
}

/** Records an error that the coder has found in a card. @param {Card} card @param {HTMLFormElement} form */
function report(card, form) {
  const data = new FormData(form);
  outbox.add({ item: card.id, action: "reported", kind: String(data.get("kind")), note: String(data.get("note")) });
  form.reset();
  element("reported").hidden = false;
  render();
  sync();
}

/** @type {Record<string, (card: Card | undefined) => void>} */
const acts = {
  back() {
    if (deck.back < deck.done.length) deck.back++;
    else wantPast = stepBack = true;
    if (wantPast) sync();
  },
  forward: () => (deck.back = Math.max(deck.back - 1, 0)),
  later: (card) => card && !card.action && record(card, "later", []),
  decline: (card) => card && record(card, "declined", []),
  withdraw: (card) => card?.action && record(card, "withdrawn", []),
  definitions: () => (definitions.hidden = !definitions.hidden),
  context(card) {
    const passage = /** @type {HTMLElement} */ (card?.node.querySelector(".passage"));
    passage.tabIndex = desk.classList.toggle("more-context") ? 0 : -1;
    passage.querySelector(".current")?.scrollIntoView({ block: "center" });
    passage.focus({ preventScroll: true });
  },
  async peek(card) {
    const panel = card?.node.querySelector("[data-suggestion]");
    if (!card || !panel) return;
    await sync();
    await post(`${project}/desk/peek`, { item: card.id }).then((reply) => (panel.innerHTML = reply.html), tell);
  },
};

/** @param {string} name */
function act(name) {
  acts[name](shown);
  render();
}

/** One exchange with the server. */
async function exchange() {
  const entries = outbox.entries().slice(0, BATCH);
  const request = {
    entries, have: Object.fromEntries(deck.todo.map((card) => [card.id, card.stamp])), open,
    past: wantPast && !open ? deck.done.filter((card) => card.action).length : null,
    standing: deck.todo.length === 0 || performance.now() - countedAt > RECOUNT_MS,
  };
  const reply = await post(`${project}/desk/sync`, request, AbortSignal.timeout(TIMEOUT_MS));
  for (const entry of entries) {
    outbox.remove(entry);
    const reason = reply.refused[entry.key];
    if (!reason) continue;
    const card = deck.done.find((c) => c.id === entry.item), isReport = entry.action === "reported";
    tell(`Your ${isReport ? "report on" : "answer to"} “${card?.excerpt() ?? entry.item}” was not saved: ${reason}`);
    if (card && !isReport) deck.remove(card.id);
    countedAt = -Infinity;
  }
  const unsaved = new Set(outbox.entries().map((entry) => entry.item));
  deck.deal(reply.hand, reply.cards, unsaved);
  if (request.open || request.past !== null) {
    if (deck.extend(reply.past) && (request.open || stepBack)) deck.back++;
    if (request.open) history.replaceState(null, "", location.pathname);
    wantPast = stepBack = false;
    open = "";
  }
  if (reply.standing && unsaved.size === 0) [standing, countedAt] = [reply.standing, performance.now()];
  emptyHTML = reply.hand.length === 0 ? reply.empty : "";
  // The cards and the definitions were drawn from the old codebook. Answers are safe in the outbox.
  if (String(reply.codebook) !== desk.dataset.codebook && document.activeElement !== shown?.note) {
    sessionStorage.setItem(NOTICES, JSON.stringify([...element("desk-notices").children].map((note) => note.firstChild?.textContent)));
    location.reload();
  }
}

/** @type {Promise<void> | null} */
let running = null;
let again = false, retry = 0;

/** Exchanges with the server until nothing waits. Only one exchange is under way at a time, which keeps the order. */
function sync() {
  again = true;
  running ??= (async () => {
    clearTimeout(retry);
    try {
      while (again || outbox.entries().length > 0) {
        again = false;
        await exchange();
        trouble = "";
        render();
      }
    } catch (error) {
      const status = error instanceof Problem ? error.status : 0;
      trouble = status === 401 ? "reload to sign in again" : status && error instanceof Error ? error.message : "no connection";
      retry = setTimeout(sync, RETRY_MS);
      render();
    }
    running = null;
  })();
  return running;
}

desk.addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target), card = shown;
  const name = /** @type {HTMLElement | null} */ (target.closest("[data-act]"))?.dataset.act;
  if (name) act(name);
  const input = card?.inputs.find((i) => i === target || i.value === target.dataset.code);
  if (!card || !input) return;
  if (target.dataset.indicator) input.checked = true;
  if (oneKey || target.dataset.indicator) card.indicator = target.dataset.indicator ?? "";
  if (oneKey) record(card, "answered", card.chosen());
});

desk.addEventListener("submit", (event) => {
  if (shown && event.target instanceof HTMLFormElement && event.target.closest("#report")) report(shown, event.target);
  if (!shown || event.target !== shown.form) return;
  event.preventDefault();
  record(shown, "answered", shown.chosen());
});

addEventListener("keydown", (event) => {
  const card = shown;
  if (card && event.target === card.note && event.key === "Enter" && !event.isComposing) {
    event.preventDefault();
    card.note.blur();
    if (card.action && card.note.value !== card.savedNote) record(card, card.action, card.codes);
    return;
  }
  if (shortcutsOff(event)) return;
  const onControl = event.target instanceof Element && event.target.matches("a, button");
  // Arrows would move through the radio buttons, and so code the item.
  if (oneKey && event.key.startsWith("Arrow") && card?.inputs.some((input) => input === event.target)) event.preventDefault();
  if (event.key === "Enter" && !oneKey && !onControl && !event.repeat) {
    event.preventDefault();
    card?.form.requestSubmit();
  }
  /** @type {Record<string, string>} */
  const keys = { ArrowLeft: "back", ArrowRight: "forward", Delete: event.repeat ? "" : "withdraw", z: card ? "" : "back" };
  const inCodes = !oneKey && card?.inputs.some((input) => input === event.target);
  if (keys[event.key] && !event.defaultPrevented && !inCodes) {
    event.preventDefault();
    act(keys[event.key]);
  }
});

addEventListener("online", sync);
document.addEventListener("visibilitychange", () => (shownAt = performance.now()));
// An empty desk asks again when the queue may have changed, and now and then for holds that have run out.
const whenIdle = () => deck.todo.length === 0 && sync();
listen((topics) => {
  if (topics.some((t) => ["codebook", "items", "anything"].includes(t))) sync();
  else if (topics.some((t) => ["queue", "judgments"].includes(t))) whenIdle();
});
setInterval(whenIdle, POLL_MS);
for (const text of JSON.parse(sessionStorage.getItem(NOTICES) ?? "[]")) tell(text);
sessionStorage.removeItem(NOTICES);
render();
sync();
