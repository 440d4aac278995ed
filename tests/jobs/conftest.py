import pytest

from unbarb.cli import options


@pytest.fixture(autouse=True)
def _loaded_once(rewriter, monkeypatch):
    """Commands that run in this process share the session's models."""
    make = options.lazy_rewriter

    def shared(model, *arguments):
        made = make(model, *arguments)
        made.models = made.models if model else rewriter.models
        return made

    monkeypatch.setattr(options, "lazy_rewriter", shared)
