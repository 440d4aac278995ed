"""What generators and encoders share: sessions, tokens and batches."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer

from unbarb.errors import InputError, ModelError
from unbarb.runtime.cache import prepared
from unbarb.runtime.cores import usable_cores
from unbarb.runtime.forks import threaded_sessions
from unbarb.runtime.metadata import Metadata, read_json

# A text's result must not depend on its batch. Padding adds exact zeros to the sums over positions,
# which changes no bit as long as the sums run over whole vectors of four.
PAD_TO = 4

# For a program that imported ONNX Runtime before unbarb could set its switch.
onnxruntime.disable_telemetry_events()


@dataclass(frozen=True)
class Hardware:
    """Where and how models run. By default, int8 on every core that the process may use."""

    device: str = "cpu"
    threads: int | None = None
    precision: str | None = None

    def __post_init__(self) -> None:
        if self.device not in ("cpu", "cuda"):
            raise InputError(f"The device must be 'cpu' or 'cuda', not '{self.device}'.")
        if self.precision not in (None, "int8", "fp32"):
            raise InputError(f"The precision must be 'int8' or 'fp32', not '{self.precision}'.")
        if self.threads is not None and self.threads < 1:
            raise InputError("The number of threads must be 1 or more.")
        if self.device == "cuda" and self.precision == "int8":
            raise InputError("int8 runs on the CPU only.")
        if self.device == "cuda" and _CUDA not in onnxruntime.get_available_providers():
            raise ModelError(
                "The device 'cuda' needs ONNX Runtime's GPU build: "
                "pip uninstall -y onnxruntime && pip install 'onnxruntime-gpu[cuda,cudnn]'"
            )

    @property
    def int8(self) -> bool:
        return self.device == "cpu" and self.precision != "fp32"

    @property
    def workers(self) -> int:
        """How many batches run at once."""
        return self.threads or usable_cores() if self.device == "cpu" else 1

    def session(
        self,
        path: Path,
        shared: Mapping[str, onnxruntime.OrtValue],
        threads: int = 1,
        *,
        small: bool = False,
    ) -> onnxruntime.InferenceSession:
        """`shared` stands in for the graph's own tensors of those names, and must outlive it."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        for name, value in shared.items():
            options.add_initializer(name, value)
        options.log_severity_level = 3
        # These keep a plan for every shape that they have seen, and each session's largest need.
        # A `small` model's need is little, and allocating takes much of its time.
        options.enable_mem_pattern, options.enable_cpu_mem_arena = False, small
        # Each session has its own threads, which would otherwise spin while the next one works.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if self.device == "cpu":
            session = onnxruntime.InferenceSession(
                path, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER
            )
            if threads > 1:
                threaded_sessions.add(session)
            return session
        onnxruntime.preload_dlls()
        session = onnxruntime.InferenceSession(path, options, [_CUDA, "CPUExecutionProvider"])
        if _CUDA not in session.get_providers():
            raise ModelError("ONNX Runtime could not start CUDA. Check the GPU and its driver.")
        return session


_CUDA = "CUDAExecutionProvider"
_SLOWER = ["BiasGeluFusion"]  # Than the two operations apart.


@dataclass(frozen=True)
class Batch:
    indices: list[int]
    tokens: np.ndarray
    real: np.ndarray


class Engine:
    """A converted model with its tokenizer. Threads may share one."""

    def __init__(
        self, model: str | os.PathLike[str], hardware: Hardware, folder: Path | None = None
    ) -> None:
        """`folder` is what `prepared` gave, from a caller that has it: checking it is slow."""
        self.folder = folder or prepared(model, int8=hardware.int8)
        self.metadata = Metadata.read(self.folder)
        self.settings = read_json(self.folder / "settings.json")
        self.max_tokens: int = self.settings["max_tokens"]
        self.tokenizer = _tokenizer((self.folder / "tokenizer.json").read_bytes())
        self.workers = hardware.workers
        self._tables = {n: self._mapped(*place) for n, place in self.settings["tables"].items()}
        self.encoder = hardware.session(
            self.folder / "encoder.onnx", self._tables, small="start" not in self.settings
        )

    def _mapped(self, file: str, offset: int, shape: list[int]) -> onnxruntime.OrtValue:
        """An embedding table, which each session would otherwise map for itself."""
        table = np.memmap(self.folder / file, np.float16, "r", offset, tuple(shape))
        return onnxruntime.OrtValue.ortvalue_from_numpy(table)

    def tokenise(self, text: str, *, special: bool = True) -> list[int]:
        return list(self.encoding(text, special=special).ids)

    def encoding(self, text: str, *, special: bool = True) -> Encoding:
        valid = text.encode(errors="replace").decode()  # Lone surrogates become "?".
        return self.tokenizer.encode(valid, add_special_tokens=special)

    def require_fit(self, rows: Sequence[list[int]]) -> None:
        if (longest := max(map(len, rows), default=0)) > self.max_tokens:
            raise InputError(
                f"A text has {longest} tokens, and this model takes {self.max_tokens}. "
                "`rewrite` takes long texts sentence by sentence."
            )

    def batches(
        self, rows: Sequence[list[int]], budget: int, pad_to: int = PAD_TO
    ) -> Iterator[Batch]:
        """Group rows of one padded length, about `budget` tokens at a time."""
        self.require_fit(rows)
        groups: dict[int, list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            groups[min(len(row) + -len(row) % pad_to, self.max_tokens)].append(index)
        for length, group in groups.items():
            count = min(len(group), -(-len(group) * length // budget))
            for part in np.array_split(group, count):
                real = np.arange(length) < np.array([[len(rows[index])] for index in part])
                tokens = np.zeros(real.shape, np.int64)
                tokens[real] = np.concatenate([rows[index] for index in part])
                yield Batch(part.tolist(), tokens, real)


@lru_cache(maxsize=2)
def _tokenizer(saved: bytes) -> Tokenizer:
    """The shipped encoders share theirs."""
    tokenizer = Tokenizer.from_buffer(saved)
    tokenizer.encode_special_tokens = True  # "</s>" in a user's text is text.
    return tokenizer
