// Which key chooses which option. A digit never means one option while another shows it.

const NUMBER = /(?:(?<![\p{L}\p{Nd}])[-−–])?\p{Nd}+(?:[.,]\p{Nd}+)?/u;
const LETTERS = "abcdefghijklmnopqrstuvwxyz";

/**
 * A label's own number is its key. Labels of words are counted, if that agrees with the numbers among them.
 * Otherwise they get letters, and so do all when numbers repeat or are only here and there.
 * @param {string[]} labels
 * @param {boolean} isOneStroke No key may take more than one stroke.
 * @returns {string[]} Empty for an option that has none.
 */
export function keysFor(labels, isOneStroke) {
  const numbers = labels.map(numberIn);
  const shown = numbers.filter((number) => number !== null);
  const first = [1, 0].find((from) => numbers.every((number, place) => [null, `${from + place}`].includes(number)));
  const areKeys = new Set(shown).size === shown.length && 2 * shown.length >= labels.length;

  let letters = 0;
  return numbers.map((number, place) => {
    const counted = first === undefined ? null : `${first + place}`;
    const key = counted ?? (areKeys ? number : null);
    // Two strokes are only for a number that the scale itself counts to.
    const isTooLong = key !== null && key.length > 1 && (isOneStroke || shown.length === 0);
    return key === null || isTooLong ? (LETTERS[letters++] ?? "") : key;
  });
}

/**
 * Whether the label starts with its key, and so shows it.
 * @param {string} label
 * @param {string} key
 */
export function leadsWith(label, key) {
  return label.trim().replace(/^\+/, "").search(NUMBER) === 0 && numberIn(label) === key;
}

/**
 * The first number in a label, as it is typed.
 * @param {string} label
 * @returns {string | null}
 */
function numberIn(label) {
  const written = label.normalize("NFKC").match(NUMBER)?.[0].replace(/[−–]/, "-").replace(",", ".");
  if (written === undefined) return null;
  // The digits of other scripts are typed as they are.
  return Number.isNaN(Number(written)) ? written : String(Number(written));
}
