// What reloading, Back and a kept address lead to.

/** Ends the address of a page that one of our own buttons leads to, until that page has loaded. */
const BY_BUTTON = "#step";

/** @param {string} address */
export function stepTo(address) {
  // To this very page, a fragment would load nothing.
  location.assign(address === location.pathname ? address : address + BY_BUTTON);
}

/** An answered page that is opened from outside, as from a bookmark, leads on to where they left off. */
export function settleAddress() {
  const leftOff = document.querySelector("a[data-left-off]");
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const isByButton = location.hash === BY_BUTTON;
  if (leftOff instanceof HTMLAnchorElement && load?.type === "navigate") {
    if (!isByButton && !document.referrer.startsWith(leftOff.href)) return location.replace(leftOff.href);
  }
  // This also makes the browser forget a post that led here, so that it never sends it again.
  history.replaceState(history.state, "", location.pathname + location.search);
}
