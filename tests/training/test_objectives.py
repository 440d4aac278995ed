from math import log

import pytest
import tiny
import torch

from unbarb.training.likelihood import score_distinct, score_texts
from unbarb.training.objectives import Scored, count_term, pair_loss, ut_term
from unbarb.training.paired import PairedTask
from unbarb.training.partition import log_partition
from unbarb.training.recipe import parse_recipe


def scored(*probabilities):
    return Scored(torch.tensor([sum(map(log, probabilities))]), torch.tensor([len(probabilities)]))


# p(y) = 1/2 * 1/8 = 1/16, or 1/4 a token. p(x) = (1/2)^3 = 1/8, or 1/2 a token.
@pytest.mark.parametrize(
    ("objective", "normalise", "expected"),
    [
        ("lm", "sum", log(4)),
        ("lm", "mean", log(4)),
        ("ut", "sum", log(4) + 2 * log(8 / 7)),
        ("ut", "mean", log(4) + 2 * log(2)),
        ("count", "sum", log(4) + 2 * log(3)),
        ("count", "mean", log(4) + 2 * log(3)),
    ],
)
def test_each_loss_equals_its_worked_value(objective, normalise, expected):
    target, copy = scored(1 / 2, 1 / 8), scored(1 / 2, 1 / 2, 1 / 2)
    loss = pair_loss(target, copy, objective=objective, alpha=2, normalise=normalise)["loss"]
    assert loss.item() == pytest.approx(expected, abs=1e-5)


def test_count_tells_sum_from_mean():
    target, copy = scored(1 / 2, 1 / 2), scored(1 / 2)
    terms = [
        pair_loss(target, copy, objective="count", alpha=1, normalise=normalise)["count"].item()
        for normalise in ("sum", "mean")
    ]
    assert terms == pytest.approx([log(3), log(2)])


def test_a_shared_prefix_cancels_from_count_under_sum_but_not_from_ut():
    def term(objective, prefix, normalise="sum"):
        target, copy = scored(prefix, 0.3), scored(prefix, 0.6, 0.9)
        parts = pair_loss(target, copy, objective=objective, alpha=1, normalise=normalise)
        return parts[objective].item()

    assert term("count", 0.9) == pytest.approx(term("count", 0.01), abs=1e-5)
    assert term("ut", 0.9) > 10 * term("ut", 0.01)
    assert term("count", 0.9, "mean") != pytest.approx(term("count", 0.01, "mean"), abs=0.05)


@pytest.mark.parametrize("score", [0.0, -1e-12, -50.0, -1e4])
def test_terms_and_gradients_are_finite_at_the_extremes(score):
    s_x = torch.tensor([score], requires_grad=True)
    total = ut_term(s_x) + count_term(torch.tensor([-5e3]), s_x)
    total.backward()
    assert total.isfinite() and s_x.grad.isfinite()


def test_a_copy_that_is_far_behind_gets_no_gradient_at_all():
    s_x = torch.tensor([-80.0, -5.0], requires_grad=True)
    (ut_term(s_x) + count_term(torch.zeros(2), s_x)).backward()
    assert s_x.grad[0] == 0 < s_x.grad[1]


@pytest.fixture(params=["bart", "t5"])
def task(request, bases, tmp_path):
    pairs = [
        ("darn cat", "cat"),
        ("awful red dog runs darn blue fish", "poor red dog runs blue fish"),
        ("awful red dog runs darn blue fish", "red dog runs"),
    ]
    recipe = {
        "base": str(bases[request.param]),
        "pairs": tiny.write_pairs(tmp_path / "pairs.csv", pairs),
        "validation_share": 0,
        "normalise": "sum",
    }
    return PairedTask(parse_recipe(recipe))


