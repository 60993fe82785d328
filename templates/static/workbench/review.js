// What is under review: the head of the queue, or a tie that was picked, with its proof and its evidence.

import { button, byId, counted, field, hint, html, show, tools } from "./dom.js";
import { visibleTies } from "./filters.js";
import { dropSelection } from "./marking.js";
import { advice, adviceOn, askModel } from "./model.js";
import { linkTo, mergeOffer, others, why } from "./reasons.js";
import { call, isBusy } from "./session.js";
import { bench, keyOf, nameOf, onChange, picked, update } from "./state.js";
import { startEditing } from "./table.js";
import { scrollTo, wordsOf } from "./text.js";
import { badge, claimsOf, confirm, isDecided, isOut, reject, retract, say, sentence, tiesAt, tiesOf } from "./ties.js";

/** @import { About } from "./reasons.js" */
/** @import { Span, Task, Tie } from "./state.js" */

/** A loop of a hundred parents is one conflict, of which so many sides are explained. */
const SIDES_EXPLAINED = 9;
const QUOTED_LETTERS = 260;

/** The tasks that were passed over, the latest last. @type {string[]} */
let skipped = [];
/** By tie, for the ties under review. @type {Map<string, About>} */
let abouts = new Map();
/** What `abouts` was asked for. */
let [askedTies, askedRevision] = ["", -1];
let passage = 0;

/** @param {Task} task */
const taskKey = (task) => task.ties.map(keyOf).join();

function current() {
  const tie = bench.ties.get(picked.tie ?? "");
  const task = tie ? undefined : bench.outline.queue.find((it) => !skipped.includes(taskKey(it)));
  return { task, ties: tie ? [tie] : tiesAt(task?.ties ?? []) };
}

/** @param {Tie} tie */
const aboutOf = (tie) => abouts.get(keyOf(tie.link));
/** @param {About | undefined} about */
const passagesOf = (about) => [...(about?.evidence ?? []), ...(about?.found ?? [])];

/** @param {Tie[]} ties */
async function lookUp(ties) {
  const [keys, revision] = [picked.lit.join(), bench.outline.revision];
  if (keys === askedTies && revision === askedRevision) return;
  const isNew = keys !== askedTies;
  [askedTies, askedRevision] = [keys, revision];
  if (isNew) [abouts, passage, picked.evidence] = [new Map(), 0, []];
  if (!ties.length) return;
  /** @type {(tie: Tie) => Promise<[string, About]>} */
  const ask = async (tie) => [keyOf(tie.link), await call({ call: "about", claims: claimsOf(tie) })];
  const answers = await Promise.all(ties.slice(0, SIDES_EXPLAINED).map(ask)).catch(() => null);
  if (keys !== askedTies || revision !== askedRevision) return;
  if (!answers) return void (askedRevision = -1);
  const isFirst = !abouts.size;
  abouts = new Map(answers);
  update({ evidence: answers.flatMap(([, about]) => passagesOf(about).slice(0, ties.length > 1 ? 1 : undefined)) });
  if (isFirst && picked.evidence.length && !picked.words && !byId("add-relation").contains(document.activeElement))
    scrollTo(picked.evidence[0].start);
}

/** @param {number} by */
function stepPassage(by) {
  const count = picked.evidence.length;
  if (!count) return;
  passage = (passage + by + count) % count;
  update();
  scrollTo(picked.evidence[passage].start);
}

/** @param {Span | undefined} span */
function quote(span) {
  if (!span) return null;
  const words = wordsOf(span);
  const click = () => {
    update({ pane: "text" });
    scrollTo(span.start);
  };
  return html(
    "button",
    { type: "button", class: "quote", dir: "auto", title: "Show it in the text", click },
    words.length > QUOTED_LETTERS ? `${words.slice(0, QUOTED_LETTERS)}…` : words,
  );
}

/** @param {Tie} tie */
function origin({ standing, proposed, votes }) {
  const source = `${bench.outline.source}${votes ? `, in ${counted(votes, "sample")}` : ""}`;
  if (standing === "dropped") return `Proposed and then given up by ${source}.`;
  if (proposed) return `Proposed by ${source}.`;
  if (votes) return `It comes from a proposal that was made in ${counted(votes, "sample")}.`;
  return standing === "likely" ? "This usually follows, but need not." : "";
}

