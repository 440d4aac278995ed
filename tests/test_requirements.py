import tomllib
from pathlib import Path

from packaging.requirements import Requirement


def test_a_typer_that_cannot_read_literal_options_is_ruled_out():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    [typer] = (r for r in map(Requirement, project["project"]["dependencies"]) if r.name == "typer")
    assert "0.18.0" not in typer.specifier
