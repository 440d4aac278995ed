"""Named sets of judges."""

from collections.abc import Mapping
from dataclasses import dataclass

from unbarb.canonical import canonical
from unbarb.errors import InputError
from unbarb.evaluation.judges import Classifier, Perplexity, Similarity, T5Acceptability
from unbarb.paths import JUDGE
from unbarb.pretrained import torch_device
from unbarb.runtime import hub
from unbarb.runtime.metadata import read_json

_SHARED = {"ppl": "openai-community/gpt2", "nli": "facebook/bart-large-mnli"}
# A classifier is given as NAME, or as NAME:LABEL with the name or index of the good label.
PANELS = {
    "default": {
        "sta": str(JUDGE),
        "sim": "sentence-transformers/all-mpnet-base-v2",
        "fl": "google-t5/t5-base",
        **_SHARED,
    },
    "paper": {
        "sta": "s-nlp/roberta_toxicity_classifier:0",
        "sim": "sentence-transformers/LaBSE",
        "fl": "cointegrated/roberta-large-cola-krishna2020:0",
        **_SHARED,
    },
}
PANELS["sentiment"] = PANELS["default"] | {
    "sta": "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
}


@dataclass(frozen=True)
class Panel:
    name: str
    sta: Classifier
    sim: Similarity
    fl: Classifier | T5Acceptability
    ppl: Perplexity
    nli: Classifier

    def prepare(self, text: str) -> str:
        """The text as judges get it. The paper's get it untouched, as in the official scripts."""
        return text if self.name == "paper" else canonical(text)


def load_panel(
    name: str = "default", judges: Mapping[str, str] | None = None, device: str = "cpu"
) -> Panel:
    """A named panel, with any of its roles (sta, sim, fl, ppl, nli) given to other `judges`."""
    if name not in PANELS:
        raise InputError(f"Unknown panel '{name}'. Choose from: {', '.join(PANELS)}.")
    if unknown := set(judges or ()) - set(PANELS[name]):
        raise InputError(f"Unknown judge '{min(unknown)}'. Choose from: {', '.join(PANELS[name])}.")
    models, device = {**PANELS[name], **(judges or {})}, torch_device(device)

    def classifier(role: str, wanted: list[str], unwanted: list[str]) -> Classifier:
        model, label = _split_label(models[role])
        return Classifier(model, device, *(([label], []) if label else (wanted, unwanted)))

    config = read_json(hub.base_of(hub.locate(_split_label(models["fl"])[0])) / "config.json")
    return Panel(
        name,
        sta=classifier("sta", ["civil", "neutral", "non-toxic", "nontoxic"], ["toxic", "toxicity"]),
        sim=Similarity(models["sim"], device),
        fl=T5Acceptability(models["fl"], device)
        if config.get("model_type") == "t5"
        else classifier("fl", ["acceptable", "fluent"], []),
        ppl=Perplexity(models["ppl"], device),
        nli=classifier("nli", ["entailment"], []),
    )


def _split_label(model: str) -> tuple[str, str]:
    if hub.is_folder(model) or ":" not in model:
        return model, ""
    name, _, label = model.rpartition(":")
    return name, label
