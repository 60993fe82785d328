// Drawing characters and ties as SVG.

import { svg } from "./dom.js";
import { collide, curve } from "./geometry.js";
import { keyOf, nameOf, picked } from "./state.js";
import { LOOKS, filterOf, lookOf, sentence, wordOf } from "./ties.js";

/** @import { Box } from "./geometry.js" */
/** @import { Tie } from "./state.js" */

const [LONGEST_NAME, LONGEST_LINE, LINE_HEIGHT] = [30, 11, 13];
const WIDEST_BOX = 255;
const BETWEEN_PARALLELS = 20;
/** Where along its line a label is tried. */
const LABEL_PLACES = [0.5, 0.4, 0.6, 0.3, 0.7];
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;

/**
 * A long name takes two lines, broken at the space nearest its middle.
 * @param {number} id
 */
function linesOf(id) {
  const letters = [...nameOf(id)];
  const name = letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 1).join("")}…` : letters.join("");
  const spaces = [...name.matchAll(/ /g)].map((it) => it.index);
  const [cut] = spaces.sort((a, b) => Math.abs(2 * a - name.length) - Math.abs(2 * b - name.length));
  return cut && name.length > LONGEST_LINE ? [name.slice(0, cut), name.slice(cut + 1)] : [name];
}

/** @param {number} id */
export function sizeOf(id) {
  const widths = linesOf(id).map((line) => Math.ceil(ruler.measureText(line).width));
  return { width: Math.min(WIDEST_BOX, Math.max(...widths) + 10), height: widths.length * LINE_HEIGHT + 7 };
}

/**
 * Labels that would cover a name or each other are left out, unless their tie is under review. Zooming in
 * makes room for them.
 * @param {Map<number, Box>} boxes
 * @param {Tie[]} ties
 * @param {boolean} withLabels
 */
export function picture(boxes, ties, withLabels) {
  const isLit = (/** @type {Tie} */ tie) => picked.lit.includes(keyOf(tie.link));
  const pairOf = (/** @type {Tie} */ { link }) => `${Math.min(link[0], link[2])} ${Math.max(link[0], link[2])}`;
  /** @type {Map<string, Tie[]>} */
  const parallels = new Map();
  ties.forEach((tie) => parallels.set(pairOf(tie), [...(parallels.get(pairOf(tie)) ?? []), tie]));
  const taken = [...boxes.values()];
  const [lines, labels] = [svg("g", {}), svg("g", {})];
  for (const tie of [...ties.filter(isLit), ...ties.filter((it) => !isLit(it))]) {
    const [from, to, fellows] = [boxes.get(tie.link[0]), boxes.get(tie.link[2]), parallels.get(pairOf(tie)) ?? []];
    if (!from || !to) continue;
    const side = tie.link[0] < tie.link[2] ? 1 : -1;
    const { path, at, head } = curve(
      from,
      to,
      side * BETWEEN_PARALLELS * (fellows.indexOf(tie) - (fellows.length - 1) / 2),
    );
    const marks = { class: `tie ${filterOf(tie)}${isLit(tie) ? " lit" : ""}`, "data-tie": keyOf(tie.link) };
    const arrow = tie.back !== wordOf(tie) && svg("path", { class: "head", d: "M0 0L-9 -3.5V3.5Z", transform: head });
    const title = svg("title", {}, `${sentence(tie)} (${LOOKS[lookOf(tie)][1].toLowerCase()})`);
    lines.prepend(
      svg("g", marks, title, svg("path", { class: "reach", d: path }), svg("path", { class: "line", d: path }), arrow),
    );
    if (!withLabels && !isLit(tie)) continue;
    const words =
      tie.standing === "confirmed" && !tie.trouble ? wordOf(tie) : `${LOOKS[lookOf(tie)][0]} ${wordOf(tie)}`;
    const places = LABEL_PLACES.map((t) => ({ ...at(t), width: ruler.measureText(words).width + 4, height: 14 }));
    const place = places.find((it) => !taken.some((other) => collide(it, other))) ?? (isLit(tie) && places[0]);
    if (!place) continue;
    taken.push(place);
    labels.append(svg("text", { ...marks, x: place.x, y: place.y }, words));
  }
  const involved = new Set(ties.filter(isLit).flatMap(({ link }) => [link[0], link[2]]));
  const nodes = [...boxes].map(([id, { x, y, width, height }]) =>
    svg(
      "g",
      {
        class: `person${involved.has(id) ? " lit" : ""}${picked.character === id ? " own" : ""}`,
        "data-person": id,
        transform: `translate(${x} ${y})`,
      },
      svg("title", {}, nameOf(id)),
      svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: 6 }),
      ...linesOf(id).map((line, place, all) => svg("text", { y: (place - (all.length - 1) / 2) * LINE_HEIGHT }, line)),
    ),
  );
  return [lines, labels, svg("g", {}, ...nodes)];
}
