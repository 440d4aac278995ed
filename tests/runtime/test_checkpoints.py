"""Checkpoints from elsewhere compute what PEFT and Transformers compute, or are refused by name."""

import json

import numpy as np
import pytest
import tiny
import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoModelForSeq2SeqLM

from unbarb import ModelError
from unbarb.pretrained import load_model
from unbarb.runtime.engine import Hardware
from unbarb.runtime.generator import Generator

FP32 = Hardware(precision="fp32")
SOURCE, WRITTEN = [[0, 8, 5, 9, 2]], [[2, 0, 8, 9]]


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def logits(model):
    with torch.no_grad():
        inputs = {"input_ids": torch.tensor(SOURCE), "decoder_input_ids": torch.tensor(WRITTEN)}
        return model.eval()(**inputs).logits


@pytest.fixture
def adapt(bases, tmp_path):
    """Save an adapter in `tmp_path`, and give the logits that PEFT computes from that folder."""

    def base():
        return AutoModelForSeq2SeqLM.from_pretrained(bases["bart"])

    def adapt(**options):
        torch.manual_seed(0)
        model = get_peft_model(base(), LoraConfig(**{"r": 4, "target_modules": ["fc1"]} | options))
        for weight in model.parameters():
            if weight.requires_grad:
                weight.data += 0.1 * torch.randn_like(weight)
        model.save_pretrained(tmp_path, save_embedding_layers=False)
        return logits(PeftModel.from_pretrained(base(), tmp_path))

    return adapt


@pytest.mark.parametrize(
    "options",
    [
        {"use_rslora": True, "init_lora_weights": "gaussian"},
        {"init_lora_weights": "orthogonal", "bias": "all"},
        {"bias": "lora_only", "layers_to_transform": [1], "layers_pattern": "layers"},
        {"modules_to_save": ["fc2", "lm_head", "embed_positions"]},
    ],
    ids=str,
)
def test_a_plain_adapter_matches_peft(adapt, tmp_path, options):
    expected = adapt(**options)
    found = Generator(tmp_path, FP32).begin(SOURCE).step(np.array(WRITTEN), 4)
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"init_lora_weights": "pissa"}, "init_lora_weights=pissa"),
        ({"init_lora_weights": "olora"}, "init_lora_weights=olora"),
        ({"use_dora": True}, "use_dora"),
        ({"alpha_pattern": {"fc1": 2}}, "alpha_pattern"),
        ({"modules_to_save": ["embed_tokens"]}, "modules_to_save"),
        ({"modules_to_save": ["shared"]}, "modules_to_save"),
    ],
    ids=str,
)
def test_another_is_refused_by_name_and_only_peft_merges_it(adapt, tmp_path, options, name):
    expected = adapt(**options)
    with pytest.raises(ModelError, match=name):
        Generator(tmp_path, FP32)
    merged = load_model(AutoModelForSeq2SeqLM, tmp_path)
    np.testing.assert_allclose(logits(merged), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("options", "stored", "name"),
    [
        ({}, {"use_next_year": True, "unset_option": None}, "uses use_next_year. "),
        ({}, {"init_lora_weights": "lora_ga"}, "lora_ga"),
        ({}, {"peft_type": "NEW"}, "peft_type=NEW"),
        ({"target_modules": ["lm_head"]}, {}, "embeddings in"),
    ],
    ids=str,
)
def test_what_a_merge_would_get_wrong_is_refused_everywhere(adapt, tmp_path, options, stored, name):
    adapt(**options)
    edit(tmp_path / "adapter_config.json", **stored)
    with pytest.raises(ModelError, match=name):
        Generator(tmp_path, FP32)
    with pytest.raises(ModelError, match=name):
        load_model(AutoModelForSeq2SeqLM, tmp_path)


@pytest.mark.parametrize(
    "generation",
    [None, {}, {"forced_bos_token_id": 9}, {"decoder_start_token_id": None}],
    ids=str,
)
def test_the_first_tokens_are_those_of_transformers(tmp_path, generation):
    tiny.save(tmp_path, tiny.bart, init_std=0.4)
    edit(tmp_path / "config.json", forced_bos_token_id=0)
    if generation is None:
        (tmp_path / "generation_config.json").unlink()
    else:
        edit(tmp_path / "generation_config.json", **generation)
    generator, model = Generator(tmp_path, FP32), AutoModelForSeq2SeqLM.from_pretrained(tmp_path)
    [output] = generator.generate_tokens(SOURCE)
    tokens = generator.start + output
    [expected] = model.generate(
        torch.tensor(SOURCE), max_length=len(tokens), forced_eos_token_id=None
    ).tolist()
    assert tokens == expected
    assert generator.generate(["cat darn dog"]) == [generator.tokenizer.decode(expected)]
