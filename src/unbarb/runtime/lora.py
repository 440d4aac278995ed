"""Which of PEFT's options leave an adapter as plain LoRA: base + scale × B A."""

from collections.abc import Collection
from pathlib import Path
from typing import NoReturn

from unbarb.errors import ModelError
from unbarb.runtime.hub import ADAPTER_CONFIG
from unbarb.runtime.metadata import read_json

# Options that are honoured, that the stored tensors already show, or that only act in training.
_PLAIN_OPTIONS = {
    *("peft_type", "peft_version", "task_type", "base_model_name_or_path", "revision"),
    *("r", "lora_alpha", "use_rslora", "init_lora_weights"),
    *("target_modules", "exclude_modules", "layers_to_transform", "layers_pattern"),
    *("modules_to_save", "bias", "fan_in_fan_out"),
    *("lora_dropout", "eva_config", "inference_mode", "auto_mapping"),
    *("megatron_core", "qalora_group_size"),  # Always set, and idle without another option.
}
PLAIN_INITS = (True, False, "gaussian", "eva", "orthogonal")  # The others may change the base.


def lora_scale(adapter: Path) -> float:
    """Refuses an adapter that is not plain LoRA."""
    config = read_json(adapter / ADAPTER_CONFIG)
    if config.get("peft_type") != "LORA":
        refuse(adapter, f"peft_type={config.get('peft_type')}")
    require_only(adapter, _PLAIN_OPTIONS, PLAIN_INITS)
    rank = config["r"]
    return float(config["lora_alpha"] / (rank**0.5 if config.get("use_rslora") else rank))


def require_only(adapter: Path, options: Collection[str], inits: Collection[object]) -> None:
    """Refuse an adapter that sets any other option, or that began in any other way."""
    config = read_json(adapter / ADAPTER_CONFIG)
    if (init := config.get("init_lora_weights", True)) not in inits:
        refuse(adapter, f"init_lora_weights={init}")
    if others := sorted(key for key, value in config.items() if value and key not in options):
        refuse(adapter, ", ".join(others))


def refuse(adapter: Path, feature: str) -> NoReturn:
    raise ModelError(
        f"{adapter} is not a plain LoRA adapter: it uses {feature}. Merge it with PEFT's "
        "merge_and_unload(), and load the merged model."
    )
