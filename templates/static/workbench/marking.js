// The bar under the text: what can be done with a mention, or with selected words.

import { button, byId, hint, html, prompt, show, tools } from "./dom.js";
import { decide, warn } from "./session.js";
import { bench, meant, onChange, picked, update } from "./state.js";
import { pickedMention, wordsOf } from "./text.js";

/** @import { Span } from "./state.js" */

/** More than this is a passage, and no name. */
const LONGEST_NAME = 60;

export function dropSelection() {
  const selection = getSelection();
  if (selection && byId("text").contains(selection.anchorNode)) selection.removeAllRanges();
  update({ words: null });
}

/** @param {object} decision */
async function settle(decision) {
  if (!(await decide(decision))) dropSelection();
}

/** @param {Span} span */
async function markAs({ start, end }) {
  const question = `Who is “${wordsOf({ start, end })}” here? Give a character, or a new name.`;
  const typed = await prompt(question, "Mark", { list: "names" });
  if (typed) await settle({ kind: "mark", mentions: [{ start, end }], character: typed });
}

/** @param {string} name */
async function addAsAlias(name) {
  const value = bench.characters.get(picked.character ?? -1)?.name;
  const typed = await prompt(`Whose name is “${name}”, wherever it stands?`, "Add the name", { list: "names", value });
  if (!typed) return;
  const owner = meant(typed);
  if (typeof owner === "string") warn(owner);
  else await settle({ kind: "add", name, character: owner.name });
}

/** @param {Span} span */
function forWords(span) {
  const name = wordsOf(span);
  if (span.end - span.start > LONGEST_NAME) {
    return [hint(picked.step === "relations" ? "This passage is cited for the relation that you add or confirm next." : "Select fewer words to make them a name.")];
  }
  return [
    html("p", { dir: "auto" }, `“${name}”`),
    tools(
      button("New character", () => settle({ kind: "add", name }), { look: "" }),
      button("Another name of…", () => addAsAlias(name)),
      button("Only here, it is…", () => markAs(span)),
    ),
  ];
}

/** @param {import("./text.js").Mention} mention */
function forMention({ start, end, confirmed, character }) {
  const mentions = [{ start, end }];
  const place = character.mentions.findIndex((it) => it[0] === start) + 1;
  return [
    html("p", { dir: "auto" }, html("strong", {}, character.name), `, mention ${place} of ${character.mentions.length}${confirmed ? "" : ", unconfirmed"}`),
    tools(
      !confirmed && button("Confirm this one", () => decide({ kind: "mark", mentions, character: character.name })),
      button("Someone else…", () => markAs({ start, end })),
      button("Not a mention", () => decide({ kind: "unmark", mentions })),
    ),
  ];
}

export function showMarking() {
  onChange(() => {
    const { words, step } = picked;
    const mention = step === "characters" ? pickedMention() : undefined;
    const advice = step === "characters" ? "Click a name, or select words to add one." : "Click two names to relate them. Select a passage to cite it.";
    const make = () => html("div", {}, ...(words ? forWords(words) : mention ? forMention(mention) : [hint(advice)]));
    show(byId("text-bar"), [{ key: "bar", depends: [words, step, mention], make }]);
  });
}
