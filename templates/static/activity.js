// Counts copying and leaving the tab. Only a page whose study's consent discloses this has the fields for it.

import { recall, remember } from "./memory.js";
import { isTypedInto } from "./saving.js";

/** A shorter absence is a slip of the finger, or a notification. */
const LEAST_ABSENCE_MS = 3000;

/** @param {HTMLFormElement} form */
export function countActivity(form) {
  const copied = tally(form, "copied");
  const leftTab = tally(form, "left_tab");
  if (!leftTab) return;

  // Moving one's own words about in a box is only writing.
  document.addEventListener("copy", ({ target }) => isTypedInto(target) || copied?.());

  /** @type {number | null} */
  let awaySince = null;
  const leave = () => void (awaySince ??= Date.now());
  // It is counted on coming back, so that reloading and going on are no absences.
  const comeBack = () => {
    if (awaySince !== null && Date.now() - awaySince >= LEAST_ABSENCE_MS) leftTab();
    awaySince = null;
  };
  addEventListener("blur", leave);
  addEventListener("focus", comeBack);
  document.addEventListener("visibilitychange", () => (document.hidden ? leave() : comeBack()));
}

/**
 * Keeps the page's running total in a hidden field, also through a reload.
 * @param {HTMLFormElement} form
 * @param {string} name
 * @returns {(() => void) | null} Adds one.
 */
function tally(form, name) {
  const field = form.elements.namedItem(name);
  if (!(field instanceof HTMLInputElement)) return null;
  const key = `${name} ${form.action}`;
  field.value = recall("sessionStorage", key) ?? "";
  return () => {
    field.value = String(Number(field.value) + 1);
    remember("sessionStorage", key, field.value);
  };
}
