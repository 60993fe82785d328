// The browser's storage, which may be blocked or full. Nothing depends on it.

/** @typedef {"localStorage" | "sessionStorage"} Place */

/**
 * @param {Place} place
 * @param {string} name
 * @returns {string | null}
 */
export function recall(place, name) {
  try {
    return window[place].getItem(name);
  } catch {
    return null;
  }
}

/**
 * @param {Place} place
 * @param {string} name
 * @param {string | null} value `null` forgets it.
 */
export function remember(place, name, value) {
  try {
    if (value === null) window[place].removeItem(name);
    else window[place].setItem(name, value);
  } catch {
    // The server still has everything that reached it.
  }
}
