// A decision moves the next row, card or page under the pointer, where the second half of a double click
// would decide on it unseen.

/** The usual limit of a double click. Not every browser counts taps. */
const REPEAT_MILLISECONDS = 500;
/** Nobody reads what has just appeared, and acts on it, sooner than this. */
const REACTION_MILLISECONDS = 300;
/** About the wobble of a finger. */
const NEAR_PIXELS = 12;

/**
 * Drops a repeated click if it, or the click before it, is on a control that decides something.
 * @param {string} deciding A selector of those controls.
 * @param {() => Promise<unknown>} [whenShown] Settles once the page shows the outcome of a decision.
 */
export function ignoreDoubleClicks(deciding, whenShown) {
  let first = { x: 0, y: 0, until: 0, decides: false };
  let isDropped = false;
  /** @param {Event} event */
  const decides = ({ target }) => target instanceof Element && target.closest(deciding) !== null;
  /** @param {Event} event */
  const drop = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };

  /** @param {MouseEvent} event */
  const press = (event) => {
    const { clientX: x, clientY: y, timeStamp, detail } = event;
    const isRepeat = detail > 1 || (timeStamp < first.until && Math.hypot(x - first.x, y - first.y) < NEAR_PIXELS);
    isDropped = isRepeat && (first.decides || decides(event));
    if (isDropped) drop(event);
    else first = { x, y, until: timeStamp + REPEAT_MILLISECONDS, decides: decides(event) };
  };

  /** @param {MouseEvent} event */
  const click = (event) => {
    // A click by keyboard has no count.
    if (isDropped && event.detail > 0) return drop(event);
    if (!first.decides) return;
    // A slow server moves the rows just when someone clicks again.
    const own = first;
    const prolong = () => (own.until = Math.max(own.until, performance.now() + REACTION_MILLISECONDS));
    setTimeout(() => whenShown?.().then(prolong));
  };

  addEventListener("mousedown", press, true);
  addEventListener("click", click, true);
  addEventListener("dblclick", click, true);
  // Enter, held down, presses whichever button inherits the focus.
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && decides(event) && drop(event), true);
}
