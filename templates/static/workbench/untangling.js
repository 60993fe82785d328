// Moving boxes within a frame until lines are long enough for a label, and cross little.

import { collide } from "./geometry.js";

/** @import { Box, Point } from "./geometry.js" */

/** The work grows with boxes times lines. */
const MAX_TO_UNTANGLE = 10_000;
const [ROUNDS, DIRECTIONS] = [36, 8];
/** Successive turns by it never repeat a direction. */
const GOLDEN_ANGLE = 2.39996;
/** So few leave room for longer lines. */
const FEW = 12;
const LABEL = { width: 72, height: 34 };
const COSTS = { overlap: 60, crowding: 1.5, short: 5, long: 1 / 130 ** 2, covered: 5, crossing: 1.2 };

/** @type {(a: Point, b: Point, c: Point) => number} */
const turn = (a, b, c) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);

/** @type {(a: Point, b: Point, c: Point, d: Point) => boolean} */
const cross = (a, b, c, d) => turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0;

/** @type {(box: Box, a: Point, b: Point) => boolean} */
function covers(box, a, b) {
  const [width, height] = [Math.abs(a.x - b.x), Math.abs(a.y - b.y)];
  if (box === a || box === b || !collide(box, { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, width, height })) return false;
  return 2 * Math.abs(turn(a, b, box)) < width * (box.height + 8) + height * (box.width + 8);
}

/**
 * The space between two boxes, in labels. Negative if they overlap.
 * @type {(a: Box, b: Box) => number}
 */
const room = (a, b) =>
  Math.max(
    (Math.abs(a.x - b.x) - (a.width + b.width) / 2) / LABEL.width,
    (Math.abs(a.y - b.y) - (a.height + b.height) / 2) / LABEL.height,
  );

/** @type {(box: Box, boxes: Box[], lines: Box[][]) => number} */
function cost(box, boxes, lines) {
  let sum = 0;
  for (const other of boxes) {
    const space = other === box ? Infinity : room(box, other);
    if (space < 1) sum += space < 0.1 ? COSTS.overlap * (1 - space) : COSTS.crowding * (1 - space) ** 2;
  }
  for (const [a, b] of lines) {
    if (a !== box && b !== box) {
      if (covers(box, a, b)) sum += COSTS.covered;
      continue;
    }
    sum +=
      COSTS.short * Math.max(0, (boxes.length > FEW ? 1.1 : 1.7) - room(a, b)) +
      COSTS.long * ((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
    for (const other of boxes) if (covers(other, a, b)) sum += COSTS.covered;
    for (const line of lines) if (cross(a, b, line[0], line[1])) sum += COSTS.crossing;
  }
  return sum;
}

/**
 * Each box in turn tries a few steps, shorter in every round, and takes the best. The frame is centred on
 * the origin.
 * @param {Box[]} boxes
 * @param {Box[][]} lines
 * @param {{ width: number, height: number }} frame
 */
export function untangle(boxes, lines, frame) {
  if (boxes.length * (boxes.length + lines.length) > MAX_TO_UNTANGLE) return;
  /** @type {(value: number, span: number) => number} */
  const within = (value, span) => Math.max(-span / 2, Math.min(span / 2, value));
  let angle = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const reach = 8 + 260 * (1 - round / ROUNDS) ** 2;
    for (const box of boxes) {
      const { x, y } = box;
      let best = { x, y, cost: cost(box, boxes, lines) };
      for (let step = 1; step <= DIRECTIONS; step++) {
        angle += GOLDEN_ANGLE;
        box.x = within(x + (Math.cos(angle) * reach * step) / DIRECTIONS, frame.width - box.width);
        box.y = within(y + (Math.sin(angle) * reach * step) / DIRECTIONS, frame.height - box.height);
        const tried = { x: box.x, y: box.y, cost: cost(box, boxes, lines) };
        if (tried.cost < best.cost) best = tried;
      }
      [box.x, box.y] = [best.x, best.y];
    }
  }
}
