// What the latest edit led to: conflicts, relations that follow, and those that went with it.

import { byId, hint, html } from "./dom.js";
import { linkTo, why } from "./reasons.js";
import { call } from "./session.js";
import { bench, keyOf, nameOf, onChange } from "./state.js";
import { badge, claimsOf, isOut, isStated, sentence } from "./ties.js";

/** @import { Effect, Tie } from "./state.js" */

const LISTED = 8;

/**
 * The ties of `these` that `those` lack, under any of their words and in either direction.
 * @param {Map<string, Tie>} these
 * @param {Map<string, Tie>} those
 */
function derivedOnlyIn(these, those) {
  /** @param {Tie} tie */
  const forms = ({ link, exact, back, also = [] }) =>
    [link, ...also]
      .map(keyOf)
      .concat(exact ? keyOf([link[0], exact, link[2]]) : [], back ? keyOf([link[2], back, link[0]]) : []);
  const changed = (/** @type {Map<string, Tie>} */ ours, /** @type {Map<string, Tie>} */ theirs) =>
    [...ours].filter(([key, tie]) => theirs.get(key) !== tie).map(([, tie]) => tie);
  const known = new Set(
    changed(those, these)
      .filter((tie) => tie.standing !== "dropped")
      .flatMap(forms),
  );
  return changed(these, those).filter(
    (tie) => !isStated(tie) && !isOut(tie) && !forms(tie).some((form) => known.has(form)),
  );
}

/** @param {Tie} tie */
function explained(tie) {
  const answer = html("div");
  const toggle = async () => {
    const about = await call({ call: "about", claims: claimsOf(tie) }).catch(() => null);
    if (about?.proof.length) answer.replaceChildren(...why(about));
    else
      answer.replaceChildren(
        hint(about ? (about.conflicts[0] ?? "This has changed since.") : "The server cannot be reached."),
      );
  };
  return html("li", {}, linkTo(tie), badge(tie), html("details", { toggle }, html("summary", {}, "Why?"), answer));
}

/**
 * @param {string} heading
 * @param {Tie[]} ties
 * @param {(tie: Tie) => Element} item
 */
function section(heading, ties, item) {
  if (!ties.length) return [];
  const rest = ties.length > LISTED && html("li", { class: "hint" }, `and ${ties.length - LISTED} more`);
  return [
    html("h3", {}, `${heading} (${ties.length})`),
    html("ul", { class: "listed" }, ...ties.slice(0, LISTED).map(item), rest),
  ];
}

/** @param {Effect} effect */
function describe({ summary, before, after, names }) {
  const conflicting = [...after].filter(
    ([key, tie]) => tie.trouble === "conflict" && before.get(key)?.trouble !== "conflict",
  );
  const formerName = (/** @type {number} */ id) => names.get(id)?.name ?? nameOf(id);
  const sections = [
    ...section(
      "Now in conflict",
      conflicting.map(([, tie]) => tie),
      explained,
    ),
    ...section("What follows", derivedOnlyIn(after, before), explained),
    ...section("Withdrawn with it", derivedOnlyIn(before, after), (tie) =>
      html("li", {}, html("s", {}, sentence(tie, formerName))),
    ),
  ];
  return [
    html("h2", {}, "Your last edit"),
    html("p", { dir: "auto" }, `${summary}.`),
    ...(sections.length ? sections : [hint("Nothing else changes.")]),
  ];
}

export function showEffects() {
  /** @type {Effect | null} */
  let shown = null;
  onChange(() => {
    if (!bench.assisted || !bench.effect || bench.effect === shown) return;
    shown = bench.effect;
    byId("effects").replaceChildren(...describe(shown));
    byId("effects").hidden = false;
  });
}
