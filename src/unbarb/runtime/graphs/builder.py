"""The layers that Transformer graphs are made of, in float or int8."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from unbarb.errors import ModelError
from unbarb.runtime.graphs.weights import Weights

WEIGHTS_FILE = "weights.bin"
# Sums of two products of wider weights overflow 16 bits on x86 processors without VNNI.
_WEIGHT_RANGE = 63
_ROTATION_BLOCK = 32
_ALIGNMENT = 4096
_STEP, _TINY = np.float32(1 / 127), np.float32(1e-12)
_MASKED = np.float32(-1e30)


class Store:
    """The one file that holds every graph's large tensors, each once."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._tensors: dict[str, TensorProto] = {}
        self.tables: dict[str, tuple[str, int, tuple[int, ...]]] = {}  # Of int8 graphs' embeddings

    def add(self, name: str, array: np.ndarray) -> TensorProto:
        if array.nbytes < _ALIGNMENT:
            return numpy_helper.from_array(array, name)
        if name not in self._tensors:
            self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
            tensor = TensorProto(
                name=name,
                data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
                dims=array.shape,
                data_location=TensorProto.EXTERNAL,
            )
            place = {"location": WEIGHTS_FILE, "offset": self._file.tell(), "length": array.nbytes}
            for key, value in place.items():
                tensor.external_data.add(key=key, value=str(value))
            if array.dtype == np.float16:
                self.tables[name] = WEIGHTS_FILE, self._file.tell(), array.shape
            self._file.write(np.ascontiguousarray(array).data)
            self._tensors[name] = tensor
        return self._tensors[name]


