"""Writes `fitted.safetensors`: the table of stems and the heads. `README.md` describes them."""

import argparse
import json
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file
from scipy import sparse

from documentation import Run, page_urls, read_pages, runs
from encoder import Encoder, Floats
from training import train_page_head, train_passages, train_topic_head, unit, with_bias

sys.path.append(str(Path(__file__).resolve().parents[2] / "index" / "data"))

from corpus import terms, without_stop_words, words

HERE = Path(__file__).parent
DIMENSIONS = 128
STEMS = 26_000
RUN_TOKENS = 176
QUERY_TOKENS = 40
# This must agree with `CONTEXT_WEIGHT` in the docs crate.
CONTEXT_WEIGHT = 1.5
RIDGE = 0.3
SOLVER_STEPS = 30
# Few questions are about these, so their runs are drawn this much less often.
SIDE_PARTS = ["/framework/", "/visual-basic/", "/ef6/", "/architecture/", "/release-notes/"]
SIDE_ODDS = 8
PAGE_QUERIES = 16_000
QUESTION_REPEATS = 2
# The questions are about none of these.
LEGACY = re.compile(
    r"/visual-basic/|/framework/(?!interop|debug-trace|network-prog|migration-guide)"
)

Encode = Callable[[list[str]], Floats]


def stems(text: str) -> Counter[str]:
    return Counter(stem for word in without_stop_words(words(text)) for stem in terms(word))


def bag(run: Run) -> Counter[str]:
    """A run's stems, weighted as the server weighs a passage's."""
    weights: Any = Counter()
    parts = [(run.title, CONTEXT_WEIGHT), (run.headings, CONTEXT_WEIGHT), (run.text, 1)]
    for text, weight in parts:
        for stem, count in stems(text).items():
            weights[stem] += weight * (1 + np.log(count) if count > 1 else 1)
    return Counter(weights)


def ridge(bags: Any, targets: Floats) -> Floats:
    """Solves ridge regression by conjugate gradients, for all the targets' columns at once."""
    transposed = bags.T.tocsr()
    scales = 1 / (np.asarray(bags.multiply(bags).sum(axis=0)).T + RIDGE)
    residual = transposed @ targets
    solution: Floats = np.zeros_like(residual)
    direction = scales * residual
    size = (residual * direction).sum(axis=0)
    for _ in range(SOLVER_STEPS):
        image = transposed @ (bags @ direction) + RIDGE * direction
        step = size / (direction * image).sum(axis=0)
        solution += step * direction
        residual -= step * image
        scaled = scales * residual
        new_size = (residual * scaled).sum(axis=0)
        direction = scaled + new_size / size * direction
        size = new_size
    return solution


def matrix_of(every_run: list[Run]) -> tuple[list[str], Floats, Any]:
    """The commonest stems, their idf as a share of the largest, and a row of them for each run."""
    bags = [bag(run) for run in every_run]
    counts = Counter(stem for own in bags for stem in own)
    names = sorted(stem for stem, count in counts.most_common(STEMS) if count > 1)
    places = {stem: place for place, stem in enumerate(names)}
    idf = np.log(len(bags) / np.array([counts[stem] for stem in names], np.float32))
    idf /= idf.max()
    cells = [
        (row, places[stem], weight)
        for row, own in enumerate(bags)
        for stem, weight in own.items()
        if stem in places
    ]
    rows, columns, weights = (np.array(part) for part in zip(*cells, strict=True))
    weighted = (weights * idf[columns]).astype(np.float32)
    weighted /= np.sqrt(np.bincount(rows, weighted**2))[rows].astype(np.float32)
    return names, idf, sparse.csr_matrix((weighted, (rows, columns)), (len(bags), len(names)))


def packed(idf: Floats, table: Floats) -> Any:
    """Rows as `Stem::decode` reads them."""
    scales = np.abs(table).max(axis=1, keepdims=True) / 127 + 1e-12
    floats = np.hstack([idf[:, None], scales]).astype("<f4")
    values = np.round(table / scales).astype(np.int8)
    return np.hstack([floats.view(np.uint8), values.view(np.uint8)])


def pseudo_query(run: Run, rng: random.Random) -> str:
    """A few of a run's words, as someone who half remembers them might type."""
    sentence = rng.choice(run.text.replace("\n", ". ").split(". ")).split()[:14]
    heading = run.headings.rpartition(" - ")[2]
    return " ".join([heading, *sentence]) if rng.random() < 0.7 else f"{run.title} {heading}"


