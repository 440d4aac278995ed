import random
from itertools import islice

import numpy as np
import pytest
import tiny
import torch
from peft import LoraConfig, get_peft_model
from rapidfuzz.distance import Prefix
from scipy.special import log_softmax
from transformers import AutoModelForSeq2SeqLM

from unbarb import InputError
from unbarb.pretrained import load_model
from unbarb.runtime import search
from unbarb.runtime.engine import Hardware
from unbarb.runtime.generator import Generator
from unbarb.runtime.metadata import Metadata

FP32 = Hardware(precision="fp32")
RNG = random.Random(0)
TEXTS = [" ".join(RNG.choices(tiny.WORDS, k=RNG.randint(1, 14))) for _ in range(24)]


def with_adapter(folder):
    tiny.save(folder / "base", tiny.bart, init_std=0.4)
    base = AutoModelForSeq2SeqLM.from_pretrained(folder / "base")
    lora = LoraConfig(
        r=4,
        lora_alpha=6,
        target_modules="all-linear",
        init_lora_weights=False,
        task_type="SEQ_2_SEQ_LM",
    )
    get_peft_model(base, lora).save_pretrained(folder)
    return folder


def in_bfloat16_shards(folder):
    tiny.bart(init_std=0.4).bfloat16().save_pretrained(folder, max_shard_size="50KB")
    tiny.tokenizer().save_pretrained(folder)
    return folder


CHECKPOINTS = {
    "bart": lambda folder: tiny.save(folder, tiny.bart, init_std=0.4),
    "scaled bart": lambda folder: tiny.save(folder, tiny.bart, scale_embedding=True, init_std=0.3),
    "t5": lambda folder: tiny.save(folder, tiny.t5, initializer_factor=3.0),
    "t5 1.1": lambda folder: tiny.save(
        folder,
        tiny.t5,
        initializer_factor=3.0,
        feed_forward_proj="gated-gelu",
        tie_word_embeddings=False,
        relative_attention_num_buckets=8,
        relative_attention_max_distance=12,
    ),
    "adapter": with_adapter,
    "shards": in_bfloat16_shards,
}


@pytest.fixture(scope="module", params=CHECKPOINTS)
def folder(request, tmp_path_factory):
    torch.manual_seed(0)
    return CHECKPOINTS[request.param](tmp_path_factory.mktemp("model"))


def test_fp32_matches_transformers_token_for_token(folder):
    generator, model = Generator(folder, FP32), load_model(AutoModelForSeq2SeqLM, folder).eval()
    rows = [generator.tokenise(text) for text in TEXTS]
    outputs = generator.generate_tokens(rows)
    assert len(set(map(tuple, outputs))) > 3
    for row, output in zip(rows, outputs, strict=True):
        expected = model.generate(torch.tensor([row]), max_new_tokens=len(output))
        assert generator.start + output == expected[0].tolist()


def test_several_tokens_a_step_and_a_cut_cache_give_transformers_logits(folder):
    generator, model = Generator(folder, FP32), load_model(AutoModelForSeq2SeqLM, folder).eval()
    row, tokens = generator.tokenise(TEXTS[0]), np.array([RNG.choices(range(3, 16), k=20)])
    expected = model(torch.tensor([row]), decoder_input_ids=torch.tensor(tokens)).logits.detach()

    decoder = generator.begin([row])
    first = decoder.step(tokens[:, :5], wanted=5)
    decoder.step(np.array([[9, 9, 9]]))
    decoder.cut_back(5)
    rest = decoder.step(tokens[:, 5:], wanted=15)
    np.testing.assert_allclose(
        np.concatenate([first, rest], axis=1), expected, atol=5e-3, rtol=1e-3
    )


def test_a_forced_prefix_is_continued(folder):
    generator = Generator(folder, FP32)
    rows = [generator.tokenise(text) for text in TEXTS]
    row, output = max(
        zip(rows, generator.generate_tokens(rows), strict=True), key=lambda p: len(p[1])
    )
    assert generator.generate_tokens([row], output[:2])[0][: len(output) - 2] == output[2:]


def test_int8_gives_a_text_the_same_result_alone_and_in_a_batch(folder):
    generator = Generator(folder, Hardware())
    assert generator.generate(TEXTS) == [generator.generate([text])[0] for text in TEXTS]