def test_a_padded_batch_gives_the_loss_of_unpadded_pairs_scored_by_transformers(task):
    def total(item, labels):
        inputs = {"input_ids": torch.tensor([item.tokens]), "labels": torch.tensor([labels])}
        return -task.model(**inputs).loss.item() * len(labels)

    pairs = [(item, target) for item in task.train for target in item.targets]
    s_y = torch.tensor([total(item, target) for item, target in pairs])
    s_x = torch.tensor([total(item, item.copy) for item, _ in pairs])
    lm = -s_y.sum() / sum(len(target) for _, target in pairs)
    expected = lm + 0.5 * torch.log1p((s_x - s_y).exp()).mean()

    batch = task.collate(task.train)
    assert not batch["attention_mask"].all()
    assert task.losses(task.model, batch)["loss"].item() == pytest.approx(expected.item(), rel=1e-5)


@pytest.mark.parametrize("frozen_head", [True, False])
def test_leaving_out_repeated_positions_changes_no_score_or_gradient(
    task, frozen_head, monkeypatch
):
    monkeypatch.setattr("unbarb.training.distinct._ROWS", 2)  # The batch is tiny.
    torch.manual_seed(0)
    head = task.model.get_output_embeddings().requires_grad_(not frozen_head)
    weights = [weight for weight in task.model.parameters() if weight.requires_grad]
    for weight in weights:
        weight.data.normal_(std=0.1)
    getattr(task.model, "final_logits_bias", torch.empty(0)).normal_()
    batch, positions = task.collate(task.train), []
    head.register_forward_hook(lambda _, __, logits: positions.append(len(logits)))

    def scores_and_gradients(score):
        total = score(task.model, task.model, batch).total
        return total, torch.autograd.grad(total @ torch.arange(1.0, len(total) + 1), weights)

    whole, distinct = map(scores_and_gradients, (score_texts, score_distinct))
    torch.testing.assert_close(distinct, whole, atol=1e-4, rtol=1e-4)
    assert positions[1] == 0 if frozen_head else 0 < positions[1] < positions[0]


@pytest.mark.parametrize("spread", [0.1, 30])
def test_the_partition_in_blocks_equals_the_whole(spread):
    torch.manual_seed(0)
    states = (spread * torch.randn(5, 8)).requires_grad_()
    weight, bias = torch.randn(2500, 8), torch.randn(2500)

    def with_gradient(value):
        return value, torch.autograd.grad(value @ torch.arange(1.0, 6), states)

    torch.testing.assert_close(
        with_gradient(log_partition(states, weight, bias)),
        with_gradient((states @ weight.T + bias).logsumexp(1)),
        atol=1e-4,
        rtol=1e-4,
    )


def test_a_batch_takes_one_encoder_pass_and_one_decoder_pass(task):
    rows = []
    for part in (task.model.get_encoder(), task.model.get_decoder()):
        part.register_forward_hook(lambda _, __, output: rows.append(len(output[0])))
    task.losses(task.model, task.collate(task.train))
    assert rows == [2, 3 + 2]  # Two sources; then three targets and two copies.


def test_rejected_rewrites_join_the_copy_as_negatives(bases, tmp_path):
    rows = "source,reference,rejected,rejected2\ndarn cat,cat,awful cat,darn\ndarn dog,dog,,\n"
    (tmp_path / "pairs.csv").write_text(rows)
    settings = {"base": str(bases["bart"]), "pairs": tmp_path / "pairs.csv", "validation_share": 0}
    task = PairedTask(parse_recipe(settings))

    def p(item, labels):
        inputs = {"input_ids": torch.tensor([item.tokens]), "labels": torch.tensor([labels])}
        return (-task.model(**inputs).loss).exp().item()

    terms = [
        log(1 + sum(p(item, text) for text in [item.copy, *item.rejected]) / p(item, *item.targets))
        for item in task.train
    ]
    assert [len(item.rejected) for item in task.train] == [2, 0]
    losses = task.losses(task.model, task.collate(task.train))
    assert losses["count"].item() == pytest.approx(sum(terms) / 2, rel=1e-4)
