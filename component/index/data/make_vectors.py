"""Makes the table of word vectors: one vector a stem, such that the sum over a text's stems
points where all-MiniLM-L6-v2 puts that text. It sees the corpus and the model, and no query.
"""

import argparse
import random
import re
import struct
from collections import Counter, defaultdict
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from scipy import sparse
from tokenizers import Tokenizer

from corpus import STOP_WORDS, WORD, Page, read_pages, stem, terms

Floats: TypeAlias = NDArray[np.float32]
# A stem's row in the table while it is being fitted.
Rows: TypeAlias = dict[str, int]

# As in ../src/vectors.rs.
DIMENSIONS = 96
# The step between sixteen levels that loses least of normally distributed numbers.
FOUR_BIT_STEP = 0.335

ROWS = 18_000
ROWS_FROM_CORPUS = 10_500
# Of each of `Page.fields` in a page's vector.
FIELD_WEIGHTS = (2, 1, 1, 1, 1, 1, 3)

MODEL = "Xenova/all-MiniLM-L6-v2"
MODEL_DIMENSIONS = 384
MODEL_BATCH = 32
MAX_TOKENS = 48

FITTED_DIMENSIONS = 256
RIDGE = 0.3
PRIOR_LENGTH = 0.8
RIDGE_ROUNDS = 3
SOLVER_STEPS = 7

PAIR_BATCH = 1024
SHARPNESS = 14
LEARNING_RATE = 0.003

# These areas are large and seldom asked about, so they are only sampled.
LEGACY = re.compile("/framework/|visual-basic")
LEGACY_SHARE = 0.15
NOT_PROSE = re.compile(r"^#|[{};=|<]|\w\.\w+\.")


def lengths(vectors: Floats) -> Floats:
    column: Floats = np.linalg.norm(vectors, axis=1, keepdims=True)
    return column


def unit(vectors: Floats) -> Floats:
    return vectors / (lengths(vectors) + np.float32(1e-9))


class Teacher:
    """The sentence model, on one thread."""

    def __init__(self) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        weights = hf_hub_download(MODEL, "onnx/model_quantized.onnx")
        self.model = onnxruntime.InferenceSession(weights, options)

    def vocabulary(self) -> list[str]:
        """The model's tokens by id, which puts common words first."""
        ids: dict[str, int] = self.tokenizer.get_vocab()
        return sorted(ids, key=ids.__getitem__)

    def embed(self, texts: list[str]) -> Floats:
        tokens = [self.tokenizer.encode(text).ids for text in texts]
        # Texts of one length need no padding.
        by_length: defaultdict[int, list[int]] = defaultdict(list)
        for index, ids in enumerate(tokens):
            by_length[len(ids)].append(index)
        vectors = np.zeros((len(texts), MODEL_DIMENSIONS), np.float32)
        for group in by_length.values():
            for start in range(0, len(group), MODEL_BATCH):
                batch = group[start : start + MODEL_BATCH]
                inputs = np.array([tokens[index] for index in batch], np.int64)
                feed = {
                    "input_ids": inputs,
                    "attention_mask": np.ones_like(inputs),
                    "token_type_ids": np.zeros_like(inputs),
                }
                vectors[batch] = unit(self.model.run(None, feed)[0].mean(1))
        return vectors


def choose_words(pages: list[Page], vocabulary: list[str]) -> dict[str, str]:
    """The corpus's commonest stems, then the model's, each with its commonest spelling."""
    counts: Counter[str] = Counter()
    for page in pages:
        counts.update({word.lower() for field in page.fields() for word in field})
    commonest = sorted(counts, key=lambda word: (-counts[word], word))
    spellings: dict[str, str] = {}
    for candidates, shape, limit in (
        (commonest, r"[a-z.#+]{2,22}[0-9]{0,2}", ROWS_FROM_CORPUS),
        (vocabulary, r"[a-z]{3,24}", ROWS),
    ):
        for word in candidates:
            if len(spellings) < limit and word not in STOP_WORDS and re.fullmatch(shape, word):
                spellings.setdefault(stem(word), word)
    return spellings


