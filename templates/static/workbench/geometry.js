// Boxes and lines in the plane.

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {Point & { width: number, height: number }} Box Placed by its centre. */

const GAP = 12;
/** How much of the drawing its names may cover. */
const DENSEST = 0.3;
const MAX_STRETCH = 1.5;

/**
 * How far two boxes reach into each other, across and down.
 * @param {Box} a
 * @param {Box} b
 */
const overlap = (a, b, gap = 0) => [
  (a.width + b.width) / 2 + gap - Math.abs(a.x - b.x),
  (a.height + b.height) / 2 + gap - Math.abs(a.y - b.y),
];

/** @type {(a: Box, b: Box) => boolean} */
export const collide = (a, b) =>
  2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;

/**
 * @param {Box[]} boxes
 * @returns {Box}
 */
export function bounds(boxes) {
  const [left, right] = [
    Math.min(...boxes.map((it) => it.x - it.width / 2)),
    Math.max(...boxes.map((it) => it.x + it.width / 2)),
  ];
  const [top, bottom] = [
    Math.min(...boxes.map((it) => it.y - it.height / 2)),
    Math.max(...boxes.map((it) => it.y + it.height / 2)),
  ];
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}

/**
 * Gives a layout the shape of its frame by moving the boxes, which keep their size. Shrinking the picture
 * would make the names too small to read. Returns the frame, enlarged if they would not fit.
 * @param {Box[]} boxes
 * @param {{ width: number, height: number }} frame
 */
export function fitInto(boxes, frame) {
  const covered = boxes.reduce((sum, it) => sum + it.width * it.height, 0);
  const growth = Math.max(1, Math.sqrt(covered / DENSEST / (frame.width * frame.height)));
  const [width, height] = [frame.width * growth, frame.height * growth];
  const all = bounds(boxes.map((it) => ({ ...it, width: 1, height: 1 })));
  const [across, down] = [
    Math.min(MAX_STRETCH, (width - 70) / all.width),
    Math.min(MAX_STRETCH, (height - 24) / all.height),
  ];
  for (const box of boxes) [box.x, box.y] = [(box.x - all.x) * across, (box.y - all.y) * down];
  const rounds = boxes.length > 300 ? 30 : 120;
  for (let round = 0; round < rounds; round++) {
    for (const box of round < rounds / 2 ? boxes : []) {
      box.x = Math.sign(box.x) * Math.min(Math.abs(box.x), Math.abs(width - box.width) / 2);
      box.y = Math.sign(box.y) * Math.min(Math.abs(box.y), Math.abs(height - box.height) / 2);
    }
    pushApart(boxes);
  }
  return { width, height };
}

/** @param {Box[]} boxes */
function pushApart(boxes) {
  boxes.forEach((a, place) => {
    for (const b of boxes.slice(place + 1)) {
      if (Math.abs(a.y - b.y) >= a.height + GAP) continue;
      const [across, down] = overlap(a, b, GAP);
      if (across <= 0) continue;
      const axis = across < down * 2 ? "x" : "y";
      const push = ((axis === "x" ? across : down) / 2) * (a[axis] < b[axis] ? 1 : -1);
      a[axis] -= push;
      b[axis] += push;
    }
  });
}

/**
 * Where a line from the centre of a box towards a point leaves the box.
 * @param {Box} box
 * @param {Point} towards
 */
export function rim(box, towards) {
  const [dx, dy] = [towards.x - box.x, towards.y - box.y];
  const part = Math.min((box.width / 2 + 2) / Math.abs(dx), (box.height / 2 + 2) / Math.abs(dy), 1);
  return { x: box.x + dx * part, y: box.y + dy * part };
}

/**
 * A curve from one box to another, `bend` pixels off the straight line.
 * @param {Box} from
 * @param {Box} to
 * @param {number} bend
 */
export function curve(from, to, bend) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const control = {
    x: (from.x + to.x) / 2 + (2 * bend * (from.y - to.y)) / length,
    y: (from.y + to.y) / 2 + (2 * bend * (to.x - from.x)) / length,
  };
  const [start, end] = [rim(from, control), rim(to, control)];
  /** @type {(t: number, axis: "x" | "y") => number} */
  const along = (t, axis) => (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * control[axis] + t ** 2 * end[axis];
  return {
    path: `M${start.x} ${start.y}Q${control.x} ${control.y} ${end.x} ${end.y}`,
    at: (/** @type {number} */ t) => ({ x: along(t, "x"), y: along(t, "y") }),
    head: `translate(${end.x} ${end.y}) rotate(${(Math.atan2(end.y - control.y, end.x - control.x) * 180) / Math.PI})`,
  };
}
