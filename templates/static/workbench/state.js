// What the page knows of the workbench, and what its user has picked out.

import { folded } from "./dom.js";

/** @typedef {{ start: number, end: number }} Span In code points. */
/** @typedef {[number, string, number]} Link Subject, relation and object. */
/** @typedef {{ subject: string, relation: string, object: string }} Claim */
/** @typedef {"confirmed" | "proposed" | "inferred" | "likely" | "rejected" | "dropped"} Standing */
/** @typedef {"conflict" | "unusual"} Trouble */
/**
 * @typedef {object} Character
 * @property {number} id
 * @property {string} name
 * @property {string[]} aliases
 * @property {Standing} standing
 * @property {string | null} stated_sex
 * @property {string | null} sex
 * @property {number | null} votes
 * @property {[number, number, boolean][]} mentions Start, end, and whether it is confirmed.
 */
/**
 * @typedef {object} Tie
 * @property {Link} link
 * @property {Standing} standing
 * @property {string} [exact]
 * @property {string} [back]
 * @property {Link[]} [also]
 * @property {number} [votes]
 * @property {boolean} [proposed]
 * @property {Trouble} [trouble]
 */
/** @typedef {{ trouble: Trouble | null, ties: Link[], reasons?: string[], settles: number }} Task */
/** @typedef {{ number: number, summary: string }} Step */
/**
 * @typedef {object} Outline
 * @property {number} revision
 * @property {string | null} source
 * @property {number[][]} alias_groups
 * @property {Task[]} queue
 * @property {number} tasks
 * @property {number} conflicts
 * @property {Step | null} undo
 * @property {Step | null} redo
 * @property {string | null} problem
 */
/** @typedef {Outline & { since: number | null, characters: Character[], ties: Tie[], gone_characters: number[], gone_ties: Link[] }} Changes */
/** @typedef {{ name: string, group: string, says: string }} Relation */
/** @typedef {{ name: string, stage: string, address: string }} Run */
/** @typedef {{ finished: boolean, models: { model: string, label: string, estimate: string }[], run?: Run }} Status */
/** @typedef {{ summary: string, before: Map<string, Tie>, after: Map<string, Tie>, names: Map<number, Character> }} Effect */

export const bench = {
  assisted: true,
  /** @type {Status} */
  status: { finished: false, models: [] },
  /** @type {Outline} */
  outline: {
    revision: -1,
    source: null,
    alias_groups: [],
    queue: [],
    tasks: 0,
    conflicts: 0,
    undo: null,
    redo: null,
    problem: null,
  },
  /** @type {Map<number, Character>} */
  characters: new Map(),
  /** @type {Map<string, Tie>} */
  ties: new Map(),
  /** @type {Map<string, Relation>} */
  relations: new Map(),
  /** What the latest edit on this page did. @type {Effect | null} */
  effect: null,
};

export const picked = {
  step: "characters",
  /** Which pane a narrow screen shows. */
  pane: "text",
  /** @type {number | null} */
  character: null,
  /** The start of a mention. @type {number | null} */
  mention: null,
  /** Words that the user has selected. @type {Span | null} */
  words: null,
  /** A tie's key. Without one, the queue leads. @type {string | null} */
  tie: null,
  /** The key of the tie whose row is being edited. @type {string | null} */
  editing: null,
  /** The keys of the ties under review. @type {string[]} */
  lit: [],
  /** @type {Span[]} */
  evidence: [],
};

/** @type {(() => void)[]} */
const painters = [];

/** @param {() => void} painter */
export function onChange(painter) {
  painters.push(painter);
}

/** @param {Partial<typeof picked>} choice */
export function update(choice = {}) {
  Object.assign(picked, choice);
  painters.forEach((paint) => paint());
}

/**
 * The maps are replaced, never changed, so that a painter can tell by identity whether it has work to do.
 * @param {Changes} changes
 */
export function apply({ since, characters, ties, gone_characters, gone_ties, ...outline }) {
  const isWhole = since === null;
  if (isWhole || characters.length || gone_characters.length) {
    bench.characters = new Map(isWhole ? [] : bench.characters);
    gone_characters.forEach((id) => bench.characters.delete(id));
    characters.forEach((character) => bench.characters.set(character.id, character));
  }
  bench.ties = new Map(isWhole ? [] : bench.ties);
  gone_ties.forEach((link) => bench.ties.delete(keyOf(link)));
  ties.forEach((tie) => bench.ties.set(keyOf(tie.link), tie));
  bench.outline = outline;
  if (!bench.characters.has(picked.character ?? -1)) picked.character = null;
  if (!bench.ties.has(picked.tie ?? "")) picked.tie = null;
}

/** @param {Link} link */
export const keyOf = (link) => link.join("|");

export const present = () => [...bench.characters.values()].filter((it) => it.standing !== "rejected");

/** @param {number} id */
export const nameOf = (id) => bench.characters.get(id)?.name ?? "";

/**
 * The character with this name or alias, or else the only one whose name has words that start so.
 * @param {string} typed
 * @param {Character} [except]
 * @returns {Character | string} The character, or why there is none.
 */
export function meant(typed, except) {
  const wanted = folded(typed);
  /** @type {((name: string) => boolean)[]} */
  const tests = [
    (name) => name === typed,
    (name) => folded(name) === wanted,
    (name) => ` ${folded(name)}`.includes(` ${wanted}`),
  ];
  for (const test of typed ? tests : []) {
    const fitting = present().filter((it) => it.id !== except?.id && [it.name, ...it.aliases].some(test));
    if (fitting.length === 1) return fitting[0];
    if (fitting.length)
      return `“${typed}” could be ${fitting
        .slice(0, 4)
        .map((it) => it.name)
        .join(" or ")}. Type more of the name.`;
  }
  return typed ? `No character is called “${typed}”. Add them under Characters first.` : "Name a character.";
}
