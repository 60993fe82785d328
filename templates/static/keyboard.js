// Number keys answer the question that has the focus, or the first open one, and move to the next.

import { recall, remember } from "./memory.js";

const SETTING = "keys off";

/** @param {HTMLFormElement} form */
export function answerByKeyboard(form) {
  const groups = [...form.querySelectorAll("fieldset")].map((group) => [...group.querySelectorAll("input")]);
  const forward = form.querySelector("button");
  const areKeysOn = offerSwitch(groups.length > 0);

  /** @param {HTMLInputElement[]} group */
  const isOpen = (group) => !group.some((input) => input.checked);
  // A click leaves the focus on the row just answered, which a digit should then not change.
  let followsClick = false;
  form.addEventListener("pointerdown", () => (followsClick = true));

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const afterClick = followsClick;
    followsClick = false;
    if (target instanceof HTMLTextAreaElement || event.ctrlKey || event.altKey || event.metaKey) return;
    if (key === "Enter" && event.repeat) return event.preventDefault();
    if (key === "Enter" && target === document.body) return form.requestSubmit(forward);
    if (!/^[1-9]$/.test(key) || event.repeat || !areKeysOn()) return;

    const focused = groups.find((group) => group.some((input) => input === target));
    const group = focused && (!afterClick || focused[0].type === "checkbox") ? focused : groups.find(isOpen) ?? focused;
    const input = group?.[Number(key) - 1];
    if (!group || !input) return;
    event.preventDefault();
    input.click();
    const next = input.type === "radio" ? groups.slice(groups.indexOf(group) + 1).find(isOpen) : undefined;
    (next?.[0] ?? input).focus();
  });
}

/**
 * Speech input and a slip of the hand also type digits, so the keys can be turned off. A phone is told of
 * them only once it turns out to have a keyboard.
 * @param {boolean} isWanted
 * @returns {() => boolean} Whether they are on.
 */
function offerSwitch(isWanted) {
  const button = document.querySelector(".keyboard button");
  if (!isWanted || !(button instanceof HTMLElement)) return () => false;
  let on = recall("localStorage", SETTING) === null;
  const show = () => {
    button.textContent = (on ? button.dataset.turnOff : button.dataset.turnOn) ?? "";
    button.parentElement?.removeAttribute("hidden");
  };
  if (matchMedia("(hover: hover)").matches) show();
  document.addEventListener("keydown", ({ target }) => target instanceof HTMLTextAreaElement || show());
  button.addEventListener("click", () => {
    on = !on;
    remember("localStorage", SETTING, on ? null : "yes");
    show();
  });
  return () => on;
}
