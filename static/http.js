// Requests to the server, and messages about them.

/** An error that the server explained, or a failure to reach it (status 0). */
export class Problem extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** The address of the current project, or "" outside one. */
export const project = document.body.dataset.project ?? "";

/**
 * Posts a form's data or a JSON value, and returns the JSON reply.
 * @param {string} url @param {FormData | URLSearchParams | object} body @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function post(url, body, signal) {
  const form = body instanceof FormData || body instanceof URLSearchParams;
  let response, reply;
  try {
    response = await fetch(url, {
      method: "POST",
      headers: form ? { Accept: "application/json" } : { Accept: "application/json", "Content-Type": "application/json" },
      body: form ? body : JSON.stringify(body),
      signal,
    });
    reply = await response.json();
  } catch {
    const status = response?.status ?? 0;
    throw new Problem(status ? `the server answered with status ${status}` : "Tercet cannot be reached; check the connection and try again", status);
  }
  if (!response.ok) throw new Problem(reply.error, response.status);
  return reply;
}

/**
 * Fetches a page of this server without using up its notice.
 * @param {string} url @returns {Promise<Document>}
 */
export async function fetchPage(url) {
  const response = await fetch(url, { headers: { "Tercet-Live": "1" } });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Makes an error's message into a note. @param {unknown} error @returns {HTMLElement} */
export function errorNote(error) {
  const text = error instanceof Error ? error.message : String(error);
  const note = document.createElement("p");
  note.className = "note bad form-error";
  note.setAttribute("role", "alert");
  note.textContent = text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
  return note;
}
