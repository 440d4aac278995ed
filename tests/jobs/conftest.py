import pytest

from unbarb.cli import options


@pytest.fixture(autouse=True)
def _loaded_once(rewriter, monkeypatch):
    """Commands that run in this process share the session's models."""
    make = options.lazy_rewriter

    def shared(context, **changes):
        made = make(context, **changes)
        own = any(context.params.get(name) for name in ("model", "detector", "writer_url"))
        made.models = made.models if own else rewriter.models
        return made

    monkeypatch.setattr(options, "lazy_rewriter", shared)


@pytest.fixture
def rewrite(run, tmp_path):
    def rewrite(name, data, *flags, to=None, task="rewrite"):
        if data is not None:
            (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        output = ["--output", tmp_path / to] if to else []
        return run(task, "--input", tmp_path / name, *output, *flags)

    return rewrite
