// The bar under the text: what can be done with a mention, or with selected words.

import { button, byId, hint, html, prompt, show, tools } from "./dom.js";
import { decide, warn } from "./session.js";
import { bench, meant, onChange, picked, update } from "./state.js";
import { pickedMention, wordsOf } from "./text.js";

/** @import { Span } from "./state.js" */

/** More than this is a passage, and no name. */
const LONGEST_NAME = 60;

/** @param {Span} span */
const isName = ({ start, end }) => end - start <= LONGEST_NAME;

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
  // "Ann" may be someone new beside Anna, but "ann" is short for her.
  const known = typed === typed.toLowerCase() && typed !== typed.toUpperCase() ? meant(typed) : "";
  if (typed)
    await settle({
      kind: "mark",
      mentions: [{ start, end }],
      character: typeof known === "string" ? typed : known.name,
    });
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
  if (!isName(span)) return [hint("Select fewer words to make them a name.")];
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
    html(
      "p",
      { dir: "auto" },
      html("strong", {}, character.name),
      `, mention ${place} of ${character.mentions.length}${confirmed ? "" : ", unconfirmed"}`,
    ),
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
    const make = () =>
      html(
        "div",
        {},
        ...(words
          ? forWords(words)
          : mention
            ? forMention(mention)
            : [hint("Click a name, or select words to add one.")]),
      );
    const isWanted = step === "characters" || (words && isName(words));
    show(byId("text-bar"), isWanted ? [{ key: "bar", depends: [words, mention], make }] : []);
  });
}
