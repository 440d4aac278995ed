"""Find a model's files, in a folder or on the Hugging Face hub."""

import hashlib
import logging
import os
import re
from pathlib import Path
from typing import Any

from unbarb.errors import ModelError
from unbarb.paths import WEIGHTS
from unbarb.runtime.metadata import read_json
from unbarb.runtime.pins import COMMITS

logger = logging.getLogger(__name__)

ADAPTER_CONFIG = "adapter_config.json"
_TOKENIZER_FILES = ("tokenizer.json", "vocab.json", "vocab.txt", "spiece.model")
_HASH_LIMIT = 32 << 20
_WANTED = ["*.json", "*model*.safetensors", "merges.txt", "vocab.txt", "*.model"]
_UNWANTED = ["onnx/*", "openvino/*", "coreml/*", "checkpoint*/*"]


def locate(
    model: str | os.PathLike[str], revision: str | None = None, *, redownload: bool = False
) -> Path:
    """The folder that holds `model`. The hub is contacted only if no whole copy is on disk.

    With no `revision`, a model that this project names is taken at its pinned commit.
    """
    name = os.fspath(model)
    if is_folder(name):
        return Path(name).expanduser()
    if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name) or Path(name).exists():
        raise ModelError(f"'{name}' is neither a model folder nor a name on the hub.")

    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import (
        GatedRepoError,
        RepositoryNotFoundError,
        RevisionNotFoundError,
    )

    revision = revision or COMMITS.get(name)

    def snapshot(**options: Any) -> Path:
        options |= {"allow_patterns": _WANTED, "ignore_patterns": _UNWANTED}
        return Path(snapshot_download(name, revision=revision, **options))

    if not redownload:
        try:
            folder = snapshot(local_files_only=True)
            if _is_whole(folder):
                return folder
        except (OSError, ModelError):
            pass
    logger.info("Downloading %s. This happens once.", name)
    try:
        return snapshot(force_download=redownload)
    except GatedRepoError as error:
        raise ModelError(
            f"'{name}' is gated. Ask for access at https://huggingface.co/{name}, "
            "then run `hf auth login` or set HF_TOKEN."
        ) from error
    except RevisionNotFoundError as error:
        raise ModelError(f"'{name}' has no revision '{revision}' on the hub.") from error
    except RepositoryNotFoundError as error:
        raise ModelError(f"'{name}' is neither a folder here nor a model on the hub.") from error
    except Exception as error:  # Each HTTP client that the hub has used raises its own kinds.
        raise ModelError(
            f"'{name}' is not a folder here, and downloading it failed ({type(error).__name__}). "
            "Run `unbarb download` with a network connection and a writable HF_HOME, here "
            "or on a machine from which you "
            "copy the folder that UNBARB_CACHE names (by default ~/.cache/unbarb)."
        ) from error


def is_folder(model: str | os.PathLike[str]) -> bool:
    return bool(os.fspath(model)) and Path(model).expanduser().is_dir()


def identity(model: str | os.PathLike[str]) -> str:
    """Changes when a model folder's files do. A hub name stands for itself."""
    digest = hashlib.sha256()
    if not is_folder(model):
        digest.update(os.fsencode(model))
        return digest.hexdigest()[:16]
    folder = locate(model)
    for path in sorted([*folder.glob("*.json"), *folder.glob("*.safetensors")]):
        stat = path.stat()
        digest.update(os.fsencode(path.name))
        if folder.parent == WEIGHTS and path.suffix != ".json":  # Its unbarb.json tells it apart.
            digest.update(str(stat.st_size).encode())
        elif stat.st_size < _HASH_LIMIT:
            digest.update(path.read_bytes())
        else:
            digest.update(os.fsencode(f"{path.resolve()} {stat.st_size} {stat.st_mtime_ns}"))
    if base := base_name(folder):
        digest.update(identity(base).encode())
    return digest.hexdigest()[:16]


def weights_hash(folder: Path) -> str:
    """The same wherever the same weights lie. Unlike `identity`, it reads every byte."""
    digest = hashlib.sha256()
    for path in weight_files(folder):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    if base := base_name(folder):
        digest.update((weights_hash(locate(base)) if is_folder(base) else base).encode())
        if (revision := _base_revision(folder)) and revision != COMMITS.get(base):
            digest.update(revision.encode())
    return digest.hexdigest()[:12]


def base_name(folder: Path) -> str | None:
    """The name of the model that an adapter applies to; None for a whole model."""
    if not (folder / ADAPTER_CONFIG).exists():
        return None
    name = read_json(folder / ADAPTER_CONFIG).get("base_model_name_or_path")
    if not name:
        raise ModelError(f"{folder / ADAPTER_CONFIG} names no base model.")
    return str(name)


def _base_revision(adapter: Path) -> str | None:
    return read_json(adapter / ADAPTER_CONFIG).get("revision")


def base_of(folder: Path, *, redownload: bool = False) -> Path:
    """The folder of the whole model: an adapter's base, or `folder` itself."""
    name = base_name(folder)
    if name and Path(name).is_absolute() and not is_folder(name):
        raise ModelError(
            f"{folder} is an adapter for {name}, which is not there. Put that model's folder "
            f"under base_model_name_or_path in {ADAPTER_CONFIG}."
        )
    return locate(name, _base_revision(folder), redownload=redownload) if name else folder


def _has_tokenizer(folder: Path) -> bool:
    return any((folder / name).exists() for name in _TOKENIZER_FILES)


def tokenizer_folder(folder: Path) -> Path:
    """An adapter need not have a tokenizer of its own."""
    if not _has_tokenizer(folder) and not _has_tokenizer(folder := base_of(folder)):
        raise ModelError(f"{folder} has no tokenizer. Save one there with save_pretrained().")
    return folder


def weight_files(folder: Path) -> list[Path]:
    """The safetensors files of a whole model or an adapter."""
    index = folder / "model.safetensors.index.json"
    if (folder / ADAPTER_CONFIG).exists():
        names = ["adapter_model.safetensors"]
    elif index.exists():
        names = sorted(set(read_json(index)["weight_map"].values()))
    else:
        names = ["model.safetensors"]
    for name in names:
        if not (folder / name).exists():
            raise ModelError(
                f"{folder} has no {name}. unbarb reads safetensors weights only, never pickles "
                "(.bin); if you trust such a checkpoint, load it with Transformers and save it "
                "again with save_pretrained()."
            )
    return [folder / name for name in names]


def _is_whole(folder: Path) -> bool:
    weight_files(folder)
    if (folder / ADAPTER_CONFIG).exists():
        return True
    return (folder / "config.json").exists() and _has_tokenizer(folder)
