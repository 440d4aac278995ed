import hashlib
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from unbarb import InputError
from unbarb.corpora import comments, download, generator_mix, unpaired
from unbarb.corpora.labelled import Label, LabelledSentence
from unbarb.corpora.rounds import Rounds
from unbarb.corpora.splits import make_splits, overlap_key
from unbarb.files.pairs import Example


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The one file of a corpus, on a local server that a test manifest pins."""
    path = tmp_path / "site/toy/data.txt"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"hello")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/toy/data.txt"
        sha256 = hashlib.sha256(b"hello").hexdigest()
        (tmp_path / "manifest.tsv").write_text(
            f"file\tsha256\turl\ntoy/data.txt\t{sha256}\t{url}\n"
        )
        monkeypatch.setattr(download, "MANIFEST", tmp_path / "manifest.tsv")
        monkeypatch.setenv("UNBARB_CACHE", str(tmp_path / "cache"))
        yield path
        server.shutdown()


def test_a_download_is_cached(served):
    assert download.fetch("toy/data.txt").read_bytes() == b"hello"
    served.unlink()
    assert download.fetch("toy/data.txt").read_bytes() == b"hello"


def test_a_changed_or_missing_download_is_an_error(served):
    served.write_bytes(b"changed")
    with pytest.raises(InputError, match="SHA-256"):
        download.fetch("toy/data.txt")
    served.unlink()
    with pytest.raises(InputError, match="set UNBARB_DATA"):
        download.fetch("toy/data.txt")


def test_a_data_folder_is_used_and_checked(served, monkeypatch):
    monkeypatch.setenv("UNBARB_DATA", str(served.parents[1]))
    assert download.fetch("toy/data.txt") == served
    served.write_bytes(b"changed")
    with pytest.raises(InputError, match="SHA-256"):
        download.fetch("toy/data.txt")


def test_splits_are_by_source_and_leave_out_the_test_set():
    rows = [
        Example(form.format(n), ("x",)) for n in range(400) for form in ("It is {}!", "it is {} .")
    ]
    splits = make_splits(rows, share=0.25, test=[Example("IT IS 7", ("y",))])
    train, validation = (
        {overlap_key(e.source) for e in part} for part in (splits.train, splits.validation)
    )
    assert (
        not train & validation
        and len(train | validation) == 399
        and "itis7" not in train | validation
    )
    assert 70 < len(validation) < 130
    assert {overlap_key(e.source) for e in make_splits(rows, share=0.1).validation} - {
        "itis7"
    } < validation


def test_comments_are_rebuilt_from_rows_ranges_and_edits(tmp_path, monkeypatch):
    (tmp_path / "clauses.tsv").write_text("c\t1\t0\t11\nt\t1\t12\t25\t1 2 a\t9 11 \n")
    (tmp_path / "held_out.json").write_text('{"toxic": [0], "normal": [1]}')
    table = [{"text": "Unused."}, {"text": "Good\n  Dog. D*rn  Cat!!! Unused."}]
    monkeypatch.setattr(comments, "COMMENT_ROWS", tmp_path)
    monkeypatch.setattr(comments, "rows", lambda _: table)
    monkeypatch.setattr(comments, "jigsaw", lambda kind: [f"{kind} one", f"{kind} DIGIT"])
    assert comments.comment_sentences() == {
        "toxic": ["toxic 2", "darn cat!"],
        "civil": ["normal one", "good dog."],
    }


def test_the_second_set_of_comments_lacks_the_jigsaw_test_sentences(monkeypatch):
    sentences = {"toxic": ["darn cat 2 .", "darn dog"], "civil": ["Darn cat 2", "good dog"]}
    monkeypatch.setattr(unpaired, "comment_sentences", lambda: sentences)
    monkeypatch.setattr(comments, "jigsaw", lambda _: [*["darn cat DIGIT"] * 1000, "darn dog"])
    assert unpaired.load_unpaired("comments", 0).train == sentences
    kept = unpaired.load_unpaired("comments-2", 0).train
    assert kept == {"toxic": ["darn dog"], "civil": ["good dog"]}


def test_the_generators_pairs_are_restyled_alike_on_both_sides(monkeypatch):
    rude = Label(frozenset(["profanity"]), frozenset())
    rows = [
        LabelledSentence(f"Don't move damn chair {n}, Jo.", rude, f"Don't move chair {n}, Jo.", 1)
        for n in range(300)
    ]
    monkeypatch.setattr(generator_mix, "labelled_sentences", lambda: rows)
    monkeypatch.setattr(generator_mix, "graded_rewrites", list)
    examples = generator_mix.generator_mix(Rounds())
    assert examples == generator_mix.generator_mix(Rounds())
    for example in examples:
        assert re.sub(r"(?<=move ).+(?=chair)", "", example.source) == example.references[0]
    assert {"Don't", "don't", "don"} <= {example.source.split()[0] for example in examples}
