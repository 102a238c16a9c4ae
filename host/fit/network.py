"""Fits the network that scores passages. `retrieval/passages/network.rs` runs it."""

import numpy as np
from numpy.typing import NDArray

from measured import Floats, Search

HIDDEN = 32
EPOCHS = 14
SEARCHES_IN_A_BATCH = 16
LEARNING_RATE = 6e-3
DECAY = 0.08
# How much the answer must beat the passages of other pages, beside those of its own.
OTHER_PAGES = 0.7
# Of the pages that are not relevant, only this many of the first are compared with.
RIVALS = 6


class Example:
    """The passages of one search, of which some have the answer."""

    def __init__(self, search: Search) -> None:
        read = [page for page in search.pages if page.sizes]
        pages = [page for page in read if page.answers]
        self.own = sum(len(page.sizes) for page in pages)
        starts = np.cumsum([0, *(len(page.sizes) for page in pages)])
        self.answers = np.concatenate(
            [start + np.array(page.answers) for start, page in zip(starts, pages, strict=False)]
        )
        pages += [page for page in read if not page.grade][:RIVALS]
        self.rows = np.concatenate([page.passages for page in pages])


def softmax(scores: NDArray[np.floating]) -> Floats:
    chances = np.exp(scores - scores.max())
    return np.asarray(chances / chances.sum(), np.float32)


def score(weights: Floats, rows: Floats) -> Floats:
    return np.asarray(np.maximum(rows @ weights[:-2] + weights[-2], 0) @ weights[-1])


def gradient(weights: Floats, example: Example) -> Floats:
    """Of the negative logarithm of the chance that a passage drawn by score has the answer."""
    hidden = np.maximum(example.rows @ weights[:-2] + weights[-2], 0)
    scores = hidden @ weights[-1]
    pull = OTHER_PAGES * softmax(scores)
    pull[: example.own] += softmax(scores[: example.own])
    pull[example.answers] -= (1 + OTHER_PAGES) * softmax(scores[example.answers])
    back = (hidden > 0) * pull[:, None]
    inputs = np.vstack([example.rows.T @ back, back.sum(axis=0)]) * weights[-1]
    return np.vstack([inputs, pull @ hidden])


def fit(searches: list[Search]) -> Floats:
    """A row for each feature, then the hidden units' biases, then their weights in the score."""
    examples = [Example(own) for own in searches if any(page.answers for page in own.pages)]
    sample = np.concatenate([example.rows for example in examples[::7]])
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-3
    for example in examples:
        example.rows = (example.rows - mean) / spread

    rng = np.random.default_rng(0)
    weights = rng.normal(0, 0.1, (len(mean) + 2, HIDDEN)).astype(np.float32)
    momentum, variance = np.zeros_like(weights), np.zeros_like(weights)
    count = len(examples) // SEARCHES_IN_A_BATCH
    order = [rng.permutation(len(examples)) for _ in range(EPOCHS)]
    batches = [batch for epoch in order for batch in np.array_split(epoch, count)]
    for step, batch in enumerate(batches, 1):
        slope = np.mean([gradient(weights, examples[number]) for number in batch], axis=0)
        momentum += 0.1 * (slope - momentum)
        variance += 0.01 * (slope**2 - variance)
        rate = LEARNING_RATE * (1 - step / len(batches)) * float(np.sqrt(1 - 0.99**step))
        weights -= rate * (momentum / (np.sqrt(variance) + 1e-9) + DECAY * weights)

    # The server gives the features as they are.
    weights[:-2] /= spread[:, None]
    weights[-2] -= mean @ weights[:-2]
    return weights
