// Warns before unsaved codes are left behind. The page works without it.

const form = document.querySelector("form.coding");
let isUnsaved = form?.hasAttribute("data-unsaved") ?? false;

form?.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement)) return;
  isUnsaved = true;
  target.closest(".code")?.classList.toggle("uncoded", target.value === "");
});

form?.addEventListener("submit", () => (isUnsaved = false));

addEventListener("beforeunload", (event) => {
  if (isUnsaved) event.preventDefault();
});
