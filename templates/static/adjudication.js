// Keys and a count for the adjudication page, which works without them.

import { ignoreDoubleClicks } from "./double_click.js";

/** @type {Record<string, string>} */
const KEYS = { a: ".accept input", r: ".reject input" };

/** @param {HTMLFormElement} form */
function enhance(form) {
  const undecided = () => [...form.querySelectorAll(".item:has(.verdict):not(:has(:checked))")];
  let isUnsaved = false;
  form.querySelector("[data-keys]")?.removeAttribute("hidden");

  form.addEventListener("change", ({ target }) => {
    if (!(target instanceof Element) || !target.closest(".item")) return;
    isUnsaved = true;
    form.querySelector("[data-left]")?.replaceChildren(`${undecided().length} open, not saved`);
  });

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const choice = KEYS[key.toLowerCase()];
    if (!(target instanceof Element) || event.ctrlKey || event.metaKey || event.altKey) return;
    // Enter in a field presses the button beside it, not the form's first.
    const beside = target.closest(".sentence-fields")?.querySelector("button");
    if (key === "Enter" && beside && target.matches("input")) {
      event.preventDefault();
      beside.click();
    }
    // A key that is held down must not decide the whole list.
    if (!choice || beside || event.repeat) return;
    const input = target.closest(".item")?.querySelector(choice);
    // The first key only shows which item the next will decide.
    if (input instanceof HTMLElement) input.click();
    const next = undecided()[0]?.querySelector("input") ?? form.querySelector(".saving button");
    if (next instanceof HTMLElement) next.focus();
  });

  ignoreDoubleClicks(".verdict, .adjudication button");
  addEventListener("submit", (event) => (isUnsaved &&= event.defaultPrevented));
  addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
}

const adjudication = document.querySelector("form.adjudication");
if (adjudication instanceof HTMLFormElement) enhance(adjudication);
