"""Gradient descent for the two contrastive passes, in which each query must find its own text."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from encoder import Floats

Numbers = NDArray[np.int64]
BATCH = 256
SHARPNESS = 14
EPOCHS = 5
HEAD_RATE = 1e-3
PAGE_HEAD_RATE = 4e-3
# As a share of the spread of the table's numbers.
TABLE_RATE = 0.15
# Each query's rivals are drawn from this many runs that it is closest to at the start.
NEAREST = 40
RIVALS = 3


class Adam:
    """Moves `weights` in place, by steps that shrink to nothing."""

    def __init__(self, weights: Floats, rate: float) -> None:
        self.weights = weights
        self.rate = rate
        self.momentum = np.zeros_like(weights)
        self.variance = np.zeros_like(weights)
        self.steps = 0

    def step(self, gradient: Floats, left: float) -> None:
        self.steps += 1
        self.momentum += 0.1 * (gradient - self.momentum)
        self.variance += 0.01 * (gradient**2 - self.variance)
        rate = self.rate * left * float(np.sqrt(1 - 0.99**self.steps))
        self.weights -= rate * self.momentum / (np.sqrt(self.variance) + 1e-9)


def batches(count: int) -> Iterator[tuple[Numbers, float]]:
    """Each batch, with the share of the training that is left."""
    rng = np.random.default_rng(0)
    orders = [rng.permutation(count) for _ in range(EPOCHS)]
    every = [batch for order in orders for batch in np.array_split(order, count // BATCH)]
    for step, batch in enumerate(every):
        yield batch, 1 - step / len(every)


def with_bias(vectors: Floats) -> Floats:
    return np.hstack([vectors, np.ones((len(vectors), 1), np.float32)])


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


def through_unit(pull: Floats, vectors: Floats) -> Floats:
    """The gradient for some vectors, given that for their directions."""
    units = unit(vectors)
    across = pull - units * (pull * units).sum(axis=1, keepdims=True)
    return np.asarray(across / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))


def pulls(queries: Floats, texts: Floats, own: Numbers) -> Floats:
    """The gradient of the softmax loss for each cosine between a query and a text."""
    chances = np.exp(SHARPNESS * queries @ texts.T)
    chances /= chances.sum(axis=1, keepdims=True)
    chances[np.arange(len(own)), own] -= 1
    return np.asarray(chances)


def train_page_head(head: Floats, queries: Floats, own: Numbers, pages: Floats) -> None:
    """The pages' vectors are those of index files, so only the head moves."""
    inputs = with_bias(queries)
    optimiser = Adam(head, PAGE_HEAD_RATE)
    for batch, left in batches(len(inputs)):
        mapped = inputs[batch] @ head
        pull = pulls(unit(mapped), pages, own[batch]) @ pages
        optimiser.step(inputs[batch].T @ through_unit(pull, mapped), left)


def train_passages(
    head: Floats, table: Floats, queries: Floats, bags: Any, own_runs: list[list[int]]
) -> None:
    """Both the head and the table move. `bags` has a row of stems for each run."""
    inputs = with_bias(queries)
    runs = unit(bags @ table)
    nearest = []
    best_own = []
    for start in range(0, len(inputs), BATCH):
        cosines = unit(inputs[start : start + BATCH] @ head) @ runs.T
        for row, own in zip(cosines, own_runs[start : start + BATCH], strict=True):
            best_own.append(own[int(row[own].argmax())])
            row[own] = -1
            nearest.append(np.argpartition(-row, NEAREST)[:NEAREST].copy())

    rng = np.random.default_rng(0)
    head_optimiser = Adam(head, HEAD_RATE)
    table_optimiser = Adam(table, TABLE_RATE * float(table.std()))
    for batch, left in batches(len(inputs)):
        wanted = [rng.choice([best_own[at], rng.choice(own_runs[at])]) for at in batch]
        rivals = [rng.choice(nearest[at], RIVALS) for at in batch]
        numbers, places = np.unique(np.concatenate([wanted, *rivals]), return_inverse=True)
        rows = bags[numbers]
        mapped, sums = inputs[batch] @ head, rows @ table
        pull = pulls(unit(mapped), unit(sums), places[: len(batch)])
        head_optimiser.step(inputs[batch].T @ through_unit(pull @ unit(sums), mapped), left)
        table_optimiser.step(rows.T @ through_unit(pull.T @ unit(mapped), sums), left)


def train_topic_head(on_topic: Floats, off_topic: Floats) -> Floats:
    """Logistic regression in which both kinds count alike. The last weight is the bias."""
    inputs = with_bias(np.vstack([on_topic, off_topic]))
    labels = np.arange(len(inputs)) < len(on_topic)
    worth = np.where(labels, 1 / len(on_topic), 1 / len(off_topic))
    shrinkage = 2e-4 * np.eye(inputs.shape[1])
    head = np.zeros(inputs.shape[1])
    for _ in range(8):
        chances = 1 / (1 + np.exp(-inputs @ head))
        curvature = (inputs.T * (worth * chances * (1 - chances))) @ inputs + shrinkage
        head -= np.linalg.solve(
            curvature, inputs.T @ (worth * (chances - labels)) + shrinkage @ head
        )
    return head.astype(np.float32)