def read_questions() -> list[tuple[str, str, str]]:
    """Each question, with the URL and the headings of the section that answers it."""
    questions = []
    url = headings = ""
    for line in (HERE / "questions.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            url = line[2:]
        elif line.startswith("##"):
            headings = line[3:]
        else:
            questions.append((line[1:], url, headings))
    return questions


def fit_passages(
    every_run: list[Run], chosen: list[Run], vectors: Floats, encode: Encode
) -> dict[str, Any]:
    """First imitates the model's vectors for the chosen runs, then learns from the questions."""
    chosen_ids = {id(run) for run in chosen}
    others = [run for run in every_run if id(run) not in chosen_ids and not is_legacy(run)]
    names, idf, bags = matrix_of(chosen + others)
    _, axes = np.linalg.eigh(np.cov(vectors.T))
    projection = axes[:, ::-1][:, :DIMENSIONS].astype(np.float32)
    table = ridge(bags[: len(chosen)], unit((vectors - vectors.mean(axis=0)) @ projection))

    sections = defaultdict(list)
    for number, run in enumerate(chosen + others):
        sections[run.url, run.headings].append(number)
    questions = [own for own in read_questions() if own[1:] in sections]
    queries = encode([text for text, _, _ in questions])
    head = np.vstack([projection, -queries.mean(axis=0) @ projection])
    train_passages(head, table, queries, bags, [sections[own[1:]] for own in questions])
    return layer("passage_head", head) | {
        "stems.names": np.frombuffer("\n".join(names).encode(), np.uint8),
        "stems.rows": packed(idf, table * idf[:, None]),
    }


def fit_pages(texts: Floats, urls: list[str], stored: Path, encode: Encode) -> dict[str, Any]:
    """First each page's own texts must find it, and then the questions must too."""
    pages = [json.loads(line) for line in stored.read_text(encoding="utf-8").splitlines()]
    places = {page["url"].lower(): place for place, page in enumerate(pages)}
    vectors = np.array([page["vector"] for page in pages], np.float32)
    questions = read_questions()
    asked = encode([text for text, _, _ in questions])
    every = np.vstack([texts, *[asked] * QUESTION_REPEATS])
    urls = urls + [url for _, url, _ in questions] * QUESTION_REPEATS
    own = np.array([places.get(url, -1) for url in urls])
    every, own = every[own >= 0], own[own >= 0]
    inputs = with_bias(every)
    gram = inputs.T @ inputs + np.eye(inputs.shape[1], dtype=np.float32)
    head = np.linalg.solve(gram, inputs.T @ (vectors[own] - vectors.mean(axis=0)))
    train_page_head(head, every, own, vectors)
    return layer("page_head", head)


def fit_topic(encode: Encode) -> dict[str, Any]:
    on_topic = encode([text for text, _, _ in read_questions()])
    off_topic = encode((HERE / "off-topic.txt").read_text(encoding="utf-8").splitlines())
    return layer("topic_head", train_topic_head(on_topic, off_topic)[:, None])


def layer(name: str, head: Floats) -> dict[str, Any]:
    return {f"{name}.weight": head[:-1].T.copy(), f"{name}.bias": head[-1].copy()}


def is_legacy(run: Run) -> bool:
    return bool(LEGACY.search(run.url))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ["host", "data-dir", "corpus", "docsets", "model", "vectors"]:
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=32_000, help="how many the model reads")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()

    urls = list(page_urls(arguments.corpus, arguments.docsets))
    pages = read_pages(arguments.host, arguments.data_dir, urls)
    every_run = [run for url, markdown in pages for run in runs(url, markdown)]
    rng = random.Random(0)

    def turn(run: Run) -> float:
        return rng.random() * (SIDE_ODDS if any(part in run.url for part in SIDE_PARTS) else 1)

    chosen = sorted(every_run, key=turn)[: arguments.runs]
    asked = rng.sample(chosen, min(PAGE_QUERIES, len(chosen)))
    encoder = Encoder(arguments.model, arguments.threads)
    texts = [f"{run.title} - {run.headings}\n{run.text}" for run in chosen]
    vectors = encoder.encode(texts, RUN_TOKENS)

    def encode(queries: list[str]) -> Floats:
        return encoder.encode(queries, QUERY_TOKENS)

    queries = encode([pseudo_query(run, rng) for run in asked])
    tensors = fit_passages(every_run, chosen, vectors, encode) | fit_topic(encode)
    tensors |= fit_pages(queries, [run.url for run in asked], arguments.vectors, encode)
    save_file(tensors, HERE / "fitted.safetensors")


if __name__ == "__main__":
    main()
