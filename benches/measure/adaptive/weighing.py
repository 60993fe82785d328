"""Would weighing raters stop items sooner? It does not, so this is no part of Tacit. See docs/adaptive.md.

    python weighing.py RATINGS.csv

Needs numpy. The table has the columns item, rater and label, and as many votes on each item.
"""

import csv
import sys
from collections.abc import Callable
from math import comb

import numpy as np

Array = np.ndarray
# From the raters' tallies to their confusion matrices.
Model = Callable[[Array], Array]

ORDERS = 100
FIRST_VOTES = 4
EM_STEPS = 10
THRESHOLDS = [0.99, 0.995, 0.999, 0.9999]


def read(path: str) -> list[Array]:
    """Each item's raters and their labels, as numbers."""
    with open(path, encoding="utf-8-sig") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["item"])
    items = len({row["item"] for row in rows})
    columns = ([row[name] for row in rows] for name in ("rater", "label"))
    return [np.unique(column, return_inverse=True)[1].reshape(items, -1) for column in columns]


def leaders(counts: Array) -> Array:
    """-1 for a tie."""
    ranked = np.sort(counts)
    return np.where(ranked[:, -1] > ranked[:, -2], counts.argmax(1), -1)


def is_clear(counts: Array) -> Array:
    """Tacit's test. The chance of a lead is a binomial sum, which equals the incomplete beta function."""
    pairs, of_item = np.unique(np.sort(counts)[:, -2:], axis=0, return_inverse=True)
    chances = [sum(comb(a + b + 1, k) for k in range(a + 1)) / 2 ** (a + b + 1) for b, a in pairs.tolist()]
    return np.array(chances)[of_item.ravel()] >= 0.95


def one_accuracy(tallies: Array) -> Array:
    labels = tallies.shape[1]
    accuracy = ((np.einsum("rii->r", tallies) + 2) / (tallies.sum((1, 2)) + 3))[:, None, None]
    return np.where(np.eye(labels), accuracy, (1 - accuracy) / (labels - 1))


def dawid_skene(tallies: Array) -> Array:
    labels = tallies.shape[1]
    tallies = tallies + np.where(np.eye(labels), 2, 1 / (labels - 1))
    return tallies / tallies.sum(2, keepdims=True)


def posterior(model: Model, counts: Array, item: Array, rater: Array, label: Array) -> Array:
    """Of each item's true label, by EM from the shares of votes. Priors are two right votes and one wrong."""
    labels, cell = counts.shape[1], rater * counts.shape[1] + label
    belief = counts / counts.sum(1, keepdims=True)
    for _ in range(EM_STEPS):
        tallies = [np.bincount(cell, truth[item], (rater.max() + 1) * labels) for truth in belief.T]
        confusion = np.log(model(np.stack([tally.reshape(-1, labels) for tally in tallies], 1)))
        evidence = [np.bincount(item, confusion[:, truth].ravel()[cell]) for truth in range(labels)]
        evidence = np.stack(evidence, 1) + np.log(belief.sum(0) + 1)
        belief = np.exp(evidence - evidence.max(1, keepdims=True))
        belief /= belief.sum(1, keepdims=True)
    return belief


def replay(raters: Array, labels: Array, model: Model | None, threshold: float) -> tuple[float, float]:
    """Votes arrive in rounds. Gives the share saved, and that of untied labels changed."""
    votes, cap = np.eye(labels.max() + 1, dtype=int)[labels], labels.shape[1]
    asked, is_open = np.zeros(labels.shape, bool), np.ones(len(labels), bool)
    counts = np.zeros_like(votes[:, 0])
    for turn in range(cap):
        asked[:, turn] = is_open
        counts[is_open] += votes[is_open, turn]
        if turn + 1 < FIRST_VOTES or not is_open.any():
            continue
        is_open &= np.diff(np.sort(counts))[:, -1] < cap - turn - 1
        if model:
            belief = posterior(model, counts, asked.nonzero()[0], raters[asked], labels[asked])
            is_open &= (belief.max(1) < threshold) | (belief.argmax(1) != leaders(counts))
        else:
            is_open &= ~is_clear(counts)
    full = leaders(votes.sum(1))
    return 1 - asked.mean(), (leaders(counts) != full)[full >= 0].mean()


def main(path: str) -> None:
    raters, labels = read(path)
    orders = np.random.default_rng(1).random((ORDERS, *labels.shape)).argsort()
    tables = [[np.take_along_axis(table, order, 1) for table in (raters, labels)] for order in orders]
    weighed = [(model, threshold) for model in (one_accuracy, dawid_skene) for threshold in THRESHOLDS]
    for model, threshold in [(None, 0.95)] + weighed:
        saved, changed = np.mean([replay(*table, model, threshold) for table in tables], 0)
        print(f"{model.__name__ if model else 'unweighted':14}{threshold:<8}saved {saved:.1%}, changed {changed:.2%}")


if __name__ == "__main__":
    main(sys.argv[1])