/** @param {Tie[]} ties */
async function confirmCiting(ties) {
  if (!(await confirm(ties, picked.words)) && picked.words) dropSelection();
}

/**
 * @param {Tie} tie
 * @param {Task | undefined} task
 */
function single(tie, task) {
  const about = aboutOf(tie);
  const [passages, fellows] = [passagesOf(about), tie.trouble ? [] : alike(tie)];
  const [subject, , object] = tie.link;
  const source = about?.found.length
    ? "Found by searching the text"
    : about?.proof.length
      ? "Evidence for what it rests on"
      : "Evidence";
  return [
    html("p", { class: "claim", dir: "auto" }, sentence(tie), " ", badge(tie)),
    hint(
      [
        tie.back &&
          tie.back !== (tie.exact ?? tie.link[1]) &&
          `${say({ subject: nameOf(object), relation: tie.back, object: nameOf(subject) })}.`,
        origin(tie),
        task?.settles && `It supports ${counted(task.settles, "other relation")}.`,
      ]
        .filter(Boolean)
        .join(" "),
    ),
    tools(
      tie.standing !== "confirmed" && button("Confirm", () => confirmCiting([tie]), { key: "Y", look: "" }),
      tie.standing === "confirmed" &&
        picked.words &&
        button("Cite the selection", () => confirmCiting([tie]), { key: "Y", look: "" }),
      tie.standing !== "rejected" && button("Reject", () => reject([tie]), { key: "N" }),
      !isOut(tie) && button("Edit", () => startEditing(tie), { key: "E" }),
      isDecided(tie) && button("Retract", () => retract(tie), { key: "X" }),
    ),
    fellows.length > 1 &&
      html(
        "div",
        { class: "alike edits" },
        button(`Confirm all ${fellows.length}`, () => confirm(fellows), { key: "L" }),
        hint(
          `Likewise of ${fellows
            .filter((it) => it !== tie)
            .map((it) => nameOf(it.link[2]))
            .join(", ")}.`,
        ),
      ),
    ...(about?.conflicts ?? []).map((reason) => html("p", { class: "reason" }, reason)),
    others("It conflicts with", tiesOf(about?.rivals ?? [])),
    about && about.proof.length > 0 && html("div", {}, html("h3", {}, "Why?"), ...why(about)),
    passages.length > 0 &&
      html(
        "div",
        { class: "panel-head" },
        html("h3", {}, source),
        passages.length > 1 &&
          button(`Next (${(passage % passages.length) + 1}/${passages.length})`, () => stepPassage(1), {
            look: "bare",
            edits: false,
          }),
      ),
    quote(passages[passage % passages.length]),
  ];
}

/**
 * The open suggestions that give one person the same role, such as those of a mother and her five daughters.
 * @param {Tie} tie
 */
function alike({ standing, link }) {
  const isOpen = standing === "proposed" || standing === "likely";
  return [...bench.ties.values()].filter(
    (it) => isOpen && it.standing === standing && !it.trouble && it.link[0] === link[0] && it.link[1] === link[1],
  );
}

/**
 * @param {Task} task
 * @param {Tie[]} ties
 */
function dispute(task, ties) {
  /** @type {(tie: Tie, place: number) => Element} */
  const side = (tie, place) =>
    html(
      "li",
      {},
      html(
        "div",
        { class: "panel-head" },
        html("span", {}, linkTo(tie), tie.standing === "confirmed" && html("span", { class: "hint" }, " (confirmed)")),
        button("Reject", () => reject([tie]), { key: place < 9 ? String(place + 1) : undefined }),
      ),
      quote(passagesOf(aboutOf(tie))[0]),
    );
  return [
    html("p", { class: "reason" }, task.reasons?.[0]),
    task.settles > 1 && hint(`${task.settles} contradictions come from this.`),
    mergeOffer(ties),
    advice(ties),
    html("ul", { class: "sides" }, ...ties.map(side)),
    tools(
      task.trouble === "unusual" && button("All are true", () => confirm(ties), { key: "Y", look: "" }),
      ties.length > 1 && button(ties.length === 2 ? "Reject both" : "Reject all", () => reject(ties)),
      bench.status.models.length > 0 && button("Ask the model", () => askModel(ties), { key: "M" }),
    ),
    bench.status.models.length > 0 && hint(`A question to the model takes ${bench.status.models[0]?.estimate}.`),
  ];
}

