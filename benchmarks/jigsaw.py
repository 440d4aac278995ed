"""J on those of the first 1,000 toxic Jigsaw sentences that the toxicity judge never saw.

python benchmarks/jigsaw.py OFFICIAL_LABELS.csv SYSTEM...

The first file is the one that recipes/judge.toml was trained with. A system is a model, or a .txt
file with an output for each of the 1,000 sentences.
"""

import sys
from dataclasses import replace
from pathlib import Path

from unbarb.cli.display import print_table
from unbarb.corpora.judge_mix import judge_mix
from unbarb.corpora.splits import overlap_key
from unbarb.evaluation import evaluate, load_examples, load_panel, systems
from unbarb.evaluation.tables import make_tables
from unbarb.files.labelled import read_labelled
from unbarb.pretrained import quieten
from unbarb.runtime.engine import Hardware

quieten()
seen = {overlap_key(row.text) for row in judge_mix(read_labelled(Path(sys.argv[1]))).examples}
whole = load_examples("jigsaw")
rows = [row for row, example in enumerate(whole) if overlap_key(example.source) not in seen]
examples = [whole[row] for row in rows]


def system(name):
    if not name.endswith(".txt"):
        return systems.from_model(name, examples, Hardware())
    published = systems.from_file(Path(name), whole)
    return replace(published, outputs=[published.outputs[row] for row in rows])


print(f"{len(rows)} sentences")
entrants = list(map(system, sys.argv[2:]))
for table in make_tables(evaluate(examples, entrants, load_panel(), perplexity=False)):
    print_table(table.title, table.header, table.rows)
