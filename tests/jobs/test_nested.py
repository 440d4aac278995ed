"""--select, several columns, compression, dropped rows and reports."""

import datetime
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen, zstd

from unbarb.files.formats.json_text import string_edits
from unbarb.files.selection import strings_in
from unbarb.results import apply_edits

RUDE, CIVIL, THREAT = "Who moved my damn chair?", "Who moved my chair?", "I'm going to stab you."
REPLIES = "--select", "$.messages[?@.role=='assistant'].content"
CHAT = (
    '{"z": 1.10, "id": 123456789012345678901234, "messages": [{"role": "user", "content": "%s"},'
    ' {"role":"assistant","content":"%s"}, {"role": "assistant", "content": null}], "a": "\\u00e9"}'
)
VALUES = st.recursive(
    st.text(max_size=4) | st.integers() | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
)


@given(VALUES, st.sampled_from([None, 1]), st.booleans())
def test_every_string_can_be_replaced_where_it_is(value, indent, escapes):
    text = json.dumps(value, indent=indent, ensure_ascii=escapes)
    changes = {location: f'"{old}\\é' for location, old in strings_in(value)}
    assert dict(strings_in(json.loads(apply_edits(text, string_edits(text, changes))))) == changes


@pytest.mark.parametrize(
    ("name", "shape", "path"),
    [
        ("a.jsonl", "{0}\r\n\r\n{{}}\r\n{0}", REPLIES[1]),
        ("a.json", "{0}\n{0}\n", REPLIES[1]),
        ("a.json", "{0}", "$.messages[-2].content"),
        ("a.json", "[\n  {0},\n  {0}\n]\n", "$[*].messages[1].content"),
    ],
)
def test_selected_strings_change_and_nothing_else_does(rewrite, tmp_path, name, shape, path):
    rewrite(name, shape.format(CHAT % (RUDE, RUDE)), "--select", path, to=f"b{name}")
    assert (tmp_path / f"b{name}").read_bytes() == shape.format(CHAT % (RUDE, CIVIL)).encode()


def test_a_path_that_matches_no_string_shows_some_that_would(rewrite):
    for flags in (["--select=$.messages"], ["--column=content"], ["--check"]):
        done = rewrite("a.jsonl", CHAT % (RUDE, RUDE), *flags)
        assert done.code == 2 and "$.messages[*].content" in done.err
    assert "not a JSONPath" in rewrite("a.jsonl", None, "--select=messages[").err


def test_parquets_lists_structs_and_maps(rewrite, tmp_path):
    def table(text):
        at = datetime.datetime(2020, 1, 1)
        turn = {"role": "assistant", "content": text, "at": at, "n": 2**62 + 1}
        return pa.table(
            {
                "messages": [None, [{**turn, "role": "user", "content": RUDE}, None, turn], []],
                "notes": pa.array(
                    [[("a", text)], None, []], pa.map_(pa.string(), pa.large_string())
                ),
                "kind": pa.array([text, None, "Hi"]).dictionary_encode(),
            }
        )

    pq.write_table(table(RUDE), tmp_path / "a.parquet")
    rewrite("a.parquet", None, *REPLIES, "--select=$.notes.a", "--select=$.kind", to="b.parquet")
    before, after = (pq.read_table(tmp_path / name) for name in ("a.parquet", "b.parquet"))
    assert after.to_pylist() == table(CIVIL).to_pylist() and after.schema == before.schema


def test_every_named_column_is_done(rewrite):
    done = rewrite(
        "a.csv", f"title,body\n{RUDE},{THREAT}\n", "--column=title", "--column=body", "--json"
    )
    row = json.loads(done.out)
    assert (row["title_civil"], row["body_status"]) == (CIVIL, "unresolved")


