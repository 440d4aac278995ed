import csv
import datetime
import gzip
import io
import json
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

RUDE, CIVIL = "Who moved my damn chair?", "Who moved my chair?"
CLEAN = f'id,body\n007,{RUDE}\n2,"Café; it’s ""fine"",\nthanks"\n3,\n4,42\n'
EXPECTED = [
    ["007", RUDE, CIVIL, "rewritten"],
    ["2", 'Café; it’s "fine",\nthanks', 'Café; it’s "fine",\nthanks', "clean"],
    ["3", "", "", "clean"],
    ["4", "42", "42", "clean"],
]


def parse(text, delimiter=","):
    return list(csv.reader(io.StringIO(text.lstrip("\ufeff"), newline=None), delimiter=delimiter))


@pytest.mark.parametrize("flags", [["--column", "body"], []])
@pytest.mark.parametrize(
    ("name", "data", "delimiter"),
    [
        ("clean.csv", CLEAN, ","),
        ("bom.csv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), ","),
        ("unicode.csv", CLEAN.encode("utf-16"), ","),
        ("big-endian.csv", f"\ufeff{CLEAN}".encode("utf-16-be"), ","),
        ("windows.csv", CLEAN.encode("cp1252"), ","),
        ("old-mac.csv", CLEAN.replace("\n", "\r"), ","),
        ("spaced.csv", CLEAN.replace("body", " Body ").replace("\n3,", "\n\n,\n3"), ","),
        ("title.csv", f"Comments of March\n\n{CLEAN.rstrip()}", ","),
        ("semicolons.csv", CLEAN.replace(",", ";").replace('"";', '"",'), ";"),
        ("tabs.tsv", CLEAN.replace(",", "\t").replace('""\t', '"",'), "\t"),
        ("zipped.CSV.gz", gzip.compress(CLEAN.encode()), ","),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_table_gives_the_same_rows_however_it_was_saved(rewrite, name, data, delimiter, flags):
    done = rewrite(name, data, *flags)
    header, *rows = (row for row in parse(done.out, delimiter) if len(row) == 5)
    assert [name.lower() for name in header[2:]] == ["body_civil", "body_status", "body_toxicity"]
    assert [row[:4] for row in rows] == EXPECTED
    assert float(rows[0][4]) > 0.5 > float(rows[1][4])
    assert "4 rows: 3 clean, 1 rewritten." in done.err


def test_every_byte_of_a_csv_is_kept(rewrite, tmp_path):
    rewrite("a.csv", 'Title\r\n\r\n"id",body\r\n"1",Hi\r\n,\r\n', "--column=body", to="b.csv.gz")
    lines = gzip.decompress((tmp_path / "b.csv.gz").read_bytes()).split(b"\r\n")
    assert lines[:3] == [b"Title", b"", b'"id",body,body_civil,body_status,body_toxicity']
    assert lines[3].startswith(b'"1",Hi,Hi,clean,0.') and lines[4:] == [b",", b""]


def test_windows_text_far_into_a_file_is_read(rewrite):
    done = rewrite("a.csv", ("body\n" + "Hello\n" * 20_000 + "Café\n").encode("cp1252"))
    assert parse(done.out)[-1][:2] == ["Café", "Café"]


def test_plain_text_gives_a_line_for_each_line(rewrite):
    assert rewrite("a.txt", f"{RUDE}\r\n\r\n=1, 2").out == f"{CIVIL}\r\n\r\n=1, 2\n"
    assert json.loads(rewrite("a.txt", RUDE, "--json").out)["text_civil"] == CIVIL
    assert float(rewrite("a.txt", RUDE, task="score").out) > 0.5


def test_json_lines_keep_their_own_spelling(rewrite):
    first = f'{{"n":1.10,"big":123456789012345678901,"body":"{RUDE}","t":["\\u00e9"]'
    lines = rewrite("a.jsonl", f'{first}}}\n\n{{}}\n{{"body": 7}}').out.splitlines()
    assert lines[0].startswith(first)
    assert [json.loads(line)["body_civil"] for line in lines] == [CIVIL, "", "7"]
    assert rewrite("empty.jsonl", "", "--column=body").code == 0


def test_parquet_keeps_its_types(rewrite, tmp_path):
    columns = {
        "id": pa.array([1, 2], pa.int8()),
        "at": pa.array([1, None], pa.timestamp("ns", "UTC")),
        "price": [Decimal("1.10"), None],
        "tags": [[{"a": 1}], []],
        "body": pa.array([RUDE, None]).dictionary_encode(),
    }
    pq.write_table(pa.table(columns, metadata={"by": "us"}), tmp_path / "a.parquet")
    assert rewrite("a.parquet", None, "--column=body", to="b.parquet").code == 0
    before, after = (pq.read_table(tmp_path / name) for name in ("a.parquet", "b.parquet"))
    assert after.select(list(columns)).equals(before, check_metadata=True)
    assert after["body_civil"].to_pylist() == [CIVIL, ""]
    assert after.schema.field("body_toxicity").type == pa.float64()


def test_a_workbook_keeps_its_cells_and_text_stays_text(rewrite, tmp_path):
    book, day = openpyxl.Workbook(), datetime.datetime(2020, 3, 1)
    book.active.append(["Notes"])
    sheet = book.create_sheet("Data")
    for row in [["March"], [], ["id", "Body"], ["007", RUDE, day], [], [7, "=1+1", "=A6*2"]]:
        sheet.append(row)
    sheet["B6"].data_type, sheet["A6"].number_format = "s", "000"
    book.save(tmp_path / "a.xlsx")
    assert rewrite("a.xlsx", None, "--column=body", to="b.xlsx").code == 0
    copy = openpyxl.load_workbook(tmp_path / "b.xlsx")
    assert [row[:5] for row in copy["Data"].values] == [
        ("March", *[None] * 4),
        (None,) * 5,
        ("id", "Body", None, "body_civil", "body_status"),
        ("007", RUDE, day, CIVIL, "rewritten"),
        (None,) * 5,
        (7, "=1+1", "=A6*2", "=1+1", "clean"),
    ]
    assert [cell.data_type for cell in copy["Data"][6]] == ["n", "s", "f", "s", "s", "n"]
    assert (copy["Data"]["A6"].number_format, copy.active["A1"].value) == ("000", "Notes")
    assert "--sheet" in rewrite("a.xlsx", None).err
    assert "'=1+1" in rewrite("a.xlsx", None, "--sheet=Data", "--column=body").out


@pytest.mark.parametrize("middle", ["b.tsv", "b.jsonl", "b.parquet", "b.xlsx"])
def test_a_table_survives_another_format_and_no_column_is_overwritten(rewrite, middle):
    rewrite("a.csv", CLEAN, to=middle)
    rows = list(map(json.loads, rewrite(middle, None, "--column=body", "--json").out.splitlines()))
    assert [[row[name] or "" for name in list(row)[:4]] for row in rows] == EXPECTED
    assert list(rows[0])[5:] == ["body_civil_2", "body_status_2", "body_toxicity_2"]


def test_a_new_cell_never_starts_a_formula_unless_that_is_allowed(rewrite):
    table = "body\n=1+1\n @sam hello\n"
    assert [row[:2] for row in parse(rewrite("a.csv", table).out)[1:]] == [
        ["=1+1", "'=1+1"],
        [" @sam hello", "' @sam hello"],
    ]
    assert parse(rewrite("a.csv", table, "--no-formula-guard").out)[1][1] == "=1+1"
    assert '\t\'"=1" ok\t' in rewrite("a.tsv", 'id\tbody\n1\t"=1" ok\n').out


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("a.csv", b"2,well, well", "3 cells under a header of 2"),
        ("a.csv", b'2,"never closed', "double quote"),
        ("a.csv", b"2,caf\xe9", "--encoding"),
        ("a.csv", b"2," + b"long " * 20, "limit is 50"),
        ("a.jsonl", b'{"body": "cut', "not valid JSON"),
        ("a.jsonl", b'{"body": ["one"]}', "holds a list"),
    ],
)
def test_a_bad_row_stops_the_run_or_is_marked(rewrite, tmp_path, name, bad, cause):
    good = ["id,body", "1,Café", f"3,{RUDE}"]
    if name == "a.jsonl":
        good = [json.dumps({"body": text}) for text in ("Hi", "Café", RUDE)]
    data = b"\n".join([good[0].encode(), good[1].encode(), bad, good[2].encode()])
    flags = "--column=body", "--max-characters=50"
    stopped = rewrite(name, data, *flags, to=f"out-{name}")
    assert stopped.code == 2 and "line 3: " in stopped.err and cause in stopped.err
    assert [path.name for path in tmp_path.iterdir()] == [name]

    kept = rewrite(name, data, *flags, "--on-error=keep", to=f"out-{name}")
    *_, marked, last = (tmp_path / f"out-{name}").read_bytes().splitlines()
    assert kept.code == 0 and "1 error" in kept.err
    assert b"error" in marked and bad[-4:-1] in marked and CIVIL.encode() in last


@pytest.mark.parametrize(
    ("name", "data", "flags", "message"),
    [
        ("a.csv", "id,title,body\n1,Hi all,Hello\n", [], "--column: 'title', 'body'."),
        ("a.csv", "id,body\n1,Hello\n", ["--column=text"], "It has: 'id', 'body'."),
        ("a.csv", "body,body\na,b\n", ["--column=body"], "2 columns named"),
        ("a.csv", "", [], "is empty"),
        ("a.csv", CLEAN.encode("utf-16-le"), [], "--encoding"),
        ("a.csv", CLEAN, ["--encoding=klingon"], "Unknown encoding"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], [], "cut short"),
        ("a.xlsx", CLEAN, [], "as a workbook"),
        ("a.parquet", CLEAN, [], "as Parquet"),
        ("a.json", '[{"body": "Hi"}]\n', ["--column=body"], "not JSON Lines"),
        ("a.xls", CLEAN, [], "does not take"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_an_unusable_file_names_its_cause(rewrite, name, data, flags, message):
    done = rewrite(name, data, *flags)
    assert (done.code, done.out) == (2, "") and message in done.err


def test_check_names_places_and_never_words(rewrite, run, tmp_path):
    done = rewrite("a.csv", f"body\nHello\n{RUDE}\nDas ist ein sehr schönes Haus.\n", "--check")
    assert done.code == 1 and done.out.startswith(f"{tmp_path / 'a.csv'}:3: toxic")
    assert "a.csv:4: not English" in done.err and "damn" not in done.out + done.err
    (tmp_path / "b.txt").write_text("Hello")
    assert run("score", "--check", "--input", tmp_path / "b.txt", tmp_path / "a.csv").code == 1
    assert run("score", "--check", "Hello").code == 0
    assert run("rewrite", "--check", stdin=RUDE.encode()).code == 1


@pytest.mark.parametrize("text", ["£5", "¯\\_(ツ)_/¯", "see you soon\u200b", "🙂"])
def test_short_utf8_is_never_taken_for_windows_text(rewrite, text):
    assert parse(rewrite("a.csv", f"body\n{text}\n").out)[1][0] == text


@pytest.mark.parametrize(
    ("name", "data", "warning"),
    [
        ("a.csv", "id,body,likes\n1,first line\nrest,5\n", "line 2: fewer cells"),
        ("a.csv", "Body\nid,body\n1,Hi\n2,Ho\n", "line 2: taken as the header"),
        ("a.csv", "body\nÀÉÎ\n".encode("cp1252"), "read as Windows-1252"),
        ("a.jsonl", '{"body": "Hi"}\n{"text": "Ho"}', "line 2: no field 'body'"),
    ],
)
def test_a_doubtful_reading_gets_a_warning(rewrite, name, data, warning):
    done = rewrite(name, data, "--column=body")
    assert done.code == 0 and warning in done.err


def test_conversion_leaves_the_users_cells_alone(rewrite, tmp_path):
    rewrite("a.tsv", 'n\tn\tn 2\tbody\n-5\t+44\t3\t"code:\n\there"\n', to="b.csv")
    assert [row[:4] for row in parse((tmp_path / "b.csv").read_text())] == [
        ["n", "n 3", "n 2", "body"],
        ["-5", "+44", "3", "code:\n\there"],
    ]
    assert "no one Parquet type" in rewrite("a.jsonl", '{"a": "Hi", "b": {}}', to="b.parquet").err
