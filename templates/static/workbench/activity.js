// Active time: the stretches between one sign of work and the next, without the breaks.

import { call, whenSaved } from "./session.js";

/** Someone may read for so long without touching anything. */
const LONGEST_PAUSE_MILLISECONDS = 60_000;
const REPORT_MILLISECONDS = 15_000;

let [lastSign, lastReport, unreported] = [performance.now(), performance.now(), 0];

function sign() {
  const pause = performance.now() - lastSign;
  lastSign += pause;
  if (pause <= LONGEST_PAUSE_MILLISECONDS) unreported += pause;
  // The server credits at most the time since the last report, so one sent in mid-pause would cut that pause short.
  if (lastSign - lastReport >= REPORT_MILLISECONDS) report();
}

async function report() {
  const milliseconds = Math.round(unreported);
  if (!milliseconds) return;
  [lastReport, unreported] = [performance.now(), 0];
  await call({ call: "activity", milliseconds }, true).catch(() => (unreported += milliseconds));
}

export function watchActivity() {
  for (const event of ["pointerdown", "pointermove", "keydown", "wheel", "touchmove"]) {
    addEventListener(event, sign, { capture: true, passive: true });
  }
  document.addEventListener("visibilitychange", () => (document.hidden ? report() : (lastSign = performance.now())));
  // Such a form, like one that hands the work in, must not overtake an edit.
  addEventListener("submit", async (event) => {
    const form = event.target;
    if (event.defaultPrevented || !(form instanceof HTMLFormElement) || !form.matches("[data-when-saved]")) return;
    event.preventDefault();
    await whenSaved();
    await report();
    form.submit();
  });
}
