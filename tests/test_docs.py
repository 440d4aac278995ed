import re
import subprocess
import sys
from pathlib import Path

import pytest

from unbarb.training import Recipe

ROOT = Path(__file__).parents[1]
RUN_ELSEWHERE = ("from guardrails", "import openai", "from googleapiclient")
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("src/unbarb/weights/*/README.md")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_links_lead_somewhere_and_python_examples_run(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = (page.parent / path if path else page).read_text(encoding="utf-8", errors="ignore")
        headings = re.findall(r"(?m)^#+ (.*)", target)
        anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]
        assert not anchor or anchor in anchors
    if page.name != "files.md":  # Its examples start processes, and are run as a script below.
        for code in re.findall(r"(?s)```python\n(.*?)```", text):
            if not code.startswith(RUN_ELSEWHERE):
                exec(code, {})


def test_every_recipe_key_is_documented():
    text = "".join(
        (ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("training", "unpaired")
    )
    assert [key for key in Recipe.model_fields if f"`{key}`" not in text] == []


def test_the_examples_for_pandas_datasets_and_ray_run():
    text = (ROOT / "docs/files.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"(?s)```python\n(.*?)```", text))
    start = "from unbarb.jobs.cluster import connect; connect('local')"
    subprocess.run([sys.executable, "-c", f"{start}\n{code}"], check=True, timeout=300)
