// Building elements. Text is only ever set as text.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {string} id */
export const dialog = (id) => /** @type {HTMLDialogElement} */ (byId(id));

/**
 * A function among the attributes listens to the event of its name.
 * @template {Element} Made
 * @param {Made} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * `edits` marks a button that is hidden once the work is handed in.
 * @param {string} label
 * @param {() => unknown} click
 * @param {{ key?: string, look?: string, title?: string, edits?: boolean }} options
 */
export function button(label, click, { key, look = "quiet", title, edits = true } = {}) {
  const attributes = { type: "button", class: `button small ${look}${edits ? " edits" : ""}`, title, click };
  const named = { "aria-label": title, "aria-keyshortcuts": key, "data-focus": label };
  return html("button", { ...attributes, ...named }, label, key && html("kbd", { "aria-hidden": "true" }, key));
}

/** @param {Child[]} buttons */
export const tools = (...buttons) => html("div", { class: "tools" }, ...buttons);
/** @param {Child[]} children */
export const hint = (...children) => html("p", { class: "hint" }, ...children);

/** @typedef {{ key: string | number, depends: unknown, make: () => Element }} Part */
/** @type {WeakMap<Element, Map<string, Element>>} */
const made = new WeakMap();

/**
 * Makes `parts` the children of `container`. One is made anew only if what it depends on has changed, so
 * that typing, dragging and the focus survive an update.
 * @param {HTMLElement} container
 * @param {Part[]} parts
 */
export function show(container, parts) {
  const focused = container.contains(document.activeElement) ? document.activeElement : null;
  const home = [...container.children].find((child) => child.contains(focused))?.getAttribute("data-key");
  const [before, now] = [made.get(container), new Map()];
  for (const { key, depends, make } of parts) {
    const signature = JSON.stringify([key, depends]);
    now.set(signature, before?.get(signature) ?? filled(make(), { "data-key": key }, []));
  }
  made.set(container, now);
  const wanted = new Set(now.values());
  for (const child of [...container.children]) if (!wanted.has(child)) child.remove();
  let next = container.firstElementChild;
  for (const child of wanted) {
    if (child === next) next = child.nextElementSibling;
    else container.insertBefore(child, next);
  }
  if (!focused || focused === document.activeElement) return;
  const heir = [...wanted].find((child) => child.getAttribute("data-key") === home);
  const controls = [...(heir?.querySelectorAll("button") ?? [])];
  const same = controls.find((it) => it.dataset.focus === focused.getAttribute("data-focus"));
  (same ?? /** @type {HTMLElement | null} */ (container.closest("[tabindex]")) ?? controls[0])?.focus({
    preventScroll: true,
  });
}

/**
 * Scrolls the pane that holds `element`, and never the page.
 * @param {Element | null | undefined} element
 * @param {boolean} [centred]
 */
export function reveal(element, centred) {
  const pane = element?.closest(".scrolls");
  if (!element || !pane) return;
  const [box, frame] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  const margin = 36;
  if (box.top >= frame.top + margin && box.bottom <= frame.bottom - margin) return;
  if (centred) pane.scrollTop += box.top - frame.top - Math.max(margin, (frame.height - box.height) / 3);
  else pane.scrollTop += Math.min(box.top - frame.top - margin, Math.max(box.bottom - frame.bottom + margin, 0));
}

/**
 * Asks for one line. Cancelling gives an empty one.
 * @param {string} question
 * @param {string} action
 * @param {{ value?: string, list?: string }} options
 * @returns {Promise<string>}
 */
export function prompt(question, action, { value = "", list = "" } = {}) {
  const [box, input] = [dialog("prompt"), field("prompt-text")];
  byId("prompt-label").textContent = question;
  byId("prompt-go").textContent = action;
  input.value = value;
  input.setAttribute("list", list);
  box.returnValue = "";
  box.showModal();
  input.select();
  return new Promise((resolve) =>
    box.addEventListener("close", () => resolve(box.returnValue ? input.value.trim() : ""), { once: true }),
  );
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/**
 * For comparing what was typed: without case, accents or punctuation.
 * @param {string} text
 */
export const folded = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replace(/[\p{P}\s]+/gu, " ")
    .trim();
