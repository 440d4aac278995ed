"""Keep converted models on disk: built once, atomically, and again if damaged."""

import json
import logging
import os
import shutil
import zlib
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from unbarb.errors import ModelError
from unbarb.paths import cache_dir
from unbarb.runtime import hub

logger = logging.getLogger(__name__)

# Raise this whenever convert() would write something else for the same checkpoint.
_GRAPH_VERSION = 7
_SMALL_BYTES = 30_000_000
_CHECKSUMS = "checksums.json"


def prepared(model: str | os.PathLike[str], *, int8: bool) -> Path:
    """The folder of the converted model. Once it exists, nothing else is needed."""
    target = _place(model, int8)
    try:
        return _ensured(model, target, int8)
    except OSError as error:
        if _is_small(Path(model)):
            return _ensured(model, Path(_scratch().name, target.name), int8)
        raise ModelError(
            f"Cannot prepare the model in {target.parent}: {error}. "
            "Set UNBARB_CACHE to a folder that you can write to and that has 1 GB free."
        ) from error


def prefetch(model: str | os.PathLike[str], *, int8: bool) -> None:
    """Convert a model that may be needed later, without the cost of checking a cached one."""
    if not os.path.exists(_place(model, int8)):  # noqa: PTH110  (Path.exists may raise)
        prepared(model, int8=int8)


def forget(model: str | os.PathLike[str], *, int8: bool) -> None:
    """Free the disk space of a model that will not be run again."""
    shutil.rmtree(_place(model, int8), ignore_errors=True)


def _ensured(model: str | os.PathLike[str], target: Path, int8: bool) -> Path:
    if not _is_intact(target):
        from filelock import FileLock  # Slow to import.

        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not _is_intact(target):  # Another process may have built it while we waited.
                _build(model, target, int8)
    return target


def _is_small(folder: Path) -> bool:
    weights = folder / "model.safetensors"
    return weights.is_file() and weights.stat().st_size < _SMALL_BYTES


@cache
def _scratch() -> TemporaryDirectory[str]:
    """Small models, such as those in the package, convert quickly enough to do without a cache."""
    return TemporaryDirectory(prefix="unbarb-", ignore_cleanup_errors=True)


def _place(model: str | os.PathLike[str], int8: bool) -> Path:
    precision = "int8" if int8 else "fp32"
    return cache_dir("models") / f"{hub.identity(model)}-v{_GRAPH_VERSION}-{precision}"


def _build(model: str | os.PathLike[str], target: Path, int8: bool) -> None:
    from unbarb.runtime.convert import convert  # Slow to import, and seldom needed.

    if target.exists():
        logger.warning("The cached model in %s is damaged. Preparing it again.", target)
        shutil.rmtree(target)
    partial = target.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        convert(model, partial, int8=int8)
        (partial / _CHECKSUMS).write_text(json.dumps(_checksums(partial)))
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _is_intact(folder: Path) -> bool:
    try:
        stored = json.loads((folder / _CHECKSUMS).read_bytes())
        return bool(stored) and stored == _checksums(folder)
    except (OSError, ValueError):
        return False


def _checksums(folder: Path) -> dict[str, int]:
    checksums = {}
    for path in folder.iterdir():
        if path.suffix in (".bin", ".onnx", ".json") and path.name != _CHECKSUMS:
            value = 0
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    value = zlib.crc32(block, value)
            checksums[path.name] = value
    return checksums
