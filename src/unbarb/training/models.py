"""Load a base model for training, and put LoRA on it."""

from pathlib import Path
from typing import Any

from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoConfig

from unbarb.errors import InputError
from unbarb.pretrained import load_model, load_tokenizer
from unbarb.runtime.hub import ADAPTER_CONFIG, base_of, locate, weight_files
from unbarb.runtime.lora import lora_scale
from unbarb.runtime.metadata import Metadata, read_json
from unbarb.training import bottleneck
from unbarb.training.recipe import Recipe


def prepare(recipe: Recipe, auto_class: Any, task_type: str, **settings: Any) -> tuple[Any, Any]:
    """The model to train and its tokenizer. `settings` go to the model's config."""
    folder = locate(recipe.base)
    adapted = (folder / ADAPTER_CONFIG).exists()
    read_json(base_of(folder) / "config.json")  # Transformers' own error names no file.
    config = AutoConfig.from_pretrained(base_of(folder), **settings)
    if task_type == "SEQ_2_SEQ_LM" and not config.is_encoder_decoder:
        raise InputError(f"'{recipe.objective}' needs an encoder-decoder; '{recipe.base}' is not.")
    if recipe.layers:
        if config.model_type != "bert" or recipe.layers > config.num_hidden_layers:
            raise InputError(
                f"'{recipe.base}' is no BERT encoder of {recipe.layers} layers or more."
            )
        config.num_hidden_layers = recipe.layers
    for name, value in config.to_dict().items():
        if "dropout" in name and isinstance(value, float):
            setattr(config, name, recipe.dropout)
    if adapted and (task_type != "SEQ_2_SEQ_LM" or recipe.bottleneck):
        raise InputError(
            f"The base '{recipe.base}' is an adapter, which this run cannot go on from."
        )
    if Metadata.read(folder).bottleneck:
        raise InputError(
            f"The base '{recipe.base}' has a bottleneck, and cannot be trained further."
        )
    if adapted and recipe.lora_rank:
        return _continued(folder, recipe, auto_class, config), load_tokenizer(folder)
    model = load_model(auto_class, folder, config=config, ignore_mismatched_sizes=bool(settings))
    if adapted:
        model.requires_grad_(True)  # Merging an adapter freezes the model.
    if recipe.freeze_embeddings:
        model.get_input_embeddings().requires_grad_(False)
    if recipe.bottleneck:
        bottleneck.add_bottleneck(model)
    if recipe.lora_rank:
        lora = LoraConfig(
            task_type=task_type,
            r=recipe.lora_rank,
            lora_alpha=2 * recipe.lora_rank,
            target_modules="all-linear",
            modules_to_save=[bottleneck.LAYER] if recipe.bottleneck else None,
        )
        model = get_peft_model(model, lora)
    return model, load_tokenizer(folder)


def _continued(adapter: Path, recipe: Recipe, auto_class: Any, config: Any) -> Any:
    """The adapter on its own base, to be trained further."""
    if (rank := read_json(adapter / ADAPTER_CONFIG).get("r")) != recipe.lora_rank:
        raise InputError(f"The base '{recipe.base}' is an adapter: set lora_rank to {rank} or 0.")
    weight_files(adapter)
    lora_scale(adapter)  # Refuses now what could not be run once it is trained.
    model = load_model(auto_class, base_of(adapter), config=config)
    return PeftModel.from_pretrained(model, adapter, is_trainable=True)
