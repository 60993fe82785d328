// Saves a page as it is filled in, and keeps trying to send it when the network or the server fails.

import { recall, remember } from "./memory.js";

const PAUSE_MS = 400;
const TIMEOUT_MS = 15_000;
const LONGEST_WAIT_MS = 8_000;

/** @param {HTMLFormElement} form */
export function saveAsTheyGo(form) {
  const status = /** @type {HTMLElement} */ (form.querySelector(".status"));
  // What has not reached the server outlives a reload here, for this tab only.
  const backup = `${form.action} ${new FormData(form).get("revision")}`;
  let edits = 0;
  let saving = false;
  let sending = false;
  let timer = 0;

  /** @param {"saving" | "saved" | "offline" | "delayed"} state */
  function show(state) {
    if (status.textContent !== status.dataset[state]) status.textContent = status.dataset[state] ?? "";
    status.classList.toggle("offline", state === "offline" || state === "delayed");
  }

  /**
   * Posts the page as it stands at each try, until the server gives an answer that is not its own failure.
   * @param {string} address
   * @param {HTMLElement | null} [button]
   * @returns {Promise<{ next?: string, kept?: boolean, understood?: Record<string, string> } | null>}
   *   `null` if the server refused it.
   */
  async function deliver(address, button) {
    for (let wait = 500; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
      let isReached = false;
      try {
        const options = { method: "POST", headers: { Accept: "application/json" }, body: fields(form, button) };
        const response = await fetch(address, { ...options, signal: AbortSignal.timeout?.(TIMEOUT_MS) });
        if (response.ok) return await response.json();
        if (response.status < 500 && ![408, 429].includes(response.status)) return null;
        isReached = true;
      } catch {
        // Tried again below.
      }
      show(isReached ? "delayed" : "offline");
      await new Promise((resume) => {
        setTimeout(resume, wait);
        addEventListener("online", resume, { once: true });
      });
    }
  }

  async function saveDraft() {
    if (saving || sending) return;
    saving = true;
    const sent = edits;
    const reply = await deliver(`${form.action}/draft`);
    saving = false;
    for (const [question, html] of Object.entries(reply?.understood ?? {})) {
      const box = document.getElementById(`${question}-understood`);
      if (box) box.innerHTML = html;
    }
    if (edits !== sent) return void saveDraft();
    if (reply?.kept) remember("sessionStorage", backup, null);
    show("saved");
    if (!reply?.kept) status.textContent = "";
  }

  function edited() {
    edits += 1;
    remember("sessionStorage", backup, fields(form).toString());
    if (!status.classList.contains("offline")) show("saving");
    clearTimeout(timer);
    timer = setTimeout(saveDraft, PAUSE_MS);
  }

  form.addEventListener("change", edited);
  form.addEventListener("input", ({ target }) => target instanceof HTMLTextAreaElement && edited());
  form.addEventListener("paste", () => form.querySelector("[name=pasted]")?.setAttribute("value", "yes"));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    form.setAttribute("aria-busy", "true");
    if (!status.classList.contains("offline")) show("saving");
    const reply = await deliver(form.action, event.submitter);
    // A refused post changed nothing. Sending it the plain way shows the page with its errors.
    if (!reply?.next) return form.submit();
    remember("sessionStorage", backup, null);
    location.assign(reply.next);
  });

  const unsent = recall("sessionStorage", backup);
  if (unsent !== null) {
    restore(form, new URLSearchParams(unsent));
    edited();
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [button]
 */
function fields(form, button) {
  const pairs = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  if (button instanceof HTMLButtonElement && button.name) pairs.append(button.name, button.value);
  return pairs;
}

/**
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} values
 */
function restore(form, values) {
  for (const control of form.elements) {
    if (control instanceof HTMLTextAreaElement) control.value = values.get(control.name) ?? "";
    if (control instanceof HTMLInputElement) control.checked = values.get(control.name) === control.value;
  }
}
