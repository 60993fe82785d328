// Number keys answer the question that has the focus, or the first open one, and move to the next.

/** @param {HTMLFormElement} form */
export function answerByKeyboard(form) {
  const groups = [...form.querySelectorAll("fieldset")].map((group) => [...group.querySelectorAll("input")]);
  const forward = form.querySelector("button");
  if (groups.length > 0) document.querySelector(".keyboard")?.removeAttribute("hidden");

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
    if (!/^[1-9]$/.test(key) || event.repeat) return;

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
