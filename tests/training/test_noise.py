from random import Random

import numpy as np
import pytest
import tiny

from unbarb.training.noise import attribute_noise, fit_markers, uniform_noise
from unbarb.write.transfer import Transfer


def test_uniform_noise_has_the_papers_rates():
    tokens = [0, *[7] * 100_000, 2]
    settings = {"rate": 0.15, "mask": 4, "vocabulary": range(10, 99), "special": {0, 2}}
    noised = np.array(uniform_noise(tokens, Random(0), **settings))
    assert (len(noised), noised[0], noised[-1]) == (len(tokens), 0, 2)
    assert np.mean(noised == 4) == pytest.approx(0.135, abs=0.004)
    assert np.mean(noised >= 10) == pytest.approx(0.015, abs=0.002)


def test_attribute_noise_masks_markers_or_else_random_words_at_its_rates():
    text, rng, settings = "a b c d e", Random(0), {"strong": 2, "rate": 0.15, "empty_rate": 0.25}
    marked = [attribute_noise(text, rng, {(2, 3): 3.0}, **settings) for _ in range(4000)]
    assert {span for spans in marked for span in spans if span[0] < span[1]} == {(2, 3)}
    assert np.mean([len(spans) - 1 for spans in marked]) == pytest.approx(0.25, abs=0.02)
    plain = [span for _ in range(4000) for span in attribute_noise(text, rng, {}, **settings)]
    assert sum(start < end for start, end in plain) / 20_000 == pytest.approx(0.15, abs=0.01)


def test_markers_are_the_telling_words_and_their_other_forms():
    rng = Random(0)
    civil = [" ".join(rng.sample(tiny.WORDS, 3)) for _ in range(300)]
    toxic = [f"{rng.choice(['cat', 'dog'])} idiot {text}" for text in civil]
    markers = fit_markers(civil + toxic, [0] * 300 + [1] * 300, 2.5)
    assert list(markers.find("the cat is IDIOTIC", to=0)) == [(11, 18)]
    assert markers.find("the cat sleeps", to=0) == markers.find("", to=0) == {}
    evidence = markers.token_evidence({"▁idiot": 0, "idiot": 1, "Ġbird": 2, "▁!": 3}, to=0)
    assert evidence[0] < -3 and evidence[1] == evidence[3] == 0 and abs(evidence[2]) < 1
    assert [markers.classify(text) for text in ("red cat", "dog idiot")] == [0, 1]


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([], "Red cats, xqzzy dogs"),
        ([(0, 3)], "<mask> cats, xqzzy dogs"),
        ([(10, 15), (16, 20)], "Red cats,<mask>"),
        ([(4, 4), (10, 15)], "Red<mask> cats,<mask> dogs"),
    ],
)
def test_each_run_of_hidden_words_becomes_one_mask(rewriter, spans, expected):
    generator, text = rewriter.models.generator, "Red cats, xqzzy dogs"
    transfer = Transfer([], [], False, generator.tokenizer.token_to_id("<mask>"), None, 0)
    tokens = transfer.hide(text, generator.encoding(text), spans)
    assert generator.tokenizer.decode(tokens, skip_special_tokens=False) == f"<s>{expected}</s>"
