"""Turn a checkpoint into a folder that ONNX Runtime can run with nothing else at hand."""

import json
import logging
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from tokenizers import Tokenizer

from unbarb.errors import ModelError, require_extra
from unbarb.runtime import hub
from unbarb.runtime.graphs.bart import Bart
from unbarb.runtime.graphs.bert import build_bert
from unbarb.runtime.graphs.builder import WEIGHTS_FILE, Graph, Store
from unbarb.runtime.graphs.seq2seq import Seq2Seq
from unbarb.runtime.graphs.t5 import T5
from unbarb.runtime.graphs.weights import Weights
from unbarb.runtime.metadata import Metadata, read_json

logger = logging.getLogger(__name__)

_GENERATORS: dict[str, type[Seq2Seq]] = {"bart": Bart, "t5": T5, "mt5": T5}


def convert(model: str | os.PathLike[str], target: Path, *, int8: bool) -> None:
    folder = hub.locate(model)
    base = hub.base_of(folder)
    config = read_json(base / "config.json")
    kind = config.get("model_type")
    metadata = Metadata.read(folder)
    if not int8:  # fp32 is the exact model, with its whole vocabulary.
        metadata = replace(metadata, short_list=[])
    graphs: dict[str, Callable[[Graph], None]]
    if kind == "bert":
        graphs = {"encoder": partial(build_bert, config=config)}
        settings = {"max_tokens": config["max_position_embeddings"]}
    elif kind in _GENERATORS:
        architecture = _GENERATORS[kind](config, metadata)
        graphs = {"encoder": architecture.build_encoder, "decoder": architecture.build_decoder}
        settings = {"max_tokens": architecture.max_tokens, **_special_tokens(base, config)}
    else:
        raise ModelError(
            f"'{model}' is of type '{kind}'. unbarb runs BART and T5 generators and BERT encoders."
        )

    metadata.write(target)
    weights = _open_weights(model, folder, base)
    if kind != "bert":
        logger.info("Preparing %s. This happens once.", hub.base_name(folder) or model)
    with (target / WEIGHTS_FILE).open("wb") as file:
        store = Store(file)
        for name, build in graphs.items():
            graph = Graph(weights, store, int8=int8)
            build(graph)
            graph.save(target / f"{name}.onnx")
    _tokenizer(hub.tokenizer_folder(folder)).save(str(target / "tokenizer.json"), pretty=False)
    (target / "settings.json").write_text(json.dumps(settings | {"tables": store.tables}))


def require_runnable(generator: str) -> None:
    config = read_json(hub.base_of(hub.locate(generator)) / "config.json")
    if (kind := config.get("model_type")) not in _GENERATORS:
        raise ModelError(f"'{generator}' is of type '{kind}'. unbarb runs BART and T5 generators.")


def _open_weights(model: str | os.PathLike[str], folder: Path, base: Path) -> Weights:
    adapter = folder if folder != base else None
    try:
        return Weights(base, adapter)
    except SafetensorError:
        logger.warning("A weights file of %s is damaged.", model)
    hub.base_of(hub.locate(model, redownload=True), redownload=True)
    try:
        return Weights(base, adapter)
    except SafetensorError as error:
        raise ModelError(f"A weights file in {folder} or {base} is damaged: {error}") from error


def _special_tokens(base: Path, config: dict[str, Any]) -> dict[str, Any]:
    """Only the token ids. A checkpoint's beams, length limits and bans are not used."""
    path = base / "generation_config.json"
    # As in Transformers, that file stands in place of the config's settings, not on top of them.
    generation = read_json(path) if path.exists() else config

    def token(*names: str) -> Any:
        found = (source.get(f"{n}_token_id") for source in (generation, config) for n in names)
        return next((value for value in found if value is not None), config.get("pad_token_id"))

    start, end = [token("decoder_start", "bos")], token("eos")
    if (forced := generation.get("forced_bos_token_id")) is not None:
        start.append(forced)
    return {"start": start, "end": end[0] if isinstance(end, list) else end}


def _tokenizer(folder: Path) -> Tokenizer:
    if (folder / "tokenizer.json").exists():
        tokenizer = Tokenizer.from_str(json.dumps(read_json(folder / "tokenizer.json")))
    else:
        require_extra("train", f"Converting the tokenizer of {folder}")
        from unbarb.pretrained import load_tokenizer

        tokenizer = load_tokenizer(folder).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
