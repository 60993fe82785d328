// Comforts for participants' pages. Each page works without any of them.

import { countActivity } from "./activity.js";
import { keepInView } from "./context.js";
import { offerOwnSitting, reuseEntryKey } from "./entering.js";
import { flipBetweenParts } from "./flipping.js";
import { settleAddress } from "./history.js";
import { answerByKeyboard } from "./keyboard.js";
import { saveAsTheyGo } from "./saving.js";
import { searchOptions } from "./search.js";
import { tieToBox } from "./slider.js";

/**
 * "None of these" and the rows of a checklist untick each other.
 * @param {Event} event
 */
function keepNoneApart({ target }) {
  if (!(target instanceof HTMLInputElement) || target.type !== "checkbox" || !target.checked) return;
  const others = "none" in target.dataset ? "input:not([data-none])" : "input[data-none]";
  for (const box of target.closest("fieldset")?.querySelectorAll(others) ?? []) {
    if (box instanceof HTMLInputElement) box.checked = false;
  }
}

/**
 * An error is put away once its question is answered. It keeps its space, so that nothing moves under a finger.
 * @param {Event} event
 */
function putErrorAway({ target }) {
  if (target instanceof HTMLInputElement) target.closest(".has-error")?.classList.add("mended");
}

/**
 * Left to itself, a link in the error summary would show the input but not the question and item above it.
 * @param {MouseEvent} event
 */
function goToQuestion(event) {
  const link = event.target instanceof Element ? event.target.closest(".error-summary a") : null;
  const input = link instanceof HTMLAnchorElement ? document.getElementById(link.hash.slice(1)) : null;
  if (!input) return;
  event.preventDefault();
  const question = input.closest(".has-error");
  (question?.matches(".card + *") ? question.previousElementSibling : question)?.scrollIntoView();
  // A search may have hidden it.
  (input.offsetParent ? input : question?.querySelector("input"))?.focus({ preventScroll: true });
}

/** @param {HTMLElement} button */
function offerCopying(button) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy ?? "");
    button.textContent = button.dataset.copied ?? "";
  });
}

settleAddress();
// A page brought back from memory may be out of date, or somebody else's.
addEventListener("pageshow", (event) => event.persisted && location.reload());
document.addEventListener("change", keepNoneApart, { capture: true });
document.addEventListener("change", putErrorAway);
document.addEventListener("click", goToQuestion);

for (const element of document.querySelectorAll("form, [data-copy], .context, .parts, .search, [type=range]")) {
  if (element instanceof HTMLFormElement) {
    if ("entry" in element.dataset) reuseEntryKey(element);
    if ("started" in element.dataset) offerOwnSitting(element);
    if ("page" in element.dataset) {
      saveAsTheyGo(element);
      answerByKeyboard(element);
      countActivity(element);
    }
  } else if (element instanceof HTMLInputElement) {
    tieToBox(element);
  } else if (element instanceof HTMLElement) {
    if (element.dataset.copy) offerCopying(element);
    else if (element.matches(".parts")) flipBetweenParts(element);
    else if (element.matches(".search")) searchOptions(element);
    else keepInView(element);
  }
}
