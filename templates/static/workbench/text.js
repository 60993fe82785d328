// The document, with its mentions marked and the evidence lit.

import { byId, html, reveal } from "./dom.js";
import { bench, onChange, picked, update } from "./state.js";

/** @import { Character, Span } from "./state.js" */
/** @typedef {Span & { character: Character, confirmed: boolean }} Mention */
/** @typedef {Span & { element: HTMLElement, drawn: string }} Paragraph */

/** A longer paragraph is cut at a space, so that an edit redraws little. */
const LONGEST_PARAGRAPH = 6000;
/** Lines no longer than this were wrapped by whoever saved the file. */
const LONGEST_WRAPPED_LINE = 100;
/** Of a longer text, the browser lays out only what is in view. */
const LONG_TEXT = 60_000;

let text = "";
/** The code points that take two units of a JavaScript string. @type {number[]} */
const wide = [];
/** @type {Paragraph[]} */
const paragraphs = [];
/** @type {Mention[]} */
let mentions = [];

/**
 * How many of the first items pass a test that only the first pass.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => boolean} passes
 */
function leading(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {number} point */
const unit = (point) => point + leading(wide, (at) => at < point);
/** @param {string} string */
const length = (string) => [...string].length;
/**
 * @param {number} start
 * @param {number} end
 */
const slice = (start, end) => text.slice(unit(Math.max(start, 0)), unit(end));

/** @param {Span} span */
export const wordsOf = ({ start, end }) => slice(start, end).replace(/\s+/g, " ");

/**
 * The whole words on either side of a span.
 * @param {Span} span
 */
export const around = ({ start, end }, reach = 70) => [
  wordsOf({ start: start - reach, end: start }).replace(start > reach ? /^\S* / : /^/, start > reach ? "…" : ""),
  wordsOf({ start: end, end: end + reach }).replace(/ \S*$/, "…"),
];

/** @param {Span} span */
export const mentionsIn = ({ start, end }) =>
  mentions.slice(
    leading(mentions, (it) => it.end <= start),
    leading(mentions, (it) => it.start < end),
  );

export const pickedMention = () => mentions.find((it) => it.start === picked.mention);

/** @param {number} point */
export function scrollTo(point) {
  const paragraph = paragraphs[leading(paragraphs, (it) => it.end <= point)]?.element;
  const pieces = [...(paragraph?.querySelectorAll("[data-start]") ?? [])];
  const go = () => reveal(pieces.find((it) => Number(it.getAttribute("data-start")) >= point) ?? paragraph, true);
  go();
  // In a long text, the paragraphs around it get their true height only once they are in view.
  requestAnimationFrame(() => requestAnimationFrame(go));
}

/**
 * @param {string} whole
 * @param {(mention: Mention) => void} onMention
 */
export function showText(whole, onMention) {
  text = whole;
  for (const { index } of text.matchAll(/[\u{10000}-\u{10ffff}]/gu)) wide.push(index - wide.length);
  const pane = byId("text");
  cutParagraphs(pane);
  pane.classList.toggle("long", text.length > LONG_TEXT);
  pane.addEventListener("click", ({ target }) => {
    const start = target instanceof Element && target.closest("mark")?.dataset.start;
    const [mention] = start ? mentionsIn({ start: Number(start), end: Number(start) + 1 }) : [];
    if (!getSelection()?.isCollapsed) return;
    if (mention) onMention(mention);
    else update({ words: null, mention: null });
  });
  document.addEventListener("selectionchange", () => {
    const words = selected(pane);
    if (words) update({ words, mention: null });
  });
  onChange(paint);
}

/** @param {HTMLElement} pane */
function cutParagraphs(pane) {
  const lines = text.split("\n").filter((line) => line.trim());
  const isWrapped =
    /\n\s*\n/.test(text) && lines.filter((line) => line.length > LONGEST_WRAPPED_LINE).length <= lines.length / 50;
  let start = 0;
  for (const block of text.split(isWrapped ? /(\n\s*\n)/ : /(\n)/)) {
    for (const part of block.match(new RegExp(`.{1,${LONGEST_PARAGRAPH}}(?:\\s|$)|.{1,${LONGEST_PARAGRAPH}}`, "gsu")) ??
      []) {
      const end = start + length(part);
      if (part.trim())
        paragraphs.push({ start, end, drawn: "", element: pane.appendChild(html("p", { dir: "auto" }, part)) });
      start = end;
    }
  }
}

/** @type {unknown[]} */
let painted = [];

function paint() {
  const sources = [bench.characters, picked.evidence];
  if (sources.some((source, index) => source !== painted[index])) {
    mentions = [...bench.characters.values()]
      .flatMap((character) =>
        character.mentions.map(([start, end, confirmed]) => ({ start, end, confirmed, character })),
      )
      .sort((a, b) => a.start - b.start);
    paragraphs.forEach(draw);
    painted = sources;
  }
  const pane = byId("text");
  for (const mark of pane.querySelectorAll(".own, .current")) mark.classList.remove("own", "current");
  for (const mark of pane.querySelectorAll(`mark[data-id="${picked.character}"]`)) mark.classList.add("own");
  pane.querySelector(`mark[data-start="${picked.mention}"]`)?.classList.add("current");
}

/** @param {Paragraph} paragraph */
function draw(paragraph) {
  const own = mentionsIn(paragraph);
  const evidence = picked.evidence.filter((it) => it.start < paragraph.end && paragraph.start < it.end);
  const signature = [
    ...own.map((it) => [it.start, it.end, it.confirmed, it.character.id, it.character.name]),
    ...evidence.map(Object.values),
  ].join();
  if (signature === paragraph.drawn) return;
  paragraph.drawn = signature;
  const edges = [...own, ...evidence]
    .flatMap((it) => [it.start, it.end])
    .filter((at) => paragraph.start < at && at < paragraph.end);
  const cuts = [...new Set([paragraph.start, ...edges])].sort((a, b) => a - b);
  const pieces = cuts.map((start, index) => {
    const holds = (/** @type {Span} */ span) => span.start <= start && start < span.end;
    const [words, mention, lit] = [
      slice(start, cuts[index + 1] ?? paragraph.end),
      own.find(holds),
      evidence.some(holds),
    ];
    const piece = mention
      ? html(
          "mark",
          {
            class: mention.confirmed && "confirmed",
            title: mention.character.name,
            "data-id": mention.character.id,
            "data-start": start,
          },
          words,
        )
      : words;
    return lit ? html("span", { class: "evidence", "data-start": start }, piece) : piece;
  });
  paragraph.element.replaceChildren(...pieces);
}

/**
 * The selection, without the space around it.
 * @param {HTMLElement} pane
 * @returns {Span | null}
 */
function selected(pane) {
  const selection = getSelection();
  if (!selection || selection.isCollapsed || !pane.contains(selection.anchorNode)) return null;
  const range = selection.getRangeAt(0);
  const touched = paragraphs.filter((it) => range.intersectsNode(it.element));
  if (!touched.length) return null;
  /** @type {(paragraph: Paragraph, node: Node, offset: number, otherwise: number) => number} */
  const point = ({ element, start }, node, offset, otherwise) => {
    if (!element.contains(node)) return otherwise;
    const before = new Range();
    before.setStart(element, 0);
    before.setEnd(node, offset);
    return start + length(before.toString());
  };
  const [first, last] = [touched[0], touched[touched.length - 1]];
  const [start, end] = [
    point(first, range.startContainer, range.startOffset, first.start),
    point(last, range.endContainer, range.endOffset, last.end),
  ];
  const words = slice(start, end);
  const span = {
    start: start + words.length - words.trimStart().length,
    end: end - words.length + words.trimEnd().length,
  };
  return span.start < span.end ? span : null;
}
