// The list of characters: accepting, rejecting, naming and merging them.

import { button, byId, counted, field, folded, hint, html, prompt, reveal, show, tools } from "./dom.js";
import { decide, warn } from "./session.js";
import { openSplit } from "./split.js";
import { bench, meant, nameOf, onChange, picked, present, update } from "./state.js";
import { scrollTo } from "./text.js";

/** @import { Character } from "./state.js" */

const GROUPS_SHOWN = 2;
const TAGS = {
  confirmed: ["confirmed", "✓ Accepted"],
  proposed: ["conflict", "? To check"],
  rejected: ["rejected", "✕ Rejected"],
};

/** @type {Character | null} */
let dragged = null;

/** The rejected ones last. The order is otherwise fixed, so that no row moves under the hand. */
function listed() {
  const wanted = folded(field("new-name").value);
  const fitting = [...bench.characters.values()].filter((it) =>
    [it.name, ...it.aliases].some((name) => folded(name).includes(wanted)),
  );
  return fitting.sort((a, b) => Number(a.standing === "rejected") - Number(b.standing === "rejected") || a.id - b.id);
}

/** @param {Character} character */
export const needsCheck = ({ standing, mentions }) =>
  standing === "proposed" || mentions.some(([, , confirmed]) => !confirmed);

/**
 * @param {Character | undefined} character
 * @param {number} [mention] Its start.
 */
export function select(character, mention = character?.mentions[0]?.[0]) {
  update({ character: character?.id ?? null, mention: mention ?? null, words: null });
  if (mention !== undefined) scrollTo(mention);
  reveal(byId("cast").querySelector(".selected"));
}

/**
 * Goes on to the next character that is still to be checked.
 * @param {"accept" | "reject"} kind
 * @param {Character} character
 */
function judge(kind, character) {
  const all = listed();
  const next = all.slice(all.indexOf(character) + 1).find(needsCheck);
  decide({ kind, characters: [character.name] });
  if (picked.character === character.id) select(next);
}

/** @param {Character} character */
async function merge(character) {
  const typed = await prompt(`Merge ${character.name} into which character?`, "Merge", { list: "names" });
  if (!typed) return;
  const into = meant(typed, character);
  if (typeof into === "string") return warn(into);
  const all = listed();
  const next = all.slice(all.indexOf(character) + 1).find((it) => it !== into && needsCheck(it));
  decide({ kind: "merge", characters: [character.name], into: into.name });
  select(next ?? into);
}

/** @param {Character} character */
async function rename({ name: character }) {
  const name = await prompt(`What should ${character} be called?`, "Rename", { value: character });
  if (name && name !== character) decide({ kind: "rename", character, name });
}

/** @param {Character} character */
async function addAlias({ name: character }) {
  const name = await prompt(`Another name of ${character}, to be marked wherever it stands`, "Add the name");
  if (name) decide({ kind: "add", name, character });
}

/**
 * @param {Character} character
 * @param {number} by
 */
function stepMention(character, by) {
  const { mentions } = character;
  const place = mentions.findIndex(([start]) => start === picked.mention);
  select(character, mentions.at((place + by) % mentions.length)?.[0]);
}

/** @param {Character} character */
function details(character) {
  const { name, aliases, stated_sex, sex, votes, mentions } = character;
  /** @param {string} alias */
  const chip = (alias) =>
    html(
      "li",
      { dir: "auto" },
      alias,
      button("✕", () => decide({ kind: "remove_alias", name: alias }), {
        title: `Remove the name ${alias}`,
        look: "bare",
      }),
    );
  const sexes = [
    ["", sex && !stated_sex ? `Sex: ${sex}, by role` : "Sex not stated"],
    ["female", "Female"],
    ["male", "Male"],
  ];
  const change = (/** @type {{ target: HTMLSelectElement }} */ { target }) =>
    decide({ kind: "set_sex", character: name, sex: target.value || null });
  return html(
    "div",
    { class: "details" },
    aliases.length > 0 && html("ul", { class: "aliases", "aria-label": "Other names" }, ...aliases.map(chip)),
    tools(
      button("Merge into…", () => merge(character), { key: "M" }),
      button("Split…", () => openSplit(character), { key: "S" }),
      button("Rename…", () => rename(character), { key: "E" }),
      button("Add a name…", () => addAlias(character)),
      html(
        "select",
        { class: "edits", "aria-label": "Sex", change },
        ...sexes.map(([value, label]) =>
          Object.assign(new Option(label, value), { selected: value === (stated_sex ?? "") }),
        ),
      ),
      mentions.length > 1 && button("‹", () => stepMention(character, -1), { title: "Previous mention", edits: false }),
      mentions.length > 1 && button("›", () => stepMention(character, 1), { title: "Next mention", edits: false }),
    ),
    votes !== null && hint(`Named in ${counted(votes, "sample")} of the model.`),
  );
}

