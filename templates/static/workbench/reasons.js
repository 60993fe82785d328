// Why a tie holds, or might be in trouble, with links to the ties concerned.

import { button, hint, html } from "./dom.js";
import { decide } from "./session.js";
import { bench, keyOf, nameOf, update } from "./state.js";
import { badge, sentence, tiesOf } from "./ties.js";

/** @import { Claim, Span, Tie } from "./state.js" */
/** @typedef {{ proof: string[], because: Claim[], conflicts: string[], rivals: Claim[], evidence: Span[], found: Span[] }} About */

/** @param {Tie} tie */
export const linkTo = (tie) =>
  html("a", { href: "#relations", class: "name", click: () => update({ tie: keyOf(tie.link) }) }, sentence(tie));

/**
 * @param {string} heading
 * @param {Tie[]} ties
 */
export const others = (heading, ties) =>
  ties.length > 0 &&
  html(
    "div",
    {},
    html("h3", {}, heading),
    html("ul", { class: "listed" }, ...ties.map((tie) => html("li", {}, linkTo(tie), badge(tie)))),
  );

/**
 * What it rests on, which is mostly enough, and then the proof.
 * @param {About} about
 */
export function why({ because, proof }) {
  const premises = tiesOf(because).flatMap((tie, place) => [place ? ", and " : "Because ", linkTo(tie)]);
  const steps = html("ol", { class: "proof" }, ...proof.map((line) => html("li", { dir: "auto" }, line)));
  return [
    html("p", { class: "because" }, ...premises, "."),
    html("details", {}, html("summary", {}, "Step by step"), steps),
  ];
}

/**
 * Two wives are often one, under two names.
 * @param {Tie[]} ties Those of a conflict.
 */
export function mergeOffer(ties) {
  const involved = ties.flatMap(({ link }) => [link[0], link[2]]);
  const groups = bench.outline.alias_groups.map((group) => group.filter((id) => involved.includes(id)).map(nameOf));
  const [into, ...characters] = groups.find((group) => group.length > 1) ?? [];
  if (!into) return null;
  const merge = button("Merge them", () => decide({ kind: "merge", characters, into }));
  return html("div", { class: "alike edits" }, merge, hint(`${characters.join(", ")} may be ${into}.`));
}
