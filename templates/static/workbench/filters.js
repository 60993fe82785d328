// Which ties the graph and the table show.

import { byId, field, folded, html, show } from "./dom.js";
import { bench, keyOf, nameOf, onChange, picked, present, update } from "./state.js";
import { filterOf, wordOf } from "./ties.js";

/** @import { Tie } from "./state.js" */

const FILTERS = {
  conflict: "! Conflicts",
  suggested: "? Suggested",
  confirmed: "✓ Confirmed",
  inferred: "∴ Follows",
  rejected: "✕ Rejected",
};
const ORDER = Object.keys(FILTERS);
const shown = new Set(["conflict", "suggested", "confirmed"]);

/** @type {{ sources: unknown[], ties: Tie[] }} */
let latest = { sources: [], ties: [] };

export const isNarrowed = () => Boolean(field("search").value || field("group").value || picked.character !== null);

/** What is under review is always among them. The same array is given until it would differ. */
export function visibleTies() {
  const [words, group] = [folded(field("search").value), field("group").value];
  const sources = [bench.ties, bench.characters, words, group, picked.character, picked.lit.join(), [...shown].join()];
  if (sources.every((source, index) => source === latest.sources[index])) return latest.ties;
  const names = new Map(present().map((it) => [it.id, folded([it.name, ...it.aliases].join(" "))]));
  /** @param {Tie} tie */
  const fits = (tie) => {
    const [subject, relation, object] = tie.link;
    if (!shown.has(filterOf(tie)) || (group && bench.relations.get(relation)?.group !== group)) return false;
    if (picked.character !== null && subject !== picked.character && object !== picked.character) return false;
    const said =
      words && ` ${names.get(subject)} ${folded(`${wordOf(tie)} ${relation} ${tie.back ?? ""}`)} ${names.get(object)}`;
    return !words || words.split(" ").every((word) => said.includes(` ${word}`));
  };
  const ties = [...bench.ties.values()].filter(
    (tie) => fits(tie) || picked.tie === keyOf(tie.link) || (!isNarrowed() && picked.lit.includes(keyOf(tie.link))),
  );
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  ties.sort(
    (a, b) =>
      compare(nameOf(a.link[0]), nameOf(b.link[0])) ||
      compare(nameOf(a.link[2]), nameOf(b.link[2])) ||
      compare(a.link[1], b.link[1]),
  );
  latest = { sources, ties };
  return ties;
}

/**
 * @param {string} filter
 * @param {string} label
 * @param {number} count
 */
function chip(filter, label, count) {
  const click = () => {
    if (!shown.delete(filter)) shown.add(filter);
    update();
  };
  return html(
    "button",
    { type: "button", class: `chip ${filter}`, "aria-pressed": String(shown.has(filter)), click },
    `${label} ${count}`,
  );
}

/**
 * @param {string} id
 * @param {string[][]} choices Values and labels.
 */
function offer(id, choices) {
  show(
    byId(id),
    choices.map(([value, label]) => ({ key: value, depends: label, make: () => new Option(label, value) })),
  );
}

function paint() {
  const people = present().sort((a, b) => a.name.localeCompare(b.name));
  offer(
    "names",
    people.map((it) => [it.name, it.aliases.join(", ")]),
  );
  if (picked.step !== "relations") return;
  const counts = Object.fromEntries(ORDER.map((filter) => [filter, 0]));
  bench.ties.forEach((tie) => counts[filterOf(tie)]++);
  const offered = Object.entries(FILTERS).filter(([filter]) => counts[filter] || filter === "confirmed");
  show(
    byId("shown"),
    offered.map(([key, label]) => ({
      key,
      depends: [counts[key], shown.has(key)],
      make: () => chip(key, label, counts[key]),
    })),
  );
  offer("focus", [["", "Everyone"], ...people.map((it) => [String(it.id), it.name])]);
  field("focus").value = String(picked.character ?? "");
  const relations = [...bench.relations.values()];
  const groups = [...new Set(relations.map((it) => it.group))].filter(Boolean);
  offer("group", [["", "Every kind"], ...groups.map((it) => [it, it[0].toUpperCase() + it.slice(1)])]);
  offer(
    "relation-names",
    relations.map((it) => [it.name, ""]),
  );
}

export function showFilters() {
  byId("search").addEventListener("input", () => update());
  byId("group").addEventListener("change", () => update());
  byId("focus").addEventListener("change", () =>
    update({ character: field("focus").value ? Number(field("focus").value) : null }),
  );
  onChange(paint);
}