def sample_sentences(page: Page, count: int, rng: random.Random) -> list[str]:
    found = [
        sentence
        for line in page.lines
        for sentence in re.split(r"(?<=[.?!:])\s+", re.sub("[`*]", "", line))
        if 5 <= len(sentence.split()) <= 22 and not NOT_PROSE.search(sentence)
    ]
    return rng.sample(found, min(count, len(found)))


def count_terms(texts: list[list[str]], rows: Rows) -> sparse.csr_matrix:
    """How often each list of words has each of the table's stems."""
    found = [[rows[t] for word in text for t in terms(word) if t in rows] for text in texts]
    columns = [row for text in found for row in text]
    starts = np.cumsum([0, *map(len, found)])
    ones = np.ones(len(columns), np.float32)
    counts = sparse.csr_matrix((ones, columns, starts), shape=(len(texts), len(rows)))
    counts.sum_duplicates()
    return counts


def bags(texts: list[str], rows: Rows) -> sparse.csr_matrix:
    """Whether each text has each of the table's stems."""
    return count_terms([WORD.findall(text) for text in texts], rows).minimum(1)


def solve_ridge(inputs: sparse.csr_matrix, targets: Floats, prior: Floats, table: Floats) -> None:
    """Moves `table` toward the least |inputs @ table - targets|^2 + RIDGE |table - prior|^2.

    Conjugate gradients with a diagonal preconditioner, on all dimensions at once.
    """
    transposed = inputs.T.tocsr()
    diagonal = np.asarray(inputs.multiply(inputs).sum(0)).T + RIDGE
    residual = transposed @ (targets - inputs @ table) + RIDGE * (prior - table)
    direction = residual / diagonal
    error = (residual * direction).sum(0)
    for _ in range(SOLVER_STEPS):
        change = transposed @ (inputs @ direction) + RIDGE * direction
        step = error / (direction * change).sum(0)
        table += step * direction
        residual -= step * change
        previous, error = error, (residual * residual / diagonal).sum(0)
        direction = residual / diagonal + error / previous * direction


def distil(
    pages: list[Page], spellings: list[str], rows: Rows, teacher: Teacher, rng: random.Random
) -> Floats:
    """Regresses the model's vectors on bags of stems, pulled toward each word's own vector."""
    distinct = {page.title for page in pages}
    for page in pages:
        if LEGACY.search(page.url):
            distinct.update(sample_sentences(page, 1, rng))
        else:
            distinct.update(page.headings, sample_sentences(page, 30, rng))
    texts = sorted(distinct)

    # Principal axes, largest first, so that the table can be cut to its first columns.
    targets = teacher.embed(texts)
    targets -= targets.mean(0)
    axes = np.linalg.eigh(targets.T @ targets)[1][:, ::-1][:, :FITTED_DIMENSIONS].copy()
    targets = unit(targets @ axes)
    alone = teacher.embed(spellings)
    prior = np.float32(PRIOR_LENGTH) * unit((alone - alone.mean(0)) @ axes)

    inputs, table = bags(texts, rows), prior.copy()
    scale = np.maximum(1, inputs.getnnz(1)).astype(np.float32) ** -0.5
    for _ in range(RIDGE_ROUNDS):
        solve_ridge(sparse.diags(scale) @ inputs, targets, prior, table)
        # Rescaling each text between rounds makes the loss a cosine.
        scale = np.minimum(2, 0.85 / (lengths(inputs @ table)[:, 0] + 1e-6))
    return table[:, :DIMENSIONS].copy()


def training_pairs(pages: list[Page], rng: random.Random) -> list[tuple[str, int]]:
    """Short texts, each with the index of the page that it should find."""
    pairs: list[tuple[str, int]] = []
    for index, page in enumerate(pages):
        if LEGACY.search(page.url) and rng.random() >= LEGACY_SHARE:
            continue
        texts = [
            page.title,
            page.description,
            *sorted(set(page.link_texts))[:4],
            *[heading for heading in page.headings if len(heading.split()) > 2][:8],
            *sample_sentences(page, 25, rng),
        ]
        pairs += [(text, index) for text in texts if text]
    rng.shuffle(pairs)
    return pairs