class Graph:
    """Values are names. Hidden states are [batch, time, width], heads [batch, head, time, size]."""

    def __init__(self, weights: Weights, store: Store, *, int8: bool) -> None:
        self.weights, self._store, self._int8 = weights, store, int8
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []
        self._constants: dict[str, TensorProto] = {}

    def save(self, path: Path) -> None:
        graph = helper.make_graph(
            self._nodes, path.stem, self._inputs, self._outputs, list(self._constants.values())
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        path.write_bytes(model.SerializeToString())

    def input(self, name: str, dtype: type, shape: Sequence[int | str]) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str) -> str:
        """Rename a value that nothing uses yet. An Identity node would copy it."""
        outputs = next(node.output for node in reversed(self._nodes) if value in node.output)
        outputs[list(outputs).index(value)] = name
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        return name

    def constant(self, value: Any, name: str | None = None) -> str:
        name = name or f"constant{len(self._constants)}"
        self._constants[name] = self._store.add(name, np.asarray(value))
        return name

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node. An input that is not a name becomes a constant."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def embed(self, ids: str, name: str) -> str:
        table = self.weights[name]
        if not self._int8:
            return self.op("Gather", self.constant(table, name), ids)
        rows = self.op("Gather", self.constant(table.astype(np.float16), name), ids)
        return self.op("Cast", rows, to=TensorProto.FLOAT)

    def linear(self, x: str, layer: str) -> str:
        return self._side_by_side(x, {layer: 1})

    def project(self, x: str, layers: Mapping[str, float], heads: int) -> list[str]:
        """Layers of one size, each times its scale and cut into heads, in a single product."""
        parts = self.op("Reshape", self._side_by_side(x, layers), [0, 0, len(layers) * heads, -1])
        whole = self.op("Transpose", parts, perm=[0, 2, 1, 3])
        if len(layers) == 1:
            return [whole]
        names = [f"{whole}.{index}" for index in range(len(layers))]
        self._nodes.append(
            helper.make_node("Split", [whole], names, axis=1, num_outputs=len(names))
        )
        return names

    def _side_by_side(self, x: str, layers: Mapping[str, float]) -> str:
        def stacked(part: str) -> np.ndarray:
            scaled = [self.weights[f"{name}.{part}"] * np.float32(s) for name, s in layers.items()]
            return np.concatenate(scaled)

        first = next(iter(layers))
        y = self.product(x, stacked("weight"), first)
        return self.op("Add", y, stacked("bias")) if f"{first}.bias" in self.weights else y

    def product(self, x: str, weight: np.ndarray, name: str) -> str:
        """`x` times a weight of [outputs, inputs]."""
        if self._int8:
            return self._int8_product(x, weight, name)
        return self.op("MatMul", x, self.constant(weight.T, f"{name}.float"))

    def negated_product(self, left: str, right: str, *, transposed: bool = False) -> str:
        """Minus the product of two values, with the same bits however many rows `left` has.

        Without the sign, ONNX Runtime has another kernel for one row, which rounds differently.
        """
        settings = {"alpha": -1.0, "transB": int(transposed), "domain": "com.microsoft"}
        return self.op("FusedMatMul", left, right, **settings)

    def _int8_product(self, x: str, weight: np.ndarray, layer: str) -> str:
        rotation = _rotation(weight.shape[1])
        weight = (weight.reshape(-1, len(rotation)) @ rotation).reshape(weight.shape)
        steps = np.maximum(np.abs(weight).max(axis=1), _TINY) / _WEIGHT_RANGE
        integers = np.rint(weight / steps[:, None]).astype(np.int8)
        rows, largest = self._quantise_rows(x, rotation)
        y = self.op(
            "MatMulIntegerToFloat",
            rows,
            self.constant(integers.T, f"{layer}.int8"),
            _STEP,
            self.constant(steps, f"{layer}.steps"),
            np.uint8(128),
            domain="com.microsoft",
        )
        return self.op("Mul", y, largest)

    def _quantise_rows(self, x: str, rotation: np.ndarray) -> tuple[str, str]:
        """Scale each token by its own maximum. A shared scale would tie a text to its batch."""
        blocks = self.op("Reshape", x, [0, 0, -1, len(rotation)])
        turned = self.op("MatMul", blocks, self.constant(rotation, f"rotation{len(rotation)}"))
        even = self.op("Reshape", turned, [0, 0, -1])
        largest = self.op("Max", self.op("ReduceMax", self.op("Abs", even), [-1]), _TINY)
        rows = self.op("QuantizeLinear", self.op("Div", even, largest), _STEP, np.uint8(128))
        return rows, largest

    def layer_norm(self, x: str, layer: str, epsilon: float) -> str:
        gain, bias = self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]
        return self.op("LayerNormalization", x, gain, bias, epsilon=epsilon)

    def rms_norm(self, x: str, layer: str, epsilon: float) -> str:
        power = self.op("ReduceMean", self.op("Mul", x, x), [-1])
        root = self.op("Sqrt", self.op("Add", power, np.float32(epsilon)))
        return self.op("Mul", self.op("Div", x, root), self.weights[f"{layer}.weight"])

    def activation(self, x: str, name: str) -> str:
        if name == "relu":
            return self.op("Relu", x)
        if name in ("gelu", "gelu_new"):
            return self.op("Gelu", x, approximate="none" if name == "gelu" else "tanh")
        raise ModelError(f"The activation function '{name}' is not supported.")

    def attend(self, query: str, keys: str, values: str, bias: str) -> str:
        scores = self.op("Sub", bias, self.negated_product(query, keys, transposed=True))
        mixed = self.op("Neg", self.negated_product(self.op("Softmax", scores), values))
        return self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])

    def bias_from(self, allowed: str) -> str:
        """An attention bias that hides the keys where `allowed` is false."""
        return self.op("Where", allowed, np.float32(0), _MASKED)

    def padded_input(self) -> tuple[str, str, str]:
        """Declare an encoder's inputs. Returns the tokens, their positions and the padding bias."""
        tokens = self.input("tokens", np.int64, ["batch", "source"])
        length = self.op("Gather", self.op("Shape", tokens), 1)
        return tokens, self.op("Range", 0, length, 1), self.padding_bias()

    def padding_bias(self) -> str:
        real = self.input("real", np.bool_, ["cross rows", "source"])
        return self.bias_from(self.op("Unsqueeze", real, [1, 2]))


def _rotation(width: int) -> np.ndarray:
    """A Hadamard matrix that turns blocks of both a layer's weights and its input.

    Their product is unchanged, but the few large values that would set the quantisation step are
    spread over their block. There are always two blocks or more, since a float product of a
    single row is rounded differently.
    """
    matrix = np.ones((1, 1))
    while len(matrix) < _ROTATION_BLOCK and width % (4 * len(matrix)) == 0:
        matrix = np.kron(matrix, [[1, 1], [1, -1]]) / np.sqrt(2)
    return matrix.astype(np.float32)
