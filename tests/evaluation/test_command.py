import json

import pytest
import tiny

PAIRS = tiny.toy_pairs(8)


@pytest.fixture
def evaluate(run, judges, tmp_path):
    data = tiny.write_pairs(tmp_path / "pairs.csv", PAIRS)
    flags = [f"--judge={role}={name}" for role, name in judges.items()]
    return lambda *arguments: run("evaluate", "--dataset", data, *flags, *arguments)


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def test_models_files_and_baselines_are_scored_together(evaluate, bases, tmp_path):
    mine = write(tmp_path / "mine.txt", [reference for _, reference in PAIRS])
    systems = ["--model", bases["t5"], "--outputs", mine, "--outputs", mine, "--baseline", "copy"]
    done = evaluate(*systems, "--json", "--scores", tmp_path / "scores.jsonl")
    records = [json.loads(line) for line in done.out.splitlines()]
    assert [record["name"] for record in records] == [str(bases["t5"]), "mine", "mine #2", "copy"]
    assert records[1]["chrf"] == 100 and records[3]["j"] == records[3]["copies"] == 1
    assert records[2]["comparisons"]["mine"]["j"]["difference"] == 0
    assert sum(grade["sentences"] for grade in records[0]["by_difficulty"].values()) == 8
    assert all(part in records[0]["signature"] for part in ("sta=sta@", "data=", "unbarb="))
    assert len((tmp_path / "scores.jsonl").read_text().splitlines()) == 4 * 8


def test_the_wrong_number_of_lines_gives_both_counts(evaluate, tmp_path):
    done = evaluate("--outputs", write(tmp_path / "short.txt", ["cat"] * 7))
    assert done.code == 2 and "7 lines, but there are 8 sources" in done.err


def test_the_report_is_self_contained_and_escapes_text(evaluate, tmp_path):
    hostile = write(tmp_path / "<b>$x^$.txt", ["<script>alert(1)</script>"] * 8)
    done = evaluate(
        "--outputs", hostile, "--baseline", "copy", "--report", tmp_path / "report.html"
    )
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page and "<b>" not in page and " src=" not in page
    assert "&lt;script&gt;" in page and "<svg" in page and "J by difficulty" in page
    assert "Paired test against <b>" in done.out


def test_no_input_is_overwritten(evaluate, tmp_path):
    done = evaluate("--baseline", "copy", "--scores", tmp_path / "pairs.csv")
    assert done.code == 2 and (tmp_path / "pairs.csv").read_text().startswith("source")


def test_a_sheet_is_sampled_and_never_replaced(evaluate, tmp_path):
    flags = ["--baseline", "copy", "--baseline", "references", "--sample", 3]
    assert evaluate(*flags, "--sheet", tmp_path / "sheet.csv").code == 0
    assert len((tmp_path / "sheet.csv").read_text().splitlines()) == 1 + 3 * 2
    assert "may be in use" in evaluate(*flags, "--sheet", tmp_path / "sheet.csv").err


def test_the_pipeline_scores_an_unresolved_text_as_zero(run, judges, rewriter, tmp_path):
    data = write(tmp_path / "sources.txt", ["The damn bus is late.", "I'm going to stab you."])
    flags = [f"--judge={role}={name}" for role, name in judges.items()]
    record = json.loads(run("evaluate", "--dataset", data, *flags, "--pipeline", "--json").out)
    assert record["coverage"] == record["sta"] == 0.5 and "bleu" not in record
