// The log of edits.

import { byId, dialog, html } from "./dom.js";
import { call, warn } from "./session.js";

/** @typedef {{ number: number, undone: boolean, at: string, author: string | null, summary: string }} Logged */

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {Logged} entry */
function line({ number, undone, at, author, summary }) {
  const facts = [undone && "Undone", author, when.format(new Date(at))].filter(Boolean).join(" · ");
  return html(
    "li",
    { value: number },
    html(undone ? "s" : "span", { dir: "auto" }, summary),
    html("span", { class: "hint" }, facts),
  );
}

/** @param {number} [before] */
async function load(before) {
  /** @type {{ entries: Logged[] }} */
  const { entries } = await call({ call: "log", before });
  if (!before)
    byId("log").replaceChildren(
      ...(entries.length ? [] : [html("li", { class: "hint" }, "Nothing has been done yet.")]),
    );
  byId("log").append(...entries.map(line));
  const oldest = entries.at(-1)?.number ?? 1;
  Object.assign(byId("earlier"), { hidden: oldest === 1, onclick: () => load(oldest) });
}

export function showHistory() {
  byId("open-history").addEventListener("click", () =>
    load().then(
      () => dialog("history").showModal(),
      (error) => warn(error.message),
    ),
  );
}
