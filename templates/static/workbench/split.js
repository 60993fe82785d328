// Splitting a character in two, mention by mention.

import { byId, dialog, field, html } from "./dom.js";
import { decide } from "./session.js";
import { bench } from "./state.js";
import { around, wordsOf } from "./text.js";
import { claimsOf, isStated, sentence } from "./ties.js";

/** @import { Character } from "./state.js" */

/**
 * A list to tick. Shift and a click ticks a run.
 * @template Item
 * @param {string} legend
 * @param {Item[]} items
 * @param {(item: Item) => (Node | string)[]} describe
 */
function checklist(legend, items, describe) {
  let last = 0;
  const boxes = items.map((_, place) => {
    const click = (/** @type {MouseEvent} */ { shiftKey }) => {
      if (shiftKey)
        boxes
          .slice(Math.min(last, place), Math.max(last, place) + 1)
          .forEach((box) => (box.checked = boxes[place].checked));
      last = place;
    };
    return html("input", { type: "checkbox", name: legend.toLowerCase(), click });
  });
  const element = html("fieldset", { hidden: !items.length }, html("legend", {}, legend));
  items.forEach((item, place) =>
    element.append(html("label", { class: "choice" }, boxes[place], html("span", { dir: "auto" }, ...describe(item)))),
  );
  return { element, ticked: () => items.filter((_, place) => boxes[place].checked) };
}

/** @param {Character} character */
export function openSplit({ id, name, aliases, mentions }) {
  const ties = [...bench.ties.values()].filter((tie) => isStated(tie) && (tie.link[0] === id || tie.link[2] === id));
  const lists = {
    aliases: checklist("Names", aliases, (alias) => [`${alias}, with all that is said under that name`]),
    mentions: checklist(
      "Mentions",
      mentions.map(([start, end]) => ({ start, end })),
      (span) => {
        const [before, after] = around(span);
        return [before, html("strong", {}, wordsOf(span)), after];
      },
    ),
    relations: checklist("Relations", ties, (tie) => [sentence(tie)]),
  };
  byId("split-title").textContent = `Split ${name}`;
  byId("split-parts").replaceChildren(...Object.values(lists).map((list) => list.element));
  byId("split-error").textContent = field("split-into").value = "";
  field("split-rest").value = name;
  /** @param {object} decision */
  const settle = async (decision) => {
    const refusal = await decide(decision);
    byId("split-error").textContent = refusal;
    if (!refusal) dialog("split").close();
  };
  dialog("split").onsubmit = (event) => {
    event.preventDefault();
    const [into, rest] = ["split-into", "split-rest"].map((it) => field(it).value.trim());
    const parts = {
      aliases: lists.aliases.ticked(),
      mentions: lists.mentions.ticked(),
      relations: lists.relations.ticked().flatMap(claimsOf),
    };
    settle({
      kind: "split",
      character: name,
      into: into || (parts.aliases[0] ?? ""),
      rest: rest && rest !== name ? rest : null,
      ...parts,
    });
  };
  byId("split-unmark").onclick = () => settle({ kind: "unmark", mentions: lists.mentions.ticked() });
  dialog("split").showModal();
}
