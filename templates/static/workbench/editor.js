// The workbench's editor: its two steps, its bar and its keys.

import { ignoreDoubleClicks } from "../double_click.js";
import { watchActivity } from "./activity.js";
import { castKeys, needsCheck, select, showCast } from "./cast.js";
import { byId, dialog, field } from "./dom.js";
import { showEffects } from "./effects.js";
import { offerName, showEntry } from "./entry.js";
import { showFilters } from "./filters.js";
import { showGraph } from "./graph.js";
import { showHistory } from "./history.js";
import { showMarking } from "./marking.js";
import { showRun } from "./model.js";
import { reviewKeys, showReview } from "./review.js";
import { open, tell, travel, warn, whenSaved } from "./session.js";
import { bench, onChange, picked, present, update } from "./state.js";
import { showTable } from "./table.js";
import { scrollTo, showText } from "./text.js";

/** With more characters, the graph takes some of the table's room. */
const CROWD = 25;
/** Undo, zoom and the like stay where they are, and may be clicked quickly. */
const DECIDING = "button.edits, #accept-all, form button";

const root = byId("bench");
const switches = [...root.querySelectorAll("button")].filter((it) => it.dataset.step ?? it.dataset.pane);

/** @param {string} step */
function goTo(step) {
  history.replaceState(null, "", `#${step}`);
  update({ step, character: null, mention: null });
}

function paintBar() {
  const { outline, status } = bench;
  Object.assign(root.dataset, { showsStep: picked.step, showsPane: picked.pane });
  root.classList.toggle("crowded", present().length > CROWD);
  root.classList.toggle("finished", status.finished);
  if (status.finished) tell("This work has been handed in, and can no longer be changed.");
  for (const it of switches)
    it.ariaPressed = String(it.dataset.step === picked.step || it.dataset.pane === picked.pane);
  const unchecked = present().filter(needsCheck).length;
  byId("characters-count").textContent = unchecked ? `${unchecked} to check` : String(present().length);
  byId("relations-count").textContent = outline.tasks
    ? `${outline.tasks} to review`
    : String([...bench.ties.values()].filter((it) => it.standing === "confirmed").length);
  byId("relations-count").classList.toggle("conflict", outline.conflicts > 0);
  for (const way of /** @type {const} */ (["undo", "redo"])) {
    Object.assign(byId(way), {
      ariaDisabled: String(!outline[way] || status.finished),
      title: outline[way]?.summary ?? "",
    });
  }
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { target, ctrlKey, metaKey, altKey, shiftKey } = event;
  if (altKey || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  if (target instanceof HTMLElement && target.matches("input, select, textarea")) {
    if (event.key === "Escape") target.blur();
    return;
  }
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const travelling = { z: () => travel(shiftKey ? "redo" : "undo") };
  /** @type {Record<string, (() => unknown) | undefined>} */
  const keys =
    ctrlKey || metaKey
      ? { ...travelling, y: () => travel("redo") }
      : field("use-keys").checked
        ? {
            ...travelling,
            c: () => goTo("characters"),
            r: () => goTo("relations"),
            "?": () => dialog("keys").showModal(),
            ...(picked.step === "characters" ? castKeys() : reviewKeys()),
          }
        : {};
  // A key that is held down may move, but must not judge a whole list.
  if (!keys[key] || (event.repeat && !"jk,.".includes(key))) return;
  event.preventDefault();
  keys[key]();
}

function listen() {
  for (const it of switches) {
    it.addEventListener("click", () => {
      if (it.dataset.step) return goTo(it.dataset.step);
      update({ pane: it.dataset.pane });
      if (picked.evidence.length) scrollTo(picked.evidence[0].start);
    });
  }
  for (const it of root.querySelectorAll("[data-close]"))
    it.addEventListener("click", () => it.closest("dialog")?.close());
  byId("undo").addEventListener("click", () => travel("undo"));
  byId("redo").addEventListener("click", () => travel("redo"));
  byId("open-keys").addEventListener("click", () => dialog("keys").showModal());
  byId("bench-alert").addEventListener("click", () => warn(""));
  document.addEventListener("keydown", press);
  ignoreDoubleClicks(DECIDING, whenSaved);
}

try {
  const text = await open();
  // Painters run in this order. The review decides what the later ones light up.
  onChange(paintBar);
  showReview();
  showText(text, ({ character, start }) =>
    picked.step === "characters" ? select(character, start) : offerName(character.name),
  );
  [
    showMarking,
    showCast,
    showFilters,
    showEntry,
    showTable,
    showGraph,
    showEffects,
    showRun,
    showHistory,
    watchActivity,
    listen,
  ].forEach((start) => start());
  root.hidden = false;
  const isCastSettled = present().length > 0 && !present().some(needsCheck);
  goTo(
    location.hash === "#relations" || (location.hash !== "#characters" && isCastSettled) ? "relations" : "characters",
  );
} catch (error) {
  warn(`The workbench could not be opened. ${error instanceof Error ? error.message : error}`);
}
