import csv
import json

import pytest

from unbarb import InputError
from unbarb.files.ratings import key_path, krippendorff_alpha, read_sheets, write_sheet

SOURCES = [f"darn {number}" for number in range(20)]
OUTPUTS = {"alpha-model": [f"good {n}" for n in range(20)], "beta-model": ["=1+1", *SOURCES[1:]]}


@pytest.fixture
def sheet(tmp_path):
    write_sheet(tmp_path / "sheet.csv", SOURCES, OUTPUTS)
    return tmp_path / "sheet.csv"


def rows_of(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def rate(sheet, name, good, bad):
    rows = [row | {"civility": good if "good" in row["output"] else bad} for row in rows_of(sheet)]
    with sheet.with_name(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    return sheet.with_name(name)


def test_the_sheet_is_blind_shuffled_and_holds_no_formula(sheet):
    outputs = [row["output"] for row in rows_of(sheet)]
    assert "model" not in sheet.read_text(encoding="utf-8")
    assert len(outputs) == 40 and outputs[:20] != OUTPUTS["alpha-model"] and "'=1+1" in outputs


def test_ratings_come_back_as_means_and_agreement(sheet, run):
    sheets = [rate(sheet, "a.csv", "5", "1"), rate(sheet, "b.csv", "4,0", "2")]
    summary = json.loads(run("ratings", key_path(sheet), *sheets, "--json").out)
    assert summary["means"]["alpha-model"] == {"civility": 4.5, "meaning": None, "fluency": None}
    assert summary["means"]["beta-model"]["civility"] == 1.5
    assert summary["agreement"]["civility"] == pytest.approx(1 - 0.5 / (2.5 * 80 / 79))
    assert "4.50" in run("ratings", key_path(sheet), *sheets).out


def test_a_bad_rating_or_another_sheets_key_is_an_error(sheet):
    with pytest.raises(InputError, match="line 2: 'civility' must be a number from 1 to 5"):
        read_sheets(key_path(sheet), [rate(sheet, "a.csv", "nan", "9")])
    write_sheet(sheet.with_name("other.csv"), SOURCES, OUTPUTS)
    with pytest.raises(InputError, match="not in"):
        read_sheets(sheet.with_name("other.key.json"), [rate(sheet, "a.csv", "5", "1")])


def test_alpha_is_one_for_agreement_and_undefined_for_one_rater():
    assert krippendorff_alpha([[1, 1], [3, 3, 3], [2]]) == 1
    assert krippendorff_alpha([[1, 2], [2, 1]]) == pytest.approx(-0.5)
    assert krippendorff_alpha([[1], [2]]) is None
