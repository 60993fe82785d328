// The relations as a table, whose rows can be judged and edited.

import { button, byId, counted, hint, html, reveal, show, tools } from "./dom.js";
import { claimsTyped } from "./entry.js";
import { visibleTies } from "./filters.js";
import { warn } from "./session.js";
import { bench, keyOf, nameOf, onChange, picked, update } from "./state.js";
import { badge, confirm, filterOf, isDecided, isOut, reject, replace, retract, sentence, wordOf } from "./ties.js";

/** @import { Tie } from "./state.js" */

const PAGE = 150;
let rowsShown = PAGE;
let revealed = "";

/** @param {Tie} tie */
export function startEditing(tie) {
  const key = keyOf(tie.link);
  byId("enlarge").ariaPressed = "false";
  update({ editing: key, tie: picked.lit.includes(key) ? picked.tie : key, pane: "table" });
  const input = byId("ties").querySelectorAll("input")[1];
  input?.focus();
  input?.select();
}

/** @param {Tie} tie */
function editor(tie) {
  const values = [
    ["Who", nameOf(tie.link[0]), "names"],
    ["Is what", wordOf(tie), "relation-names"],
    ["Of whom", nameOf(tie.link[2]), "names"],
  ];
  const [who, what, whom] = values.map(([label, value, list]) =>
    html("input", { "aria-label": label, value, list, dir: "auto" }),
  );
  const close = () => update({ editing: null });
  const submit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const claims = claimsTyped(who.value, what.value, whom.value);
    if (typeof claims === "string") warn(claims);
    else if (claims.length > 1) warn("Name one character on each side.");
    else if (!(await replace(tie, claims[0]))) close();
  };
  const swap = () => ([who.value, whom.value] = [whom.value, who.value]);
  const keydown = (/** @type {KeyboardEvent} */ { key }) => key === "Escape" && close();
  const buttons = tools(
    html("button", { class: "button small" }, "Save"),
    button("Swap the two", swap),
    button("Cancel", close),
  );
  return html(
    "tr",
    { class: "lit" },
    html(
      "td",
      { colspan: 5 },
      html("form", { class: "row-editor", autocomplete: "off", submit, keydown }, who, what, whom, buttons),
    ),
  );
}

/** @param {Tie} tie */
function row(tie) {
  const [key, said] = [keyOf(tie.link), sentence(tie)];
  const click = (/** @type {{ target: Element }} */ { target }) => target.closest(".tools") || update({ tie: key });
  return html(
    "tr",
    {
      class: `${filterOf(tie)}${picked.lit.includes(key) ? " lit" : ""}`,
      click,
      dblclick: () => bench.status.finished || startEditing(tie),
    },
    html("td", { dir: "auto" }, nameOf(tie.link[0])),
    html(
      "td",
      {},
      html("button", { type: "button", class: "name", title: said, "data-focus": "relation" }, wordOf(tie)),
    ),
    html("td", { dir: "auto" }, nameOf(tie.link[2])),
    html("td", {}, badge(tie)),
    html(
      "td",
      {},
      tools(
        isDecided(tie)
          ? button("↶", () => retract(tie), { title: `Retract your decision: ${said}`, look: "bare" })
          : button("✓", () => confirm([tie]), { title: `Confirm: ${said}`, look: "bare" }),
        !isOut(tie) && button("✕", () => reject([tie]), { title: `Reject: ${said}`, look: "bare" }),
        !isOut(tie) && button("✎", () => startEditing(tie), { title: `Edit: ${said}`, look: "bare" }),
      ),
    ),
  );
}

/**
 * @param {number} hidden
 * @param {number} open
 */
function foot(hidden, open) {
  const more = () => {
    rowsShown += PAGE;
    update();
  };
  return tools(
    !visibleTies().length && hint(bench.ties.size ? "No relation fits these filters." : "No relations yet."),
    hidden > 0 && button(`Show more (${hidden} left)`, more, { edits: false }),
    open > 1 && button(`Confirm the ${counted(open, "suggestion")} above`, () => confirm(suggestions())),
  );
}

const suggestions = () =>
  visibleTies()
    .slice(0, rowsShown)
    .filter((tie) => filterOf(tie) === "suggested" && !tie.trouble);

function paint() {
  if (picked.step !== "relations") return;
  const all = visibleTies();
  const ties = all.filter((tie, place) => place < rowsShown || picked.lit.includes(keyOf(tie.link)));
  const part = (/** @type {Tie} */ tie) => {
    const key = keyOf(tie.link);
    if (key === picked.editing) return { key, depends: "editing", make: () => editor(tie) };
    return { key, depends: [tie, sentence(tie), picked.lit.includes(key)], make: () => row(tie) };
  };
  show(byId("ties"), ties.map(part));
  const [hidden, open] = [all.length - ties.length, suggestions().length];
  show(byId("table-foot"), [
    { key: "foot", depends: [hidden, open, all.length, bench.ties.size], make: () => foot(hidden, open) },
  ]);
  // The queue must not scroll the table under someone who is working in it.
  const wanted = [picked.lit, picked.pane, all.length].join();
  if (revealed !== wanted && (picked.tie || !byId("ties").matches(":hover, :focus-within")))
    reveal(byId("ties").querySelector(".lit"));
  revealed = wanted;
}

export const showTable = () => onChange(paint);