def test_the_shipped_models_give_the_same_bits_alone_and_in_a_batch(rewriter):
    texts = [f"why is the damn {word} {'so ' * (i % 3)}slow" for i, word in enumerate(tiny.WORDS)]
    generator, detector = rewriter.models.generator, rewriter.models.detector.encoder

    def logits(texts):
        decoder = generator.begin([generator.tokenise(text) for text in texts])
        decoder.step(np.tile(generator.start, (len(texts), 1)))
        return [row[row > -1e20] for row in decoder.step(np.full((len(texts), 1), 100))]

    texts += ["damn", "the xqzzy " * 12]
    np.testing.assert_equal(logits(texts), [logits([text])[0] for text in texts])
    np.testing.assert_equal(
        detector.encode(texts), np.array([detector.encode([t])[0] for t in texts])
    )


def test_beams_differ_and_avoid_words(rewriter):
    generator = rewriter.models.generator
    outputs = generator.candidates("the damn printer is broken", 4, avoid=["broken"])
    assert len(set(outputs)) == 4 and not any("broken" in output.split() for output in outputs)


def test_each_variant_is_an_earlier_one_up_to_one_token_and_greedy_from_there(rewriter):
    generator = rewriter.models.generator
    row, start = generator.tokenise("What a stupid waste of my damn time."), generator.start
    variants = search.variants(generator.begin([row]), row, start, generator.end, 30)
    found = [tokens for tokens, _ in islice(variants, 8)]
    assert found[:1] == generator.generate_tokens([row]) and len(set(map(tuple, found))) == 8
    for index, variant in enumerate(found[1:], 1):
        parted = 1 + max(Prefix.similarity(variant, other) for other in found[:index])
        if parted < len(variant):
            assert [variant[parted:]] == generator.generate_tokens([row], variant[:parted])


def test_variants_avoid_words(rewriter):
    outputs = list(islice(rewriter.models.generator.variants("This plan is crap.", ["plan"]), 3))
    assert outputs and not any("plan" in output.lower().split() for output, _ in outputs)


def test_each_variant_comes_with_its_log_probability(rewriter):
    generator = rewriter.models.generator
    row, start = generator.tokenise("What a stupid waste of my damn time."), generator.start
    variants = search.variants(generator.begin([row]), row, start, generator.end, 30)
    for tokens, total in islice(variants, 4):
        decoder = generator.begin([row])
        [logits] = decoder.step(np.array([start + tokens[:-1]]), len(tokens))
        chosen = log_softmax(logits, axis=1)[range(len(tokens)), decoder.columns(tokens)]
        assert total == pytest.approx(chosen.sum(), abs=1e-3)


def test_a_text_that_the_model_cannot_hold_is_refused_not_cut(bases):
    with pytest.raises(InputError, match="102 tokens, and this model takes 96"):
        Generator(bases["bart"], FP32).generate(["cat " * 100])


def test_a_short_list_keeps_the_sources_own_tokens_and_fp32_ignores_it(tmp_path):
    tiny.save(tmp_path, tiny.bart, init_std=0.4)
    whole = Generator(tmp_path, Hardware())
    exact, listed = Generator(tmp_path, FP32).generate(TEXTS), [0, 2, 7]
    Metadata(short_list=listed).write(tmp_path)
    short, rows = Generator(tmp_path, Hardware()), [whole.tokenise(text) for text in TEXTS[:4]]
    for row, output in zip(rows, short.generate_tokens(rows), strict=True):
        assert set(output) <= {*row, *listed, 3}
        decoder, start = short.begin([row]), np.array([short.start])
        logits = decoder.step(start)[0, 0, decoder.columns(row)]
        np.testing.assert_allclose(logits, whole.begin([row]).step(start)[0, 0, row], atol=0.3)
    assert Generator(tmp_path, FP32).generate(TEXTS) == exact != short.generate(TEXTS)


def test_the_shipped_generator_copies_words_that_are_not_on_its_short_list(rewriter):
    [output] = rewriter.generate(["damn zygomatic arches confuse my orthodontist"])
    assert output.endswith("zygomatic arches confuse my orthodontist")
