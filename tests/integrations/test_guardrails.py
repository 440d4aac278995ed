"""Guardrails pins other versions of several packages, so scripts/test-guardrails runs this."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

import pytest
from stand_ins import load

pytestmark = pytest.mark.skipif(not find_spec("guardrails"), reason="Needs the guardrails extra.")


@pytest.fixture(autouse=True)
def _no_telemetry(tmp_path, monkeypatch):
    (tmp_path / ".guardrailsrc").write_text("enable_metrics=false\nuse_remote_inferencing=false\n")
    monkeypatch.setenv(
        "HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
    )
    settings = {
        "HOME": tmp_path,
        "OTEL_SDK_DISABLED": "true",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))


def test_the_fix_is_the_rewrite():
    from guardrails import Guard
    from guardrails.errors import ValidationError

    from unbarb.integrations.guardrails import Civil

    guard = Guard().use(Civil(load()))
    assert [guard.validate(text).validated_output for text in ("The darn bus.", "Hi.")] == [
        "The bus.",
        "Hi.",
    ]
    with pytest.raises(ValidationError, match="not civil: threat"):
        Guard().use(Civil(load(), on_fail="exception")).validate("I will stab you.")


def test_the_manuals_example():
    manual = (Path(__file__).parents[2] / "docs/integrations.md").read_text("utf-8")
    exec(re.search(r"(?s)```python\n(from guardrails.*?)```", manual)[1], {})