function skip(by = 1) {
  const { task } = current();
  const open = bench.outline.queue.map(taskKey);
  skipped = skipped.filter((key) => open.includes(key));
  if (by < 0) skipped.pop();
  else skipped = task ? [...skipped, taskKey(task)] : [];
  update();
}

/** @param {ReturnType<typeof current>} shown */
function card({ task, ties }) {
  const { tasks, queue, problem } = bench.outline;
  const kind = { conflict: "Conflict", unusual: "Unusual", none: "Suggestion" }[task?.trouble ?? "none"];
  const passed = queue.filter((it) => skipped.includes(taskKey(it))).length;
  const head = task
    ? [
        html("h2", {}, `${kind} `, html("span", { class: "hint" }, `${passed + 1} of ${tasks}`)),
        tools(
          passed > 0 && button("Back", () => skip(-1), { key: "K", edits: false }),
          button("Skip", skip, { key: "J", edits: false }),
        ),
      ]
    : ties.length
      ? [
          html("h2", {}, "Relation"),
          button(tasks ? `Back to the queue (${tasks})` : "Close", () => update({ tie: null }), { edits: false }),
        ]
      : [
          html("h2", {}, tasks ? `You skipped ${counted(passed, "task")}` : "Nothing to review"),
          tasks > 0 && button("Go through them again", skip, { key: "J", edits: false }),
        ];
  const idle = bench.assisted
    ? "Conflicts and suggestions appear here. Pick any relation to see why it holds."
    : "Pick a relation to change it, or to see the passage that you cited.";
  const body = task?.trouble ? dispute(task, ties) : ties.length ? single(ties[0], task) : [hint(idle)];
  return html(
    "div",
    { class: task?.trouble },
    html("div", { class: "panel-head" }, ...head),
    problem && html("p", { class: "reason" }, `Nothing is inferred, because ${problem}`),
    ...body,
  );
}

function paint() {
  const shown = picked.step === "relations" ? current() : { task: undefined, ties: [] };
  picked.lit = shown.ties.map((tie) => keyOf(tie.link));
  lookUp(shown.ties);
  const depends = [
    shown,
    bench.outline.revision,
    [...abouts],
    passage,
    skipped,
    Boolean(picked.words),
    bench.status.models,
    adviceOn(shown.ties),
  ];
  show(byId("review"), [{ key: "card", depends, make: () => card(shown) }]);
}

export const showReview = () => onChange(paint);

/** @returns {Record<string, (() => unknown) | undefined>} */
export function reviewKeys() {
  const { task, ties } = current();
  /** @param {number} by */
  const move = (by) => () => {
    const rows = visibleTies();
    if (picked.tie) update({ tie: keyOf((rows[rows.indexOf(ties[0]) + by] ?? ties[0]).link) });
    else if (!bench.outline.tasks && rows.length) update({ tie: keyOf(rows[0].link) });
    else skip(by);
  };
  const always = {
    j: move(1),
    k: move(-1),
    ",": () => stepPassage(-1),
    ".": () => stepPassage(1),
    a: () => field("subject").focus(),
    "/": () => field("search").focus(),
    g: () => byId("enlarge").click(),
    Escape: () => update(picked.tie ? { tie: null } : { character: null }),
  };
  // Until the last edit is answered, the card still shows what that edit has settled.
  if (!ties.length || isBusy()) return always;
  if (task?.trouble) {
    const sides = Object.fromEntries(ties.slice(0, 9).map((tie, place) => [place + 1, () => reject([tie])]));
    return { ...always, ...sides, y: () => task.trouble === "unusual" && confirm(ties), m: () => askModel(ties) };
  }
  const [tie] = ties;
  return {
    ...always,
    y: () => confirmCiting(ties),
    n: () => reject(ties),
    l: () => !tie.trouble && alike(tie).length > 1 && confirm(alike(tie)),
    e: () => startEditing(tie),
    x: () => isDecided(tie) && retract(tie),
  };
}
