// Ties in words, and the decisions that can be taken on them.

import { html } from "./dom.js";
import { decide } from "./session.js";
import { bench, keyOf, nameOf } from "./state.js";

/** @import { Claim, Link, Span, Tie } from "./state.js" */

/** The sign, the word and the filter of each look. */
export const LOOKS = {
  conflict: ["!", "Conflict", "conflict"],
  unusual: ["?", "Unusual", "suggested"],
  proposed: ["?", "Suggested", "suggested"],
  likely: ["?", "Likely", "suggested"],
  confirmed: ["✓", "Confirmed", "confirmed"],
  inferred: ["∴", "Follows", "inferred"],
  rejected: ["✕", "Rejected", "rejected"],
  dropped: ["✕", "Dropped", "rejected"],
};

/** @param {Tie} tie */
export const lookOf = ({ trouble, standing }) =>
  trouble === "conflict" || (trouble && standing !== "confirmed") ? trouble : standing;

/** @param {Tie} tie */
export const filterOf = (tie) => LOOKS[lookOf(tie)][2];

/** @param {Tie} tie */
export function badge(tie) {
  const [sign, word, filter] = LOOKS[lookOf(tie)];
  return html("span", { class: `tag badge ${filter}` }, html("span", { "aria-hidden": "true" }, `${sign} `), word);
}

/** @param {Tie} tie */
export const wordOf = (tie) => tie.exact ?? tie.link[1];

/** @param {Tie} tie */
export const isOut = (tie) => filterOf(tie) === "rejected";

/** @param {Tie} tie */
export const isStated = (tie) => tie.standing === "confirmed" || tie.standing === "proposed";

/** @param {Tie} tie */
export const isDecided = (tie) => tie.standing === "confirmed" || tie.standing === "rejected";

/** @param {Claim} claim */
export function say({ subject, relation, object }) {
  const pattern = bench.relations.get(relation)?.says;
  return (
    pattern?.replace(/\{([01])\}/g, (_, place) => (place === "0" ? subject : object)) ??
    `${subject} is ${relation} of ${object}`
  );
}

/**
 * @param {Tie} tie
 * @param {(id: number) => string} name
 */
export const sentence = (tie, name = nameOf) =>
  say({ subject: name(tie.link[0]), relation: wordOf(tie), object: name(tie.link[2]) });

/** @param {Tie} tie */
export const linksOf = (tie) => [tie.link, ...(tie.also ?? [])];

/** @param {Tie} tie */
export const claimsOf = (tie) =>
  linksOf(tie).map(([subject, relation, object]) => ({ subject: nameOf(subject), relation, object: nameOf(object) }));

/** @param {Link[]} links */
export const tiesAt = (links) => links.flatMap((link) => bench.ties.get(keyOf(link)) ?? []);

/**
 * The ties that hold these claims.
 * @param {Claim[]} claims
 */
export function tiesOf(claims) {
  const ids = new Map([...bench.characters.values()].map((it) => [it.name, it.id]));
  const keys = new Set(claims.map((it) => keyOf([ids.get(it.subject) ?? -1, it.relation, ids.get(it.object) ?? -1])));
  return keys.size ? [...bench.ties.values()].filter((tie) => linksOf(tie).some((link) => keys.has(keyOf(link)))) : [];
}

/**
 * @param {Tie[]} ties
 * @param {Span | null} evidence
 */
export const confirm = (ties, evidence = null) => decide({ kind: "judge", confirm: ties.flatMap(claimsOf), evidence });

/** @param {Tie[]} ties */
export const reject = (ties) => decide({ kind: "judge", reject: ties.flatMap(claimsOf) });

/** @param {Tie} tie */
export const retract = (tie) => decide({ kind: "judge", retract: claimsOf(tie) });

/**
 * A slip of the user's own is taken back. Anything else is rejected, or it would be suggested again.
 * @param {Tie} tie
 * @param {Claim} claim
 */
export function replace(tie, claim) {
  const verb = tie.standing === "confirmed" && !tie.proposed ? "retract" : "reject";
  return decide({ kind: "judge", [verb]: claimsOf(tie), confirm: [claim] });
}
