import re
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[2] / "docs/integrations.md").read_text("utf-8")


@pytest.mark.parametrize("start", ["import openai", "from googleapiclient"])
def test_the_manuals_clients_work(serve, monkeypatch, start):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    code = re.search(rf"(?s)```python\n({start}.*?)```", MANUAL)[1]
    exec(code.replace("http://127.0.0.1:8000", str(serve(api_key="sesame").base_url)), {})
