"""py3langid's model, cut down to the languages that are wanted.

Unpacking it takes half a second and 100 MB, so its tables are cached, and mapped from there.
"""

import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from unbarb.paths import cache_dir

# Widely written languages in the Latin script. Rarer ones mostly attract slang and names.
_LANGUAGES = """en af az ca cs cy da de es et eu fi fr ga hr hu id is it lt lv ms nl no pl pt ro sk
sl sq sv sw tl tr vi"""
_TABLES = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")


@cache
def identifier() -> Any:
    """Most English never needs it."""
    import numpy as np
    from py3langid import __version__
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    folder = cache_dir("language") / f"{__version__}-{zlib.crc32(_LANGUAGES.encode())}"
    try:
        tables = [np.asarray(np.load(folder / f"{name}.npy", "r")) for name in _TABLES]
    except (OSError, ValueError, EOFError):
        model = LanguageIdentifier.from_model_file(MODEL_FILE)
        model.set_languages(_LANGUAGES.split())
        tables = [np.ascontiguousarray(getattr(model, name)) for name in _TABLES]
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder) as scratch:
                for name, table in zip(_TABLES, tables, strict=True):
                    np.save(path := Path(scratch, f"{name}.npy"), table)
                    path.replace(folder / path.name)
    weights, priors, classes, moves, outputs, rows = tables
    parts = weights, priors, classes.tolist(), moves.data, outputs.data
    return LanguageIdentifier(*parts, norm_probs=True, tk_row=rows.data)