@pytest.mark.parametrize("suffix", ["gz", "zst", "bz2", "xz"])
def test_compressed_files_and_one_that_is_cut_short(rewrite, tmp_path, suffix):
    source = tmp_path / f"a.jsonl.{suffix}"
    with xopen(source, "wt", threads=0) as file:
        file.write(CHAT % ("Hi", RUDE))
    rewrite(source.name, None, *REPLIES, to=f"b.jsonl.{suffix}")
    with xopen(tmp_path / f"b.jsonl.{suffix}", threads=0) as file:
        assert file.read() == CHAT % ("Hi", CIVIL)
    assert "rows were read" in rewrite(source.name, source.read_bytes()[:-5], *REPLIES).err


def test_a_dump_with_a_long_window_and_no_other_suffix(rewrite):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    data = packer.compress(json.dumps({"body": RUDE}).encode()) + packer.flush()
    assert json.loads(rewrite("RC_2020-01.zst", data, "--column=body").out)["body_civil"] == CIVIL


@pytest.mark.parametrize("suffix", ["csv", "jsonl.gz", "parquet", "xlsx"])
@pytest.mark.parametrize(("mode", "kept"), [("unresolved", 2), ("toxic", 1)])
def test_dropped_rows_go_to_a_second_file(rewrite, suffix, mode, kept):
    texts = ["Hello there.", RUDE, THREAT]
    rewrite("in.csv", "\n".join(["body", *texts]), to=f"a.{suffix}", task="score")
    rewrite(f"a.{suffix}", None, "--column=body", "--drop-rows", mode, to=f"b.{suffix}")
    found = [
        rewrite(f"{name}.{suffix}", None, "--column=body", "--json").out
        for name in ("b", "b.dropped")
    ]
    bodies = [[json.loads(line)["body"] for line in out.splitlines()] for out in found]
    assert bodies == [texts[:kept], texts[kept:]]


def test_a_documents_items_are_its_rows(rewrite, tmp_path):
    items = [{"t": THREAT}, {"t": RUDE}, 7, {"t": THREAT}]
    data = json.dumps({"name": "a", "items": items}, indent=1)
    rewrite("a.json", data, "--select=$..t", "--drop-rows=unresolved", to="b.json")
    found = [json.loads((tmp_path / f"{n}.json").read_text())["items"] for n in ("b", "b.dropped")]
    assert found == [[{"t": CIVIL}, 7], [{"t": THREAT}] * 2]
    assert ":8: toxic" in rewrite("a.json", None, "--select=$..t", "--check").out


def test_a_report_counts_and_keeps_texts_as_text(run, tmp_path, browser):
    (tmp_path / "in").mkdir()
    trap = "<img src=x onerror=alert(1)>"
    (tmp_path / "in/a.txt").write_text(f"Hello\n{trap} {RUDE}\n{THREAT}")
    (tmp_path / "in/b.txt").write_text(RUDE)
    reports = "--report", tmp_path / "r.html", "--report", tmp_path / "r.json"
    run(
        "rewrite",
        "--input",
        tmp_path / "in",
        "--output",
        tmp_path / "out",
        "--drop-rows=unresolved",
        *reports,
    )
    report = json.loads((tmp_path / "r.json").read_text())
    assert report["statuses"] == {"clean": 1, "rewritten": 2, "unresolved": 1}
    assert (report["categories"]["threat"], report["dropped_rows"]) == (1, 1)
    assert [file["texts"] for file in report["files"]] == [3, 1]
    assert report["edits"] == [{"old": "damn", "new": "", "count": 2}]
    assert (tmp_path / "out.dropped/a.txt").read_text() == f"{THREAT}\n"
    page = browser.new_page()
    page.goto((tmp_path / "r.html").as_uri())
    assert trap in page.inner_text("ol") and not page.locator("img").count()


def test_a_path_must_match_in_one_of_many_files(run, tmp_path):
    (tmp_path / "in").mkdir()
    for name, text in (("a", '{"messages": []}'), ("b", CHAT % ("Hi", RUDE))):
        (tmp_path / f"in/{name}.jsonl").write_text(text)
    flags = "rewrite", "--input", tmp_path / "in", "--output", tmp_path / "out"
    assert "matches no string" in run(*flags, "--select=$.body").err
    assert "1 text: 1 rewritten" in run(*flags, *REPLIES).err
