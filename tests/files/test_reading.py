import pytest

from unbarb import InputError
from unbarb.files.labelled import read_labelled
from unbarb.files.pairs import Example, read_pairs
from unbarb.files.text import read_lines

EXPECTED = [Example("darn café, it’s shut", ("it’s shut", "café shut")), Example("007", ("7",))]
CLEAN = 'source,reference,reference2\n"darn café, it’s shut",it’s shut,café shut\n007,7,\n'


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("clean.csv", CLEAN.encode()),
        ("bom.csv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("unicode.csv", CLEAN.encode("utf-16")),
        ("windows.csv", CLEAN.encode("cp1252")),
        ("title.csv", f"My pairs, March\n\n{CLEAN},,\n\n".encode()),
        (
            "semicolons.csv",
            " Source ;Reference;REFERENCE\n"
            "darn café, it’s shut;it’s shut;café shut\n007;7".encode(),
        ),
        (
            "tabs.tsv",
            "toxic\tneutral1\tneutral2\n"
            "darn café, it’s shut\tit’s shut\tcafé shut\n007\t7\t".encode(),
        ),
        (
            "lists.jsonl",
            '{"source": "darn café, it’s shut", "references": ["it’s shut", "café shut"]}\n\n'
            '{"source": "007", "reference": 7}'.encode(),
        ),
    ],
)
def test_pairs_read_the_same_however_they_were_saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert read_pairs(tmp_path / name) == EXPECTED


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "one,two\na,b", "needs a header row"),
        ("a.csv", "source,notes\na,b", "holds no pairs"),
        ("a.csv", "source,reference\na,b\nwell, darn,well", "line 3: 3 cells"),
        ("a.csv", 'source,reference\n"a,b\nc,d\n', "double quote"),
        ("a.jsonl", '{"source": "a", "reference": "b"}\n{"sou', "line 2: not valid JSON"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_pairs(tmp_path / name)


def test_a_quote_in_an_unquoted_tsv_is_text(tmp_path):
    (tmp_path / "a.tsv").write_text('source\treference\n"darn it\toh\nthe 9"\tthe nine')
    assert [example.source for example in read_pairs(tmp_path / "a.tsv")] == ['"darn it', 'the 9"']


def test_lines_keep_empty_ones_and_break_only_at_line_ends(tmp_path):
    (tmp_path / "a.txt").write_bytes("one\r\n\r\ntwo\u2028three\x0cfour\r\n".encode())
    assert read_lines(tmp_path / "a.txt") == ["one", "", "two\u2028three\x0cfour"]


def test_a_score_outside_0_to_1_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("text,toxic\nhello,0\nbye,very")
    with pytest.raises(InputError, match="line 3: 'toxic' must be a number"):
        read_labelled(tmp_path / "a.csv")
