// Plays a stretch of a recording: button[data-plays=URL] with data-from and data-to in seconds. Playing stops at the
// end of the stretch, on a second press, and when the button leaves the screen.
import { errorNote } from "./http.js";

const audio = document.body.appendChild(new Audio());
/** The button whose stretch is playing. @type {HTMLElement | null} */
let playing = null;

function stop() {
  audio.pause();
  if (playing) playing.ariaPressed = "false";
  playing = null;
}

audio.addEventListener("ended", stop);
// The browser's own timeupdate comes only four times a second, which would let the next speaker be heard.
setInterval(() => {
  if (playing && (audio.currentTime >= Number(playing.dataset.to) || playing.getClientRects().length === 0)) stop();
}, 30);

addEventListener("click", async (event) => {
  const button = /** @type {Element} */ (event.target).closest("[data-plays]");
  if (!(button instanceof HTMLElement)) return;
  const again = button === playing;
  stop();
  if (again) return;
  const url = button.dataset.plays ?? "";
  if (audio.getAttribute("src") !== url || audio.error) audio.src = url;
  audio.currentTime = Number(button.dataset.from);
  playing = button;
  button.ariaPressed = "true";
  try {
    await audio.play();
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return; // stopped before it began
    stop();
    button.parentElement?.querySelector(".form-error")?.remove();
    button.parentElement?.append(errorNote("the recording cannot be played; check the connection, or ask the lead for an MP3 or MP4"));
  }
});
