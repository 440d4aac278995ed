"""Load checkpoints with Transformers, for training and judging. Needs an extra."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from huggingface_hub.utils import enable_progress_bars
from peft import PEFT_TYPE_TO_CONFIG_MAPPING, PeftModel
from peft.tuners.tuners_utils import BaseTunerLayer
from safetensors.numpy import save_file
from transformers import AutoTokenizer, GenerationConfig
from transformers import logging as transformers_logging

from unbarb.errors import InputError, ModelError
from unbarb.runtime.hub import ADAPTER_CONFIG, base_of, tokenizer_folder, weight_files
from unbarb.runtime.lora import PLAIN_INITS, refuse, require_only
from unbarb.runtime.metadata import Metadata, read_json
from unbarb.runtime.stored_int8 import is_shrunk, restored


def load_model(auto_class: Any, folder: Path, **settings: Any) -> Any:
    """The model in `folder` in fp32, with its adapter merged if it is one. Reads no pickles."""
    base = base_of(folder)
    weight_files(folder)
    if labels := Metadata.read(folder).labels:
        settings = settings or {"id2label": dict(enumerate(labels))}
    try:
        with _ordinary(base) as ordinary:
            model = auto_class.from_pretrained(
                ordinary, dtype=torch.float32, use_safetensors=True, **settings
            )
        model.name_or_path = model.config.name_or_path = str(base)
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load {folder}: {str(error).splitlines()[0]}") from error
    if base != folder:
        model = _merged(model, folder)
    if model.config.is_encoder_decoder and model.can_generate():
        model.generation_config = _plain_greedy(model.generation_config)
    return model


def load_tokenizer(folder: Path) -> Any:
    return AutoTokenizer.from_pretrained(tokenizer_folder(folder))


def quieten() -> None:
    """Hide Transformers' loading bars and notes, for commands that report progress themselves."""
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    enable_progress_bars()  # The line above also hides those of downloads.


def torch_device(device: str) -> str:
    """Resolve "auto", and refuse "cuda" where there is none."""
    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("The device is 'cuda', but PyTorch finds no GPU.")
    return device


@contextmanager
def _ordinary(folder: Path) -> Iterator[Path]:
    """`folder`, or if its weights are stored in int8, a copy that Transformers can read."""
    weights = folder / "model.safetensors"
    if not (weights.exists() and is_shrunk(weights)):
        yield folder
        return
    with TemporaryDirectory(ignore_cleanup_errors=True) as copy:
        shutil.copy(folder / "config.json", copy)
        save_file(restored(weights), Path(copy, weights.name), {"format": "pt"})
        yield Path(copy)


def _merged(base: Any, adapter: Path) -> Any:
    """What PEFT computes with `adapter`, as one model. PEFT would drop an unknown option."""
    kind = read_json(adapter / ADAPTER_CONFIG).get("peft_type")
    if kind not in PEFT_TYPE_TO_CONFIG_MAPPING:
        refuse(adapter, f"peft_type={kind}")
    known = {"peft_version", *(field.name for field in fields(PEFT_TYPE_TO_CONFIG_MAPPING[kind]))}
    # PEFT makes these two changes to the base again on loading; the others need the training data.
    require_only(adapter, known, (*PLAIN_INITS, "pissa", "olora"))
    uses = Counter(id(weight) for _, weight in base.named_parameters(remove_duplicate=False))
    model = PeftModel.from_pretrained(base, adapter)
    for name, layer in model.named_modules():
        if isinstance(layer, BaseTunerLayer) and uses[id(layer.get_base_layer().weight)] > 1:
            refuse(adapter, f"tied embeddings in target_modules ({name})")
    try:
        return model.merge_and_unload()
    except (AttributeError, NotImplementedError, ValueError) as error:
        raise ModelError(f"PEFT cannot merge the {kind} adapter {adapter}: {error}") from error


def _plain_greedy(defaults: GenerationConfig) -> GenerationConfig:
    """Drop a base's decoding defaults: bart-base bans repeated trigrams, which breaks copying."""
    kept = ("decoder_start", "forced_bos", "bos", "eos", "pad")
    tokens = {f"{name}_token_id": getattr(defaults, f"{name}_token_id") for name in kept}
    return GenerationConfig(max_length=256, **tokens)