def page_weights(pages: list[Page], rows: Rows, table: Floats) -> sparse.csr_matrix:
    """The weight of each stem in each page's vector."""
    by_page = [count_terms(page.fields(), rows).minimum(255).log1p() for page in pages]
    fields = sparse.vstack(by_page, format="csr")
    total = sparse.csr_matrix((len(pages), len(rows)), dtype=np.float32)
    for index, weight in enumerate(FIELD_WEIGHTS):
        field = fields[index :: len(FIELD_WEIGHTS)]
        total += sparse.diags(weight / (lengths(field @ table)[:, 0] + 1e-9)) @ field
    return total


def contrastive_gradient(
    texts: sparse.csr_matrix, pages: sparse.csr_matrix, right: NDArray[np.intp], table: Floats
) -> Floats:
    """The gradient of the cross-entropy of each text choosing its `right` page by cosine."""
    asked, offered = texts @ table, pages @ table
    asked_lengths, offered_lengths = lengths(asked) + 1e-6, lengths(offered) + 1e-6
    asked /= asked_lengths
    offered /= offered_lengths
    error = np.exp(SHARPNESS * asked @ offered.T)
    error /= error.sum(1, keepdims=True)
    error[np.arange(len(right)), right] -= 1

    gradient = np.zeros_like(table)
    for inputs, vectors, length, pull in (
        (texts, asked, asked_lengths, error @ offered),
        (pages, offered, offered_lengths, error.T @ asked),
    ):
        # Only the part of the pull across a vector changes its direction.
        across = pull - vectors * (pull * vectors).sum(1, keepdims=True)
        gradient += inputs.T @ (across / length)
    return gradient


def refine(pages: list[Page], rows: Rows, table: Floats, rng: random.Random) -> None:
    """One pass of Adam, with one variance a row, so that a page's own texts find it."""
    pairs = training_pairs(pages, rng)
    texts = bags([text for text, _ in pairs], rows)
    answers = np.array([page for _, page in pairs])
    weights = page_weights(pages, rows, table)
    momentum, variance = np.zeros_like(table), np.zeros_like(table[:, :1])
    for step, start in enumerate(range(0, len(pairs) - PAIR_BATCH, PAIR_BATCH), 1):
        batch = slice(start, start + PAIR_BATCH)
        offered, right = np.unique(answers[batch], return_inverse=True)
        gradient = contrastive_gradient(texts[batch], weights[offered], right, table)
        momentum[:] = 0.9 * momentum + 0.1 * gradient
        variance[:] = 0.99 * variance + 0.01 * (gradient * gradient).mean(1, keepdims=True)
        table -= LEARNING_RATE * momentum / (np.sqrt(variance / (1 - 0.99**step)) + 1e-3)


def key(term: str) -> int:
    """The 64-bit FNV-1a hash."""
    value = 0xCBF29CE484222325
    for byte in term.encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


def encode(rows: Rows, table: Floats) -> bytes:
    """Rows in the order of their keys, as `../src/vectors.rs` reads them."""
    encoded = []
    for term in sorted(rows, key=key):
        vector = table[rows[term]]
        scale = FOUR_BIT_STEP * np.sqrt((vector**2).mean())
        low, high = np.split(np.clip(np.round(vector / scale + 7.5), 0, 15).astype(np.uint8), 2)
        encoded.append(struct.pack("<Qf", key(term), scale) + (low | high << 4).tobytes())
    return b"".join(encoded)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--corpus", type=Path, required=True, metavar="DIR", help="holds one checkout a set"
    )
    parser.add_argument(
        "--docsets",
        type=Path,
        required=True,
        metavar="FILE",
        help="a JSON list of sets, each with name, content_root, base_url and dotnet",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    args = parser.parse_args()
    if not args.output.parent.is_dir():
        parser.error(f"{args.output.parent} is not a directory")
    try:
        pages = read_pages(args.corpus, args.docsets)
    except KeyError as error:
        parser.error(f"a set in {args.docsets} lacks {error}")
    except (OSError, ValueError) as error:
        parser.error(str(error))

    teacher, rng = Teacher(), random.Random(0)
    spellings = choose_words(pages, teacher.vocabulary())
    rows = {term: row for row, term in enumerate(spellings)}
    table = distil(pages, list(spellings.values()), rows, teacher, rng)
    refine(pages, rows, table, rng)
    args.output.write_bytes(encode(rows, table))
    print(f"{args.output}: {len(rows)} stems from {len(pages)} pages")


if __name__ == "__main__":
    main()
