// The graph: who is in it, where they stand, and moving about in it.

import { byId, counted } from "./dom.js";
import { isNarrowed, visibleTies } from "./filters.js";
import { bounds, fitInto } from "./geometry.js";
import { picture, sizeOf } from "./picture.js";
import { call } from "./session.js";
import { bench, keyOf, nameOf, onChange, picked, present, update } from "./state.js";
import { isStated } from "./ties.js";
import { untangle } from "./untangling.js";

/** @import { Box, Point } from "./geometry.js" */

const MAX_PEOPLE = 1000;
const MAX_SPREAD = 1.6;
const MAX_LINES = 1500;
/** Beyond so many, likely ties would hide the stated ones, and are drawn only on request. */
const MAX_LIKELY = 12;
const [LEAST_ZOOM, MAX_ZOOM, ZOOM_STEP] = [0.1, 6, 1.3];
/** For the tools above and the note below. */
const MARGIN = { across: 16, down: 64 };

const frame = byId("graph");
/** @type {Map<number, Point>} */
let places = new Map();
/** Where the origin is in the frame. Zooming in spreads the names without enlarging them. */
const camera = { x: 0, y: 0, zoom: 1 };
/** What `places` was laid out for, and whether the user has moved anyone since. */
let [laidOut, isArranged] = ["", false];
/** @type {unknown[]} */
let drawn = [];

function contents() {
  const visible = visibleTies();
  const likely = visible.filter((tie) => tie.standing === "likely").length;
  const hidesLikely = likely > MAX_LIKELY && !isNarrowed();
  const ties = visible
    .filter((tie) => !hidesLikely || tie.standing !== "likely" || picked.lit.includes(keyOf(tie.link)))
    .slice(0, MAX_LINES);
  const linked = new Set([...ties.flatMap(({ link }) => [link[0], link[2]]), picked.character]);
  const people = present()
    .map((it) => it.id)
    .filter((id) => !isNarrowed() || linked.has(id))
    .slice(0, MAX_PEOPLE);
  const left = visible.length - ties.length;
  return {
    people,
    ties,
    note: left
      ? `${counted(left, hidesLikely ? "likely relation" : "relation")} not drawn. Click a character to see theirs.`
      : "",
  };
}

/** @param {number[]} people */
const boxesOf = (people, zoom = 1) =>
  new Map(
    people.flatMap((id) => {
      const place = places.get(id);
      return place
        ? [/** @type {[number, Box]} */ ([id, { x: place.x * zoom, y: place.y * zoom, ...sizeOf(id) }])]
        : [];
    }),
  );

/**
 * The layout is kept while the same people are linked, so that judging a relation moves nobody.
 * @param {ReturnType<typeof contents>} shown
 */
async function layOut({ people, ties }) {
  const index = new Map(people.map((id, place) => [id, place]));
  const shaping = isNarrowed() ? ties : [...ties, ...[...bench.ties.values()].filter(isStated)];
  const links = shaping
    .map(({ link }) => [index.get(link[0]), index.get(link[2])])
    .filter((ends) => !ends.includes(undefined));
  const wanted = JSON.stringify([
    people,
    isArranged || [new Set(links.flat()).size, frame.clientWidth >> 5, frame.clientHeight >> 6],
  ]);
  if (wanted === laidOut || !people.length || (isArranged && people.every((id) => places.has(id)))) return;
  laidOut = wanted;
  const sizes = people.map(sizeOf);
  const reply = await call({
    call: "layout",
    sizes: sizes.map((it) => [it.width, it.height]),
    links: links.slice(0, 5 * MAX_LINES),
  }).catch(() => null);
  if (wanted !== laidOut) return;
  if (!reply) return void (laidOut = "");
  const boxes = sizes.map((size, place) => ({ ...size, x: reply.centres[place][0], y: reply.centres[place][1] }));
  const room = { width: frame.clientWidth - MARGIN.across, height: frame.clientHeight - MARGIN.down };
  if (room.height <= 0) return void (laidOut = "");
  const pairs = new Map(links.map((ends) => [ends.sort().join(), ends.map((place) => boxes[place ?? 0])]));
  untangle(boxes, [...pairs.values()], fitInto(boxes, room));
  [places, isArranged] = [new Map(people.map((id, place) => [id, boxes[place]])), false];
  const all = bounds(boxes);
  // Beyond 1 the centres move apart, and the boxes at the edge keep their size.
  const widest = Math.max(...sizes.map((it) => it.width));
  const spare = Math.min((room.width - widest) / all.width, (room.height - 20) / all.height, MAX_SPREAD);
  camera.zoom = spare > 1 ? spare : Math.min(1, room.width / all.width, room.height / all.height);
  [camera.x, camera.y] = [
    frame.clientWidth / 2 - all.x * camera.zoom,
    frame.clientHeight / 2 + 8 - all.y * camera.zoom,
  ];
  draw();
}

