// Knowing someone again at a study's link.
//
// The entry key that began a sitting leads back to it. It is kept with this step of the history, so that after
// Back either button finds that sitting, and under a guessable id, which by itself reopens nothing.
// The next person on this browser, with a new page or another id, gets neither.

import { recall, remember } from "./memory.js";

/** @param {HTMLFormElement} form The consent form. */
export function reuseEntryKey(form) {
  const key = form.elements.namedItem("entry_key");
  if (!(key instanceof HTMLInputElement)) return;
  const fresh = key.value;
  const known = () => keptKey(form) ?? fresh;

  form.addEventListener("submit", ({ submitter }) => {
    const choice = submitter?.getAttribute("value");
    if (choice === "someone_else") history.replaceState({ entryKey: key.value }, "");
    if (choice !== "yes" && choice !== "no") return;
    key.value = known();
    if (choice === "no") return;
    history.replaceState({ entryKey: key.value }, "");
    if (idOn(form)) remember("localStorage", nameOfKey(form), key.value);
  });

  // Someone who has taken part learns it as soon as they have typed their id, and need not read on.
  form.querySelector("#id")?.addEventListener("change", async () => {
    const id = idOn(form);
    const body = new URLSearchParams({ consent: "again", id, entry_key: known() });
    const reply = await fetch(location.href, { method: "POST", body, redirect: "manual" }).catch(() => null);
    if (reply?.status !== 409 || id !== idOn(form)) return;
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "consent", value: "again" }));
    form.submit();
  });
}

/** @param {HTMLFormElement} form On the page that says they have started already. */
export function offerOwnSitting(form) {
  const [key, kept] = [form.elements.namedItem("entry_key"), keptKey(form)];
  if (!(key instanceof HTMLInputElement) || !kept) return;
  key.value = kept;
  form.hidden = false;
  // Their own sitting has the right code, and this page's would cost them their pay.
  document.querySelector("[data-way-back]")?.setAttribute("hidden", "");
}

/** @param {HTMLFormElement} form */
function idOn(form) {
  return String(new FormData(form).get("id") ?? form.dataset.entry).trim().toLowerCase();
}

/** @param {HTMLFormElement} form */
function nameOfKey(form) {
  return `entry ${location.pathname} ${idOn(form)}`;
}

/**
 * @param {HTMLFormElement} form
 * @returns {string | undefined}
 */
function keptKey(form) {
  return (idOn(form) ? recall("localStorage", nameOfKey(form)) : null) ?? history.state?.entryKey;
}
