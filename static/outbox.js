// Answers and reports on their way to the server, in order. They are kept in the browser's storage until the server has taken or
// refused them, so they outlast a dropped connection and a reload. Each has a storage key of its own, so two tabs
// cannot overwrite each other's; the server stores an entry once however often it is sent.

/**
 * @typedef {object} Entry
 * @property {string} item
 * @property {string} key
 * @property {string} action
 * @property {string} note
 * @property {string} [kind] what a report says is wrong; the rest are an answer's
 * @property {string} [replaces]
 * @property {number[]} [codes]
 * @property {string} [indicator]
 * @property {number} [milliseconds]
 * @property {object} [stamp]
 */

export class Outbox {
  /** @param {string} prefix sets this coder's entries in this project apart */
  constructor(prefix) {
    this.prefix = prefix;
    this.last = Math.max(0, ...this.entries().map((e) => parseInt(e.key)));
  }

  /** @returns {Entry[]} oldest first */
  entries() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    return keys.sort().map((key) => JSON.parse(localStorage.getItem(key) ?? "null")).filter(Boolean);
  }

  /** @param {Omit<Entry, "key">} entry @returns {string} its key, which sorts after all earlier ones */
  add(entry) {
    this.last = Math.max(this.last + 1, Date.now());
    const key = `${this.last}-${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
    localStorage.setItem(this.prefix + key, JSON.stringify({ ...entry, key }));
    return key;
  }

  /** @param {Entry} entry */
  remove(entry) {
    localStorage.removeItem(this.prefix + entry.key);
  }
}