/** @param {Character} character */
function dragging(character) {
  /** @type {(isOver: boolean) => (event: DragEvent & { currentTarget: Element }) => void} */
  const hover = (isOver) => (event) => {
    if (!dragged || dragged.id === character.id) return;
    event.preventDefault();
    event.currentTarget.classList.toggle("drop-here", isOver);
    if (event.type === "drop") decide({ kind: "merge", characters: [dragged.name], into: character.name });
  };
  const dragstart = (/** @type {DragEvent} */ event) => {
    dragged = character;
    event.dataTransfer?.setData("text/plain", character.name);
  };
  return {
    draggable: "true",
    dragstart,
    dragend: () => (dragged = null),
    dragover: hover(true),
    dragleave: hover(false),
    drop: hover(false),
  };
}

/** @param {Character} character */
function row(character) {
  const { id, name, aliases, mentions, standing } = character;
  const [isOpen, isOut] = [picked.character === id, standing === "rejected"];
  const [look, tag] = TAGS[isOut ? "rejected" : needsCheck(character) ? "proposed" : "confirmed"];
  const about = [!isOut && counted(mentions.length, "mention"), aliases.length && `also ${aliases.join(", ")}`]
    .filter(Boolean)
    .join(" · ");
  const click = () => select(isOpen ? undefined : character);
  return html(
    "li",
    { class: `${standing}${isOpen ? " selected" : ""}`, "data-name": name, ...(isOut ? {} : dragging(character)) },
    html(
      "div",
      { class: "row" },
      html(
        "span",
        { class: "grip edits", "aria-hidden": "true", title: "Drag onto another character to merge them" },
        "⠿",
      ),
      html(
        "button",
        { type: "button", class: "name", "aria-expanded": String(isOpen), "data-focus": "name", click },
        html("bdi", {}, name),
        " ",
        html("span", { class: "hint" }, about),
      ),
      html("span", { class: `tag badge ${look}` }, tag),
      (isOut || needsCheck(character)) &&
        button(isOut ? "Restore" : "✓", () => judge("accept", character), {
          title: `${isOut ? "Restore" : "Accept"} ${name}`,
        }),
      !isOut && button("✕", () => judge("reject", character), { title: `Reject ${name}` }),
    ),
    isOpen && !isOut && details(character),
  );
}

/** @param {string[]} characters */
function aliasGroup(characters) {
  return html(
    "div",
    { class: "proposal edits" },
    html("p", {}, "Are ", html("strong", {}, new Intl.ListFormat("en").format(characters)), " one person?"),
    tools(
      ...characters.map((into) =>
        button(`Yes: ${into}`, () =>
          decide({ kind: "merge", characters: characters.filter((it) => it !== into), into }),
        ),
      ),
      button("No", () => decide({ kind: "keep_apart", characters })),
      button("Not people", () => decide({ kind: "reject", characters })),
    ),
  );
}

function paint() {
  if (picked.step !== "characters") return;
  const rows = listed().map((it) => ({ key: it.id, depends: [it, picked.character === it.id], make: () => row(it) }));
  const nobody = field("new-name").value
    ? "Nobody has this name yet. Press Enter to add it."
    : "No characters yet. Select a name in the text, or type one above.";
  show(
    byId("cast"),
    rows.length ? rows : [{ key: "none", depends: nobody, make: () => html("li", { class: "none hint" }, nobody) }],
  );
  const groups = bench.outline.alias_groups.slice(0, GROUPS_SHOWN).map((group) => group.map(nameOf));
  show(
    byId("alias-groups"),
    groups.map((names) => ({ key: names.join(), depends: null, make: () => aliasGroup(names) })),
  );
  const open = listed().filter(needsCheck).length;
  Object.assign(byId("accept-all"), { hidden: open < 2, textContent: `Accept all ${open}` });
}

export function showCast() {
  const input = field("new-name");
  input.addEventListener("input", paint);
  byId("add-name").addEventListener("submit", async (event) => {
    event.preventDefault();
    const name = input.value.trim();
    input.value = "";
    if (await decide({ kind: "add", name })) input.value ||= name;
    else select(present().find((it) => [it.name, ...it.aliases].some((own) => folded(own) === folded(name))));
  });
  byId("accept-all").addEventListener("click", () =>
    decide({
      kind: "accept",
      characters: listed()
        .filter(needsCheck)
        .map((it) => it.name),
    }),
  );
  onChange(paint);
}

/** @returns {Record<string, (() => unknown) | undefined>} */
export function castKeys() {
  const character = bench.characters.get(picked.character ?? -1);
  /** @param {number} by */
  const move = (by) => () => {
    const all = listed();
    select(character ? (all[all.indexOf(character) + by] ?? character) : (all.find(needsCheck) ?? all[0]));
  };
  const always = {
    j: move(1),
    k: move(-1),
    a: () => field("new-name").focus(),
    "/": () => field("new-name").focus(),
    Escape: () => select(undefined),
  };
  if (!character) return always;
  return {
    ...always,
    y: () => judge("accept", character),
    n: () => judge("reject", character),
    m: () => merge(character),
    s: () => openSplit(character),
    e: () => rename(character),
    ",": () => stepMention(character, -1),
    ".": () => stepMention(character, 1),
  };
}
