// The line to the server. Edits go one at a time, each under a key of its own, and are kept until the
// server has answered: one that is sent again after a lost reply or a reload is made once.

import { byId } from "./dom.js";
import { apply, bench, update } from "./state.js";

/** @typedef {{ key: string, action: object, settle?: (refusal: string | null) => void }} Unsent */

const POLL_MILLISECONDS = 3000;
const RETRY_MILLISECONDS = 2000;
const { address = "", csrf = "" } = byId("bench").dataset;
const SHELF = `tacit-workbench ${address}`;

/** The server has read the request, and said no. */
export class Refusal extends Error {}

/** @type {Unsent[]} */
const outbox = [];
/** Requests that move the revision take turns. @type {Promise<unknown>} */
let turn = Promise.resolve();

export const isBusy = () => outbox.length > 0;
export const whenSaved = () => turn;

/**
 * @param {object} request
 * @param {boolean} keepalive
 */
export async function call(request, keepalive = false) {
  const body = new URLSearchParams({ csrf, call: JSON.stringify(request) });
  const response = await fetch(address, { method: "POST", body, keepalive }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.headers.get("content-type")?.includes("json")) {
    const reply = await response.json();
    if (response.ok) return reply;
    throw new Refusal(
      reply.error.replace(/^./, (/** @type {string} */ first) => first.toUpperCase()).replaceAll("`", '"'),
    );
  }
  if (response.status === 413) throw new Refusal("That is too much for one edit. Do it in parts.");
  if (response.status >= 500) throw new Error("The server has a problem.");
  throw new Error("This page has lost its access. Reload it, and sign in if you are asked to.");
}

/** @param {string} message Empty to clear it. */
export function warn(message) {
  const alert = byId("bench-alert");
  if (alert.textContent !== message) alert.textContent = message;
  alert.hidden = !message;
}

/** @param {string} message */
export function tell(message) {
  byId("bench-news").textContent = message;
}

/**
 * Loads the workbench, and sends what an earlier page in this tab could not.
 * @returns {Promise<string>} The text.
 */
export async function open() {
  const reply = await call({ call: "open" });
  bench.assisted = reply.opening.assisted;
  take(reply);
  shelved().forEach(post);
  setTimeout(poll, POLL_MILLISECONDS);
  addEventListener("beforeunload", (event) => isBusy() && event.preventDefault());
  return reply.opening.text;
}

/**
 * @param {object} decision
 * @returns {Promise<string | null>} Why it was refused, which has been shown already.
 */
export const decide = (decision) => edit({ decide: decision });

/** @param {"undo" | "redo"} way */
export async function travel(way) {
  if (isBusy()) await turn;
  const step = bench.outline[way];
  if (step) await edit({ [way]: step.number });
}

/**
 * @param {object} action
 * @returns {Promise<string | null>}
 */
function edit(action) {
  // Until an edit is answered, the page still offers it. Made twice, it would take two undos.
  if (JSON.stringify(outbox.at(-1)?.action) === JSON.stringify(action)) return Promise.resolve("That is being saved.");
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return new Promise((settle) => post({ key, action, settle }));
}

/** @param {Unsent} unsent */
function post(unsent) {
  outbox.push(unsent);
  shelve();
  tell("Saving…");
  turn = turn
    .then(async () => {
      const refusal = await deliver(unsent);
      outbox.shift();
      shelve();
      warn(refusal ?? "");
      if (refusal) tell("Nothing was changed.");
      update();
      unsent.settle?.(refusal);
    })
    .catch(reportError);
}

/** @param {Unsent} unsent */
async function deliver({ key, action }) {
  for (;;) {
    try {
      const reply = await call({ call: "edit", since: bench.outline.revision, key, action });
      const { ties: before, characters: names } = bench;
      take(reply);
      bench.effect = { summary: reply.made, before, after: bench.ties, names };
      tell(`${reply.made}. Saved.`);
      return null;
    } catch (error) {
      if (error instanceof Refusal) return error.message;
      warn(
        `${error instanceof Error ? error.message : error} Your edits are kept in this tab until they can be saved.`,
      );
      await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
    }
  }
}

/** Brings in what other tabs, other people and models have done. */
async function poll() {
  const refresh = async () => {
    const reply = await call({ call: "poll", since: bench.outline.revision });
    if (!reply.changes && JSON.stringify(reply.status) === JSON.stringify(bench.status)) return;
    take(reply);
    if (reply.changes) tell("Updated with changes made elsewhere.");
    update();
  };
  // A poll that fails costs nothing, and an edit will say what is wrong.
  if (!document.hidden && !isBusy()) await (turn = turn.then(refresh).catch(() => undefined));
  setTimeout(poll, POLL_MILLISECONDS);
}

/** @param {{ changes?: import("./state.js").Changes, relations?: import("./state.js").Relation[], status?: import("./state.js").Status }} reply */
function take({ changes, relations, status }) {
  if (relations) bench.relations = new Map(relations.map((relation) => [relation.name, relation]));
  if (status) bench.status = status;
  if (changes) apply(changes);
}

function shelve() {
  try {
    sessionStorage.setItem(SHELF, JSON.stringify(outbox));
  } catch {
    // Without storage, the warning on leaving the page is the only guard.
  }
}

/** @returns {Unsent[]} */
function shelved() {
  try {
    return JSON.parse(sessionStorage.getItem(SHELF) ?? "[]");
  } catch {
    return [];
  }
}
