// The cards that a coder has in the browser: those done, oldest first, and those still to do.

/**
 * @typedef {object} Dealt a card as the server sends it
 * @property {string} id
 * @property {string} html
 * @property {object} stamp what the card shows, to go back with its answer
 * @property {string} key that of the coder's standing judgment, or ""
 * @property {string} action
 * @property {number[]} codes
 * @property {string} indicator
 */

/** How many done cards stay in memory. Older ones are fetched again when the coder goes that far back. */
const KEPT = 50;

export class Card {
  /** @param {Dealt} dealt */
  constructor(dealt) {
    const template = document.createElement("template");
    template.innerHTML = dealt.html;
    this.node = /** @type {HTMLElement} */ (document.adoptNode(template.content.children[0]));
    this.form = /** @type {HTMLFormElement} */ (this.node.querySelector("form.answer"));
    this.note = /** @type {HTMLInputElement} */ (this.form.elements.namedItem("note"));
    this.inputs = [.../** @type {NodeListOf<HTMLInputElement>} */ (this.form.querySelectorAll(".code-key input"))];
    this.id = dealt.id;
    this.stamp = dealt.stamp;
    this.key = dealt.key;
    this.action = dealt.action;
    this.codes = dealt.codes;
    this.indicator = dealt.indicator;
    this.savedNote = this.note.value;
  }

  /** Makes the card look as it was last saved. */
  paint() {
    if (this.action) this.node.dataset.action = this.action;
    for (const input of this.inputs) input.checked = this.codes.includes(Number(input.value));
  }

  /** @returns {number[]} */
  chosen() {
    return this.inputs.filter((input) => input.checked).map((input) => Number(input.value));
  }

  /** @returns {string} the start of the item's text */
  excerpt() {
    return (this.node.querySelector(".current p")?.textContent ?? "").slice(0, 80);
  }
}

export class Deck {
  /** @type {Card[]} */ done = [];
  /** @type {Card[]} */ todo = [];
  /** How many steps the coder has gone back; zero is the first card to do. */
  back = 0;

  /** @returns {Card | undefined} */
  current() {
    return this.back > 0 ? this.done[this.done.length - this.back] : this.todo[0];
  }

  /** @param {string} id */
  remove(id) {
    const shown = this.current();
    this.done = this.done.filter((card) => card.id !== id);
    this.todo = this.todo.filter((card) => card.id !== id);
    const at = shown ? this.done.indexOf(shown) : -1;
    this.back = at < 0 ? 0 : this.done.length - at;
  }

  /** Moves a card that has just been judged to the end of those done, and goes on to the next to do. @param {Card} card */
  finish(card) {
    this.remove(card.id);
    this.done = [...this.done.slice(-KEPT), card];
    this.back = 0;
  }

  /**
   * Makes the cards to do match the hand that the server holds for the coder.
   * @param {string[]} hand @param {Dealt[]} dealt @param {Set<string>} unsaved items answered since the server was asked
   */
  deal(hand, dealt, unsaved) {
    const cards = new Map(this.todo.map((card) => [card.id, card]));
    for (const d of dealt.filter((d) => !unsaved.has(d.id))) {
      const card = new Card(d), old = cards.get(d.id);
      if (old) card.note.value = old.note.value;
      this.remove(d.id);
      cards.set(d.id, card);
    }
    this.todo = hand.flatMap((id) => cards.get(id) ?? []);
  }

  /** Adds earlier cards, given latest first. @param {Dealt[]} past @returns {boolean} whether any was new */
  extend(past) {
    const known = new Set([...this.done, ...this.todo].map((card) => card.id));
    const fresh = past.filter((d) => !known.has(d.id));
    this.done.unshift(...fresh.reverse().map((d) => new Card(d)));
    return fresh.length > 0;
  }
}
