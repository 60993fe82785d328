// Conveniences for the console. Every page works without them.

const REFRESH_MILLISECONDS = 5000;
const dateFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/**
 * Shows times in the reader's zone, and the buttons that need a script.
 * @param {ParentNode} root
 */
function enhance(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = dateFormat.format(new Date(time.dateTime));
  }
  for (const button of root.querySelectorAll("[data-copy], [data-pause]")) button.removeAttribute("hidden");
}

/** @param {HTMLElement} button */
async function copy(button) {
  const field = document.getElementById(button.dataset.copy ?? "");
  if (!(field instanceof HTMLInputElement)) return;
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    button.textContent = "Copied";
  } catch {
    // Browsers offer no clipboard over plain HTTP, except on this machine.
    button.textContent = "Press Ctrl+C";
  }
  setTimeout(() => (button.textContent = "Copy"), 2500);
}

let paused = false;

/** @param {HTMLElement} button */
function togglePause(button) {
  paused = !paused;
  button.textContent = paused ? "Resume updates" : "Pause updates";
}

/**
 * Keeps the element marked `data-live` up to date, unless the reader is working in it. Once the page
 * comes without one, it is loaded afresh.
 * @param {Element} live
 */
function keepFresh(live) {
  const isInUse = () => live.querySelector(":focus-visible") !== null || !getSelection()?.isCollapsed;
  const refresh = async () => {
    const response = await fetch(location.href, { headers: { "X-Refresh": "1" } });
    if (response.status >= 500) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("[data-live]");
    if (!fresh) return location.reload();
    enhance(fresh);
    const folds = live.querySelectorAll("details");
    fresh.querySelectorAll("details").forEach((fold, index) => (fold.open = folds[index]?.open ?? fold.open));
    if (!paused && fresh.innerHTML !== live.innerHTML) live.replaceChildren(...fresh.childNodes);
  };
  const tick = async () => {
    // A failed refresh leaves the last figures, and the next one tries again.
    if (!paused && !document.hidden && !isInUse()) await refresh().catch(() => undefined);
    setTimeout(tick, interval);
  };
  const interval = Number(live.getAttribute("data-live")) * 1000 || REFRESH_MILLISECONDS;
  setTimeout(tick, interval);
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.matches("[data-copy]")) copy(target);
  if (target.matches("[data-pause]")) togglePause(target);
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? (event.target instanceof HTMLElement && event.target.dataset.confirm);
  if (question && !confirm(question)) event.preventDefault();
});

enhance(document);
document.querySelectorAll("[data-live]").forEach(keepFresh);
