// The model's part: its advice on a conflict, and news of a run that is under way.

import { button, byId, hint, html, show, tools } from "./dom.js";
import { call, decide, warn } from "./session.js";
import { bench, keyOf, onChange, update } from "./state.js";
import { claimsOf, say, tiesOf } from "./ties.js";

/** @import { Claim, Tie } from "./state.js" */
/** @typedef {{ label: string, waiting?: boolean, error?: string, answer?: { verdict: string, rejected: Claim[] } }} Advice */

/** By the ties of the conflict. @type {Map<string, Advice>} */
const given = new Map();
/** A workbench's questions are one job, so they go one at a time. @type {Promise<void>} */
let asked = Promise.resolve();

/** @param {Tie[]} ties */
const conflictKey = (ties) => ties.map((tie) => keyOf(tie.link)).join();
/** @param {Tie[]} ties */
export const adviceOn = (ties) => given.get(conflictKey(ties));

/**
 * @param {Tie[]} ties
 * @param {{ model: string, label: string } | undefined} chosen
 */
export async function askModel(ties, chosen = bench.status.models[0]) {
  if (!chosen || adviceOn(ties)?.waiting) return;
  const { model, label } = chosen;
  /** @param {Omit<Advice, "label">} news */
  const note = (news) => {
    given.set(conflictKey(ties), { label, ...news });
    update();
  };
  note({ waiting: true });
  const claims = ties.flatMap(claimsOf);
  asked = asked
    .then(() => call({ call: "ask", model, claims }))
    .then(
      (answer) => note({ answer }),
      (error) => note({ error: error.message }),
    );
  await asked;
}

/**
 * Advice changes nothing until a person follows it.
 * @param {Tie[]} ties
 */
export function advice(ties) {
  const { label, waiting, error, answer } = adviceOn(ties) ?? {};
  if (!label) return null;
  const rejected = answer?.rejected ?? [];
  const follow = () => decide({ kind: "judge", reject: [...rejected, ...tiesOf(rejected).flatMap(claimsOf)] });
  return html(
    "div",
    { class: "advice", role: "status" },
    html("h3", {}, label),
    waiting && hint("It is reading the passages. You can go on meanwhile."),
    error && html("p", { class: "error" }, error),
    answer && html("p", {}, answer.verdict),
    rejected.length > 0 && hint(`That would reject: ${rejected.map(say).join("; ")}.`),
    tools(
      rejected.length > 0 && button("Follow this advice", follow, { look: "" }),
      ...bench.status.models
        .filter((it) => !waiting && it.label !== label)
        .map((it) => button(`Ask ${it.label}`, () => askModel(ties, it))),
    ),
  );
}

export function showRun() {
  onChange(() => {
    const { run } = bench.status;
    const isLive = ["waiting", "running", "stopping"].includes(run?.stage ?? "");
    const news = isLive
      ? "A model is reading the text. Its suggestions will appear here, and your decisions will be kept. "
      : "The model has not finished reading the text, and is not at work. ";
    const make = () =>
      html(
        "p",
        {},
        news,
        html("a", { href: run?.address }, isLive ? "Follow the run" : "See why, or resume it"),
        " ",
        !isLive && button("Dismiss", () => call({ call: "stop_waiting" }).catch((error) => warn(error.message))),
      );
    show(byId("bench-run"), run ? [{ key: "run", depends: [run.name, isLive], make }] : []);
    byId("bench-run").hidden = !run;
  });
}
