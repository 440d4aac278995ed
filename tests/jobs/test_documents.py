"""Markdown, HTML and subtitle files, which are read whole and written line by line."""

import io
import json

import pytest

from unbarb import InputError, Rewriter
from unbarb.files.formats import documents, subtitles
from unbarb.jobs.file import FileRun
from unbarb.jobs.folder import find_files
from unbarb.jobs.job import Job, Worker

MARKDOWN = """\
# The darn title

```
darn code
```

> Read [the notes][darn] of the darn
> old fax.

    darn indented

- One.

  The darn item.

<blockquote>

A darn quote.

</blockquote>

[darn]: /darn
"""
HTML = """\
<script>
darn();
</script>
<p title="a
darn title">The <b>darn</b> fax.</p>
<pre>
<p>darn
</pre>
<p>The darn end.</p>
"""


@pytest.fixture(autouse=True)
def _loaded_once():
    """No model is needed here."""


def detector(sentences):
    return [{"profanity": "darn" in s.lower(), "threat": "will get you" in s} for s in sentences]


def writer(sentences):
    return [[sentence.replace("darn ", "").replace("Darn, t", "T")] for sentence in sentences]


def start(path, task="rewrite", keep_errors=False, detector=detector, **options):
    rewriter = Rewriter.load(
        detector=detector, writers=[writer], critic=lambda pairs: [1.0] * len(pairs), **options
    )
    return FileRun(Worker(Job(rewriter, task, keep_errors=keep_errors)), path)


@pytest.fixture
def output(tmp_path):
    def output(name, text, kind=None, **settings):
        (tmp_path / name).write_bytes(text.encode())
        start(tmp_path / name, **settings).to_stream(stream := io.BytesIO(), kind)
        return stream.getvalue().decode()

    return output


@pytest.fixture(params=[1, 5000], ids=["divided", "whole"])
def _part_size(request, monkeypatch):
    for module in (documents, subtitles):
        monkeypatch.setattr(module, "PART_CHARACTERS", request.param)


def statuses(rows):
    return [json.loads(row)["text_status"] for row in rows.splitlines()]


@pytest.mark.usefixtures("_part_size")
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_markdown_is_one_document(output, end):
    expected = MARKDOWN.replace("The darn", "The").replace("the darn", "the").replace("A darn", "A")
    assert output("a.md", MARKDOWN.replace("\n", end)) == expected.replace("\n", end)


@pytest.mark.usefixtures("_part_size")
def test_html_is_one_document(output):
    assert output("a.html", HTML) == HTML.replace("<b>darn</b> ", "").replace("The darn", "The")


def test_another_dialect_reads_each_line_alone(output):
    assert output("a.md", "```\nthe darn fax\n```\n", markup="none") == "```\nthe fax\n```\n"


def test_a_removed_sentence_leaves_its_lines_and_their_margins(output):
    source = "> Yes. I will\n> get you now. Thanks.\n"
    assert output("a.md", source) == "> Yes. [removed]\n> Thanks.\n"
    assert statuses(output("a.md", source, "jsonl")) == ["unresolved", "unresolved"]


def test_a_score_names_the_lines_of_toxic_sentences(output):
    source = "Fine.\n\n```\ndarn\n```\nI will\nget you.\n\nЭто не работает.\n"
    found = statuses(output("a.md", source, "jsonl", task="score"))
    assert found == ["clean"] * 5 + ["toxic", "toxic", "clean", "unsupported"]


@pytest.mark.parametrize(
    ("name", "block"),
    [("a.md", "{}\n\n"), ("a.html", "<p>{}\n</p>\n"), ("a.srt", "0:01 --> 0:02\n{}\n\n")],
)
def test_the_size_limit_applies_to_each_block(output, name, block):
    short, long = block.format("The darn fax."), block.format("the darn fax and\n" * 2 + "so on.")
    assert "darn" not in output(name, short * 20, max_characters=30)
    with pytest.raises(InputError, match=r"line \d: Its block has \d+ characters"):
        output(name, short + long, max_characters=30)
    kept = output(name, long + short, max_characters=30, keep_errors=True)
    assert kept == long + block.format("The fax.")


@pytest.mark.usefixtures("_part_size")
def test_subtitles_keep_their_numbers_times_and_line_breaks(output):
    cues = "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n2\n00:00:02,000 --> 00:00:03,000\n{}\n"
    source = cues.format("{\\an8}<i>The darn\nfax broke.</i>", "Darn,\nthat is bad.")
    expected = cues.format("{\\an8}<i>The\nfax broke.</i>", "…\nThat is bad.")
    assert output("a.srt", source) == expected


def test_a_sentence_is_read_across_cues(output):
    cues = "WEBVTT\n\nNOTE a darn note\n\n0:01 --> 0:02\n{}\n\nthe darn id\n0:02 --> 0:03\n{}\n"
    source = cues.format("<c.red>Yes.</c> I <00:01.500>will", "get you. Bye.")
    assert output("a.vtt", source) == cues.format("<c.red>Yes.</c> [removed]", "Bye.")


def test_a_stopped_document_resumes_without_doing_its_finished_parts(tmp_path):
    source, target, seen = tmp_path / "a.md", tmp_path / "b.md", []
    source.write_text("".join(f"The darn fax number {n} broke.\n\n" for n in range(600)))

    def stopping(sentences):
        if any("number 500 " in sentence for sentence in sentences):
            raise KeyboardInterrupt
        return detector(sentences)

    def noting(sentences):
        seen.extend(sentences)
        return detector(sentences)

    with pytest.raises(KeyboardInterrupt):
        start(source, detector=stopping).to_file(target)
    start(source, detector=noting).to_file(target)
    assert target.read_text() == source.read_text().replace("darn ", "")
    assert "The darn fax number 0 broke." not in seen


def test_a_row_that_is_nested_too_deeply_is_a_bad_row(output):
    source = f"{'> ' * 50}hello\nThe darn fax.\n"
    with pytest.raises(InputError, match=r"line 1: .*nested"):
        output("a.txt", source)
    assert statuses(output("a.txt", source, "jsonl", keep_errors=True)) == ["error", "rewritten"]


def test_a_folder_gives_its_documents_only_if_it_has_no_tables(tmp_path):
    (tmp_path / "README.md").touch()
    assert find_files(tmp_path)[1] == [tmp_path / "README.md"]
    (tmp_path / "a.csv").touch()
    assert find_files(tmp_path)[1] == [tmp_path / "a.csv"]


@pytest.mark.usefixtures("_part_size")
def test_front_matter_stays_and_an_emptied_line_does_not_split_its_paragraph(output):
    page = "---\nslug: darn page\n\ntitle: The darn fax\n---\n\nFix the\n**darn**\nfax.\n"
    assert output("a.md", page) == page.replace("**darn**", "<wbr>")


@pytest.mark.parametrize("second", ["00:50.000 --> 00:52.000\n", "00:04.000 --> 00:06.000\n<v Bo>"])
def test_a_sentence_does_not_run_on_over_a_pause_or_to_another_speaker(output, second):
    cues = f"WEBVTT\n\n00:03.000 --> 00:04.000\nGood morning\n\n{second}I will get you.\n"
    assert output("a.vtt", cues) == cues.replace("I will get you.", "[removed]")


def test_html_in_another_encoding_is_marked_as_utf8(tmp_path):
    (page := tmp_path / "a.html").write_bytes("<p>Le café is the darn best.</p>\n".encode("cp1252"))
    start(page).to_stream(stream := io.BytesIO(), None)
    assert stream.getvalue() == "<p>Le café is the best.</p>\n".encode("utf-8-sig")
