"""Encodings and delimiters that the user does not name."""

import pytest

from unbarb.files.formats.base import TableOptions
from unbarb.files.formats.delimited import Delimited
from unbarb.files.text import read_lines

WESTERN = ["£5", "ß", "ÀÉÎ", "PERÒ", "it’s “fine”…", "%PDF-é", "a\x1b[0m é", "plain"]
CASES = [(text, "cp1252") for text in WESTERN] + [
    (mark + text, encoding)
    for text in [*WESTERN, "😊", "¯\\_(ツ)_/¯", '<meta charset="windows-1252"> é']
    for mark, encoding in [("", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]
]


@pytest.mark.parametrize(("text", "encoding"), CASES, ids=ascii)
def test_one_short_line_is_enough_to_tell_the_encoding(tmp_path, caplog, text, encoding):
    for end in ("", "\r\n"):
        (tmp_path / "a.txt").write_bytes((text + end).encode(encoding))
        assert read_lines(tmp_path / "a.txt") == [text.removeprefix("\ufeff")]
    assert ("Windows-1252" in caplog.text) == (encoding == "cp1252" and not text.isascii())


@pytest.mark.parametrize(
    ("name", "data", "first"),
    [
        ("a.csv", b"Name, first;Score\nAnn, B;1,5\nBo;2\nCy;3\n", ["Ann, B", "1,5"]),
        ("a.csv", b"size, cm;id;body\n1,5;1;Hi\n2,5;2;Ho\n", ["1,5", "1", "Hi"]),
        ("a.csv", b"a;b,id\n\xc3\xa9;x,1\n\xff,2\n\0,3\n", ["é;x", "1"]),
        ("a.tsv", b"a,b,c\tid\n1,2,3\t4\n", ["1,2,3", "4"]),
    ],
)
def test_a_header_that_holds_two_delimiters_is_split_at_the_right_one(tmp_path, name, data, first):
    (tmp_path / name).write_bytes(data)
    assert next(Delimited(tmp_path / name, TableOptions()).rows()).values == first


def test_a_lone_column_keeps_its_unquoted_commas(tmp_path):
    (tmp_path / "a.csv").write_text("body\nwell, no\nyes; so\n")
    rows = Delimited(tmp_path / "a.csv", TableOptions(["body"])).rows()
    assert [row.values for row in rows] == [["well, no"], ["yes; so"]]
