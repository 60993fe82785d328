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
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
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
let hasTyped = false;

/** @param {boolean} value */
function setPaused(value) {
  paused = value;
  for (const button of document.querySelectorAll("[data-pause]")) {
    button.textContent = paused ? "Resume updates" : "Pause updates";
  }
}

/**
 * Gives `shown` the content of `fresh`. What has not changed stays in place, with the reader's focus and selection.
 * @param {Node} shown
 * @param {Node} fresh
 */
function updateChildren(shown, fresh) {
  const [before, after] = [[...shown.childNodes], [...fresh.childNodes]];
  after.forEach((node, index) => {
    const old = before[index];
    if (!old) shown.appendChild(node);
    else if (!old.cloneNode().isEqualNode(node.cloneNode())) old.replaceWith(node);
    // A Copy button's label is its answer to the last press.
    else if (!(old instanceof Element && old.matches("[data-copy]"))) updateChildren(old, node);
  });
  before.slice(after.length).forEach((node) => node.remove());
}

/**
 * Keeps the element marked `data-live` up to date. Once the page comes without one, it is loaded afresh,
 * unless that would lose what the reader has typed.
 * @param {Element} live
 */
function keepFresh(live) {
  const refresh = async () => {
    const response = await fetch(location.href, { headers: { "X-Refresh": "1" } });
    if (response.status >= 500) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("[data-live]");
    if (paused) return;
    if (!fresh) return hasTyped ? setPaused(true) : location.reload();
    enhance(fresh);
    const folds = live.querySelectorAll("details");
    fresh.querySelectorAll("details").forEach((fold, index) => (fold.open = folds[index]?.open ?? fold.open));
    const focused = document.activeElement;
    updateChildren(live, fresh);
    if (focused && !focused.isConnected) {
      // It has only moved, if something new came before it.
      const moved = [...live.querySelectorAll(focused.tagName)].find((it) => it.isEqualNode(focused));
      if (moved instanceof HTMLElement) moved.focus({ preventScroll: true });
    }
  };
  const tick = async () => {
    // A failed refresh leaves the last figures, and the next one tries again.
    if (!paused && !document.hidden) await refresh().catch(() => undefined);
    setTimeout(tick, interval);
  };
  const interval = Number(live.getAttribute("data-live")) * 1000 || REFRESH_MILLISECONDS;
  setTimeout(tick, interval);
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.matches("[data-copy]")) copy(target);
  if (target.matches("[data-pause]")) {
    // Resuming by hand accepts a reload.
    hasTyped &&= !paused;
    setPaused(!paused);
  }
});

document.addEventListener("input", () => (hasTyped = true));

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? (event.target instanceof HTMLElement && event.target.dataset.confirm);
  if (question && !confirm(question)) event.preventDefault();
});

enhance(document);
document.querySelectorAll("[data-live]").forEach(keepFresh);
