// Files dropped anywhere on the import page are uploaded, as if they had been chosen.
const input = /** @type {HTMLInputElement} */ (document.getElementById("files"));
const zone = /** @type {HTMLElement} */ (document.getElementById("drop"));

/** Whether a drag is ours: another file field takes its own. @param {DragEvent} event */
const ours = (event) =>
  event.dataTransfer?.types.includes("Files") && (event.target === input || !(event.target instanceof HTMLInputElement && event.target.type === "file"));

addEventListener("dragover", (event) => {
  if (!ours(event)) return;
  event.preventDefault();
  zone.classList.add("over");
});
addEventListener("dragleave", () => zone.classList.remove("over"));
addEventListener("drop", (event) => {
  zone.classList.remove("over");
  if (!ours(event) || !event.dataTransfer) return;
  event.preventDefault();
  input.files = event.dataTransfer.files;
  input.form?.requestSubmit();
});

export {};
