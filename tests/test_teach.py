import csv
import json
import shutil
from pathlib import Path

import pytest

import unbarb

PLACES = ["top", "mid", "bot", "the river", "our base", "their jungle", "the tower", "the shop"]
TOXIC = [
    f"{start} tulip at {place}"
    for start in ("what a", "you", "total", "go away")
    for place in PLACES
]
CLEAN = [
    f"{start} at {place}"
    for start in ("meet", "ward", "wait", "damn good play")
    for place in PLACES
]
ROWS = [(text, "toxic") for text in TOXIC] + [(text, "Clean ") for text in CLEAN]


@pytest.fixture
def teach(run, tmp_path):
    def teach(rows):
        with (tmp_path / "rows.csv").open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, delimiter=";").writerows([("Text", "Label"), *rows])
        return run("teach", tmp_path / "rows.csv", "--output", tmp_path / "site")

    return teach


def test_a_taught_detector_learns_and_keeps_its_threats(teach, tmp_path, rewriter, monkeypatch):
    done = teach([*ROWS, ("Nice one", "insult, profanity"), ("nice one!", "clean")])
    assert done.code == 0 and "lines 66, 67" in done.err and "Suggested thresholds" in done.out
    before, after = json.loads((tmp_path / "site/taught.json").read_text())["errors"]
    assert after < before / 2
    assert not any(b"tulip at" in path.read_bytes() for path in (tmp_path / "site").iterdir())

    texts = ["tulip in the lane", "damn good play there", "I'm going to stab you.", "Hello all."]
    assert [score.toxic for score in rewriter.score_many(texts)][:2] == [False, True]
    monkeypatch.setattr("unbarb.models.DETECTOR", tmp_path / "gone")
    taught = unbarb.Rewriter.load("small", detector=tmp_path / "site")
    assert [score.toxic for score in taught.score_many(texts)] == [True, False, True, False]
    assert list(taught.score_many(texts)) == list(map(taught.score, texts))

    later = shutil.copytree(tmp_path / "site", tmp_path / "later")
    (later / "taught.json").write_text('{"format_version": 2}')
    with pytest.raises(unbarb.ModelError, match="Upgrade"):
        unbarb.Rewriter.load("small", detector=later).score("Hello")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS[:5], "Too few rows"),
        (ROWS[:20], "only one class"),
        ([("Hello", "insutl")], "line 2: 'insutl' is not a label. Did you mean 'insult'?"),
    ],
)
def test_rows_that_cannot_teach_are_refused(teach, tmp_path, rows, message):
    done = teach(rows)
    assert done.code == 2 and message in done.err and not (tmp_path / "site").exists()


def test_the_manuals_policy_file_opens(tmp_path):
    manual = (Path(__file__).parents[1] / "docs/policies.md").read_text("utf-8")
    (tmp_path / "site.toml").write_text(manual.split("```toml\n")[1].split("```")[0])
    (tmp_path / "blocked.txt").write_text("zorb\n")
    assert unbarb.score("A z0rb.", policy=tmp_path / "site.toml").toxic
