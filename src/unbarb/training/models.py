"""Load a base model for training, and put LoRA on it."""

from typing import Any

from peft import LoraConfig, get_peft_model
from transformers import AutoConfig

from unbarb.errors import InputError
from unbarb.pretrained import load_model, load_tokenizer
from unbarb.runtime.hub import ADAPTER_CONFIG, locate
from unbarb.training import bottleneck
from unbarb.training.recipe import Recipe


def prepare(recipe: Recipe, auto_class: Any, task_type: str, **settings: Any) -> tuple[Any, Any]:
    """The model to train and its tokenizer. `settings` go to the model's config."""
    folder = locate(recipe.base)
    if (folder / ADAPTER_CONFIG).exists():
        raise InputError(
            f"The base '{recipe.base}' is an adapter. Merge it into a whole model first, with "
            "PEFT's merge_and_unload()."
        )
    config = AutoConfig.from_pretrained(folder, **settings)
    if task_type == "SEQ_2_SEQ_LM" and not config.is_encoder_decoder:
        raise InputError(f"'{recipe.objective}' needs an encoder-decoder; '{recipe.base}' is not.")
    for name, value in config.to_dict().items():
        if "dropout" in name and isinstance(value, float):
            setattr(config, name, recipe.dropout)
    model = load_model(auto_class, folder, config=config, ignore_mismatched_sizes=bool(settings))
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
