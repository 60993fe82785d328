// The form that adds relations, which the text can fill in.

import { button, byId, field, folded, hint, html, show } from "./dom.js";
import { dropSelection } from "./marking.js";
import { decide, warn } from "./session.js";
import { bench, meant, onChange, picked } from "./state.js";
import { wordsOf } from "./text.js";

/** @import { Claim } from "./state.js" */

const QUOTED_LETTERS = 90;

/**
 * What three fields say, or why it cannot be told. Names and relations may be cut short while they stay clear.
 * @param {string} who
 * @param {string} what
 * @param {string} whom
 * @returns {Claim[] | string}
 */
export function claimsTyped(who, what, whom) {
  /** @param {string} typed */
  const people = (typed) => {
    const whole = meant(typed.trim());
    return typeof whole === "string" && /[^,\s]/.test(typed)
      ? typed
          .split(",")
          .map((it) => it.trim())
          .filter(Boolean)
          .map((it) => meant(it))
      : [whole];
  };
  if (!what.trim()) return "Say what the one is to the other, such as “mother” or “friend”.";
  const fitting = [...bench.relations.keys()].filter((name) => folded(name).startsWith(folded(what)));
  const relation = fitting.length === 1 ? fitting[0] : what.trim();
  const claims = [];
  for (const subject of people(who)) {
    for (const object of people(whom)) {
      if (typeof subject === "string") return subject;
      if (typeof object === "string") return object;
      claims.push({ subject: subject.name, relation, object: object.name });
    }
  }
  return claims;
}

/** Whether the next name that is clicked is the second of a relation. */
let hasSubject = false;

/** @param {string} name */
export function offerName(name) {
  const [subject, object] = [field("subject"), field("object")];
  if (hasSubject && subject.value && subject.value !== name) {
    object.value = name;
    hasSubject = false;
    field("relation").select();
    field("relation").focus();
  } else {
    [subject.value, object.value, hasSubject] = [name, "", true];
  }
}

/** @param {Event} event */
async function add(event) {
  event.preventDefault();
  const [subject, relation, object] = ["subject", "relation", "object"].map(field);
  const empty = [subject, relation, object].find((input) => !input.value.trim());
  if (empty) return empty.focus();
  const [claims, typed] = [claimsTyped(subject.value, relation.value, object.value), object.value];
  if (typeof claims === "string") return warn(claims);
  // The first two often stay the same for the next relation, and typing replaces them.
  [object.value, hasSubject] = ["", false];
  subject.select();
  subject.focus();
  if (await decide({ kind: "judge", confirm: claims, evidence: picked.words })) object.value ||= typed;
  else if (picked.words) dropSelection();
}

export function showEntry() {
  byId("add-relation").addEventListener("submit", add);
  onChange(() => {
    const words = picked.words && wordsOf(picked.words);
    const quote = html(
      "q",
      { dir: "auto" },
      words && (words.length > QUOTED_LETTERS ? `${words.slice(0, QUOTED_LETTERS)}…` : words),
    );
    const make = () => hint("Citing ", quote, button("✕", dropSelection, { title: "Do not cite it", look: "bare" }));
    show(byId("citation"), words ? [{ key: "cited", depends: words, make }] : []);
  });
}