function aim() {
  byId("drawing").setAttribute("transform", `translate(${camera.x} ${camera.y}) scale(${Math.min(1, camera.zoom)})`);
}

function draw() {
  const { people, ties, note } = contents();
  byId("drawing").replaceChildren(...picture(boxesOf(people, Math.max(1, camera.zoom)), ties, camera.zoom > 0.7));
  byId("graph-note").textContent = people.length ? note : "Nobody to draw yet.";
  frame.ariaLabel = `A graph of ${counted(people.length, "character")} and ${counted(ties.length, "relation")}, which the table lists. Arrow keys move it, and plus and minus zoom.`;
  aim();
}

function paint() {
  if (picked.step !== "relations" || !frame.clientWidth) return;
  const sources = [visibleTies(), frame.clientWidth, frame.clientHeight];
  if (laidOut && sources.every((source, place) => source === drawn[place])) return;
  drawn = sources;
  layOut(contents());
  draw();
}

/**
 * @param {number} factor
 * @param {Point} fixed The point of the frame that stays where it is.
 */
function zoom(factor, fixed = { x: frame.clientWidth / 2, y: frame.clientHeight / 2 }) {
  const by = Math.min(MAX_ZOOM, Math.max(LEAST_ZOOM, camera.zoom * factor)) / camera.zoom;
  Object.assign(camera, {
    zoom: camera.zoom * by,
    x: fixed.x - (fixed.x - camera.x) * by,
    y: fixed.y - (fixed.y - camera.y) * by,
  });
  draw();
}

/** @type {(x: number, y: number) => void} */
function pan(x, y) {
  Object.assign(camera, { x: camera.x + x, y: camera.y + y });
  aim();
}

/** @param {MouseEvent} event */
function pointOf({ clientX, clientY }) {
  const { left, top } = frame.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/** One pointer drags a character or the whole, and two pinch. A press without a drag picks. */
function followPointers() {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  /** @type {DOMStringMap} */
  let pressed = {};
  let travelled = 0;
  frame.addEventListener("pointerdown", (event) => {
    const target = /** @type {Element} */ (event.target).closest("[data-person], [data-tie]");
    [pressed, travelled] = [target instanceof SVGElement ? target.dataset : {}, pointers.size ? Infinity : 0];
    pointers.set(event.pointerId, pointOf(event));
    frame.setPointerCapture(event.pointerId);
  });
  frame.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), pointOf(event)];
    if (!from) return;
    pointers.set(event.pointerId, to);
    const [x, y, other] = [to.x - from.x, to.y - from.y, [...pointers.values()].find((it) => it !== to)];
    const place = places.get(Number(pressed.person));
    travelled += Math.hypot(x, y);
    if (other)
      return zoom(
        Math.hypot(to.x - other.x, to.y - other.y) / (Math.hypot(from.x - other.x, from.y - other.y) || 1),
        other,
      );
    if (!place) return pan(x, y);
    Object.assign(place, { x: place.x + x / camera.zoom, y: place.y + y / camera.zoom });
    isArranged ||= travelled >= 5;
    draw();
  });
  frame.addEventListener("pointercancel", ({ pointerId }) => pointers.delete(pointerId));
  frame.addEventListener("pointerup", ({ pointerId }) => {
    if (!pointers.delete(pointerId) || travelled >= 5) return;
    const person = nameOf(Number(pressed.person)) ? Number(pressed.person) : null;
    update(pressed.tie ? { tie: pressed.tie } : { character: person === picked.character ? null : person, tie: null });
  });
}

export function showGraph() {
  followPointers();
  frame.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      zoom(ZOOM_STEP ** Math.max(-1, Math.min(1, -event.deltaY / (event.deltaMode ? 3 : 100))), pointOf(event));
    },
    { passive: false },
  );
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => pan(40, 0),
    ArrowRight: () => pan(-40, 0),
    ArrowUp: () => pan(0, 40),
    ArrowDown: () => pan(0, -40),
    "+": () => zoom(ZOOM_STEP),
    "=": () => zoom(ZOOM_STEP),
    "-": () => zoom(1 / ZOOM_STEP),
  };
  frame.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  byId("zoom-in").addEventListener("click", keys["+"]);
  byId("zoom-out").addEventListener("click", keys["-"]);
  byId("tidy").addEventListener("click", () => {
    [laidOut, isArranged] = ["", false];
    paint();
  });
  byId("enlarge").addEventListener(
    "click",
    () => (byId("enlarge").ariaPressed = String(byId("enlarge").ariaPressed !== "true")),
  );
  new ResizeObserver(paint).observe(/** @type {Element} */ (frame.parentElement));
  onChange(paint);
}
