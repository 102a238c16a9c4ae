"""The sentence model on ONNX Runtime, with 8-bit weights, for reading many texts quickly."""

import json
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnxruntime.quantization import quantize_dynamic
from tokenizers import Tokenizer

Floats = NDArray[np.float32]
WIDTH = 384
HEADS = 12
LAYERS = 6
FIRST_POSITION = 2
TOKENS_IN_A_BATCH = 1024


def read_weights(path: Path) -> dict[str, Floats]:
    """Reads 16-bit brain floats, which numpy lacks: each is the upper half of a 32-bit float."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    weights = {}
    for name, entry in json.loads(data[8:start]).items():
        if name != "__metadata__":
            first, end = entry["data_offsets"]
            halves = np.frombuffer(data[start + first : start + end], np.uint16)
            weights[name] = (
                (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
            )
    return weights


class Graph:
    """Builds the encoder's layers, one operator at a time."""

    def __init__(self, weights: dict[str, Floats]) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(onnx.numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(operator, inputs, [name], **attributes))
        return name

    def linear(self, states: str, name: str) -> str:
        product = self.apply("MatMul", states, self.constant(self.weights[f"{name}.weight"].T))
        return self.apply("Add", product, self.constant(self.weights[f"{name}.bias"]))

    def norm(self, states: str, name: str) -> str:
        scale, bias = (self.constant(self.weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self.apply("LayerNormalization", states, scale, bias, epsilon=1e-12)

    def heads(self, states: str, name: str, order: list[int]) -> str:
        shape = self.constant(np.array([0, 0, HEADS, WIDTH // HEADS]))
        split = self.apply("Reshape", self.linear(states, name), shape)
        return self.apply("Transpose", split, perm=order)

    def layer(self, states: str, name: str) -> str:
        queries = self.heads(states, f"{name}.attention.self.query", [0, 2, 1, 3])
        keys = self.heads(states, f"{name}.attention.self.key", [0, 2, 3, 1])
        values = self.heads(states, f"{name}.attention.self.value", [0, 2, 1, 3])
        scale = self.constant(np.array([(WIDTH // HEADS) ** -0.5], np.float32))
        scores = self.apply("Mul", self.apply("MatMul", queries, keys), scale)
        mixed = self.apply("MatMul", self.apply("Softmax", scores), values)
        mixed = self.apply("Transpose", mixed, perm=[0, 2, 1, 3])
        mixed = self.apply("Reshape", mixed, self.constant(np.array([0, 0, WIDTH])))
        states = self.apply("Add", self.linear(mixed, f"{name}.attention.output.dense"), states)
        states = self.norm(states, f"{name}.attention.output.LayerNorm")
        expanded = self.apply("Gelu", self.linear(states, f"{name}.intermediate.dense"))
        states = self.apply("Add", self.linear(expanded, f"{name}.output.dense"), states)
        return self.norm(states, f"{name}.output.LayerNorm")

    def model(self) -> Any:
        states = self.norm("input", "embeddings.LayerNorm")
        for number in range(LAYERS):
            states = self.layer(states, f"encoder.layer.{number}")
        shape = ["texts", "tokens", WIDTH]
        ends = [
            [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
            for name in ("input", states)
        ]
        graph = onnx.helper.make_graph(self.nodes, "encoder", ends[0], ends[1], self.constants)
        operators = [onnx.helper.make_opsetid("", 20)]
        return onnx.helper.make_model(graph, opset_imports=operators, ir_version=9)


class Encoder:
    def __init__(self, folder: Path, threads: int) -> None:
        self.weights = read_weights(folder / "model.safetensors")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        with tempfile.TemporaryDirectory() as work:
            path = Path(work) / "encoder.onnx"
            model = Graph(self.weights).model()
            quantize_dynamic(model, path, per_channel=True, reduce_range=True)
            # That fusion is slower than the operators that it replaces.
            unfused = ["SkipLayerNormFusion"]
            self.session = onnxruntime.InferenceSession(path, options, disabled_optimizers=unfused)

    def encode(self, texts: list[str], max_tokens: int) -> Floats:
        """A unit vector for each text. Texts of one length share a batch, so none is padded."""
        self.tokenizer.enable_truncation(max_tokens)
        tokens = [self.tokenizer.encode(text).ids for text in texts]
        by_length: defaultdict[int, list[int]] = defaultdict(list)
        for number, ids in enumerate(tokens):
            by_length[len(ids)].append(number)
        rows = self.weights["embeddings.word_embeddings.weight"]
        positions = self.weights["embeddings.position_embeddings.weight"][FIRST_POSITION:]
        positions = positions + self.weights["embeddings.token_type_embeddings.weight"][0]
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        for length, numbers in by_length.items():
            size = max(1, TOKENS_IN_A_BATCH // length)
            for start in range(0, len(numbers), size):
                batch = numbers[start : start + size]
                states = rows[np.array([tokens[number] for number in batch])] + positions[:length]
                vectors[batch] = self.session.run(None, {"input": states})[0][:, 0]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
