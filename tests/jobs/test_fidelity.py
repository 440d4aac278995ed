"""Nothing else in a file changes."""

import csv
import datetime
import gzip
import io
import json
import re
import zipfile
from pathlib import Path

import openpyxl
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

RUDE, CIVIL = "Who moved my damn chair?", "Who moved my chair?"
SHEET = "xl/worksheets/sheet1.xml"


def parts(path):
    with zipfile.ZipFile(path) as book:
        return {name: book.read(name) for name in book.namelist()}


def test_a_workbook_gains_cells_and_loses_no_byte(rewrite, tmp_path):
    book = openpyxl.Workbook()
    sheet, validation = book.active, DataValidation("whole", sqref="A2:A9")
    for row in [["id", "body"], [777, RUDE], [2, "One_x000D_\ntwo _x005F_x0041_ _xFFFF_"]]:
        sheet.append(row)
    sheet.add_table(Table(displayName="posts", ref="A1:B3"))
    sheet.add_data_validation(validation)
    sheet.row_dimensions[3].hidden, sheet.column_dimensions["B"].width = True, 44
    sheet["H2"].number_format = "0.0"
    book.save(tmp_path / "made.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as file:
        for name, data in parts(tmp_path / "made.xlsx").items():
            file.writestr(name, data.replace(b">777<", b">1234567890123456789<"))
    assert rewrite("a.xlsx", None, to="b.xlsx").code == 0

    before, after = (parts(tmp_path / name) for name in ("a.xlsx", "b.xlsx"))
    after[SHEET] = re.sub(rb'(?s)<c r="[C-E]\d".*?</c>', b"", after[SHEET])
    assert after == before
    rows = map(json.loads, rewrite("b.xlsx", None, "--column=body", "--json").out.splitlines())
    assert [row["body_civil"] for row in rows] == [CIVIL, "One\r\ntwo _x0041_ \uffff"]


def test_what_xml_cannot_hold_survives_a_new_workbook(rewrite):
    row = {"body": "a\r\n\ufffe\x01 _x0041_", "n": 0.1 + 0.2}
    rewrite("a.jsonl", json.dumps(row), "--column=body", to="b.xlsx")
    assert json.loads(rewrite("b.xlsx", None, "--column=body", "--json").out).items() >= row.items()


@pytest.mark.parametrize("far", [True, False])
def test_int96_times_keep_their_range_or_their_nanoseconds(rewrite, tmp_path, far):
    times = pa.array([datetime.datetime(9999, 12, 31)]) if far else pa.array([1], "timestamp[ns]")
    table = pa.table({"body": [RUDE], "at": times})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    rewrite("a.parquet", None, "--column=body", to="b.parquet")
    found = pq.read_table(tmp_path / "b.parquet", coerce_int96_timestamp_unit=times.type.unit)
    assert found["at"].chunk(0) == times


def test_nan_in_a_map_and_a_dotted_name_beside_a_struct(rewrite, tmp_path):
    scores = pa.array([[("a", float("nan"))]], pa.map_(pa.string(), pa.float64()))
    columns = {"user": [{"body": "Hi"}], "user.body": [RUDE], "scores": scores}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    row = json.loads(rewrite("a.parquet", None, "--column=user.body").out)
    assert (row["user.body_civil"], row["scores"]) == (CIVIL, [["a", None]])


def test_one_column_is_written_with_commas(rewrite):
    rows = csv.reader(io.StringIO(rewrite("a.csv", "body\nWell, hello\nHi\n").out))
    assert [row[:2] for row in rows] == [["body", "body_civil"], ["Well, hello"] * 2, ["Hi"] * 2]


def test_a_table_without_a_header_gets_none(rewrite):
    assert rewrite("a.csv", f"7,{RUDE}\n", "--no-header").out.startswith(
        f"7,{RUDE},{CIVIL},rewritten,"
    )


def test_a_file_that_is_cut_short_says_how_far_it_was_read(rewrite):
    data = gzip.compress("".join(f"{n},Part {n**3}\n" for n in range(5000)).encode())
    read = re.search(r"([\d,]+) rows were read", rewrite("a.csv.gz", data[: len(data) // 2]).err)
    assert 2000 < int(read[1].replace(",", "")) < 3000


def test_no_file_is_deleted_or_replaced_while_it_is_open_as_windows_demands(rewrite, monkeypatch):
    faults = []

    def watched(action):
        def act(path, *others, **settings):
            held = {file.path for file in psutil.Process().open_files()}
            faults.extend(held & set(map(str, (path, *others))))
            return action(path, *others, **settings)

        return act

    for name in ("unlink", "replace"):
        monkeypatch.setattr(Path, name, watched(getattr(Path, name)))
    assert rewrite("a.csv", f"body\n{RUDE}\n", "--drop-rows=toxic", to="b.csv").code == 0
    assert not faults
