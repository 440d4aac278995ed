"""From a preset's name or a TOML file to a policy, and from users' arguments to options."""

import difflib
import logging
import os
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from unbarb.errors import InputError
from unbarb.options import Options
from unbarb.policy import words
from unbarb.policy.wordlists import keys_of
from unbarb.rules import PRESETS, Action, Policy, Quotes, Rule
from unbarb.stages import CATEGORIES

logger = logging.getLogger(__name__)

VARIABLE = "UNBARB_POLICY"
_KEYS = {
    "": ("extends", "threshold", "quotes", "categories", "words"),
    "categories": CATEGORIES,
    "words": ("allow", "block", "replace", "allow_files", "block_files", "replace_files"),
}
_MOST_CHECKED = 100  # A longer list was not typed in place of a file.


def first_options(given: Mapping[str, Any]) -> Options:
    """A `Rewriter`'s own. With no policy given, it has the one that the environment names."""
    options = overridden(Options(), {**given, "policy": load_policy(given.get("policy"))})
    words.prepare(options)
    _warn_of_slips("--allow", options.allow, Path())
    _warn_of_slips("--block", options.block, Path())
    return options


def _warn_of_slips(name: str, entries: Collection[str], folder: Path) -> None:
    for entry in sorted(entries) if len(entries) <= _MOST_CHECKED else ():
        if os.path.isfile(folder / entry):  # noqa: PTH113  (Path.is_file may raise)
            remedy = f"not read as a file. Put it under {name[-5:]}_files in a policy file"
        elif "," in entry:
            remedy = f"commas and all. For several, repeat --{name[-5:]}, or give a list"
        else:
            continue
        logger.warning("%s '%s' is taken as one phrase, %s.", name, entry, remedy)


def overridden(options: Options, given: Mapping[str, Any]) -> Options:
    if given.get("policy") is not None:
        given = {**given, "policy": load_policy(given["policy"])}
    return options.changed(**given)


def load_policy(name: str | os.PathLike[str] | Policy | None) -> Policy:
    if name is None:
        try:
            return load_policy(os.environ.get(VARIABLE) or "default")
        except InputError as error:
            raise InputError(f"{VARIABLE}: {error}") from error
    if not isinstance(name, str | os.PathLike | Policy):
        raise InputError(f"A policy is a preset's name or a file, not {type(name).__name__}.")
    return name if isinstance(name, Policy) else _load(name, Path(), ())


def _load(name: str | os.PathLike[str], folder: Path, extending: tuple[Path, ...]) -> Policy:
    if isinstance(name, str) and name in PRESETS:
        return PRESETS[name]
    from unbarb.files.text import read_text  # Slow to import, and presets do without.

    if not os.path.isfile(path := folder / os.path.expanduser(name)):  # noqa: PTH111, PTH113
        raise InputError(f"There is no policy file '{name}'. {_choices(str(name), PRESETS)}")
    if path.resolve() in extending:
        raise InputError(f"{path} extends itself.")
    text = read_text(path)
    try:
        settings = _table("", tomllib.loads(text), _KEYS[""])
        extends = _typed("extends", settings.get("extends", "default"), str, "a name in quotes")
        base = _load(extends, path.parent, (*extending, path.resolve()))
        return _with_words(_with_rules(base, settings), settings.get("words", {}), path.parent)
    except tomllib.TOMLDecodeError as error:
        curly = " It has curly quotes: use straight ones." if {*"“”"} & {*text} else ""
        slash = " Write a path with / or in 'single quotes'." if ":\\" in text else ""
        raise InputError(f"{path} is not valid TOML: {error}.{curly}{slash}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _with_rules(policy: Policy, settings: dict[str, Any]) -> Policy:
    if "threshold" in settings:
        policy = policy.at(_probability("threshold", settings["threshold"]))
    quotes = _one_of("quotes", settings.get("quotes", policy.quotes), get_args(Quotes))
    given = _table("categories", settings.get("categories", {}), CATEGORIES)
    rules = {name: _rule(name, value, policy.by_category[name]) for name, value in given.items()}
    return replace(policy.with_rules(rules), quotes=quotes)


def _rule(category: str, value: Any, old: Rule) -> Rule:
    key = f"categories.{category}"
    given = _table(key, value, Rule._fields) if isinstance(value, dict) else {"action": value}
    actions = ("allow", "flag") if category == "self_harm" else get_args(Action)
    action = _one_of(key, given.pop("action", old.action), actions)
    rule = old._replace(action=action, **{k: _probability(f"{key}.{k}", given[k]) for k in given})
    # Whoever chooses removal, or its threshold, means removal from that threshold.
    if action == "remove" and "remove_from" not in given and rule != old:
        return rule._replace(remove_from=0)
    return rule if action == old.action or given else rule._replace(remove_from=None)


def _with_words(policy: Policy, value: Any, folder: Path) -> Policy:
    """A file's entries go over those that it inherits."""
    from unbarb.policy.list_files import read_list, read_wordings

    given = _table("words", value, _KEYS["words"])

    def strings(name: str) -> list[str]:
        entries = _typed(f"words.{name}", given.get(name, []), list, 'a list, as in ["a", "b"]')
        return [_typed(f"words.{name}", entry, str, "a list of quoted words") for entry in entries]

    def files(name: str) -> list[Path]:
        return [folder / os.path.expanduser(file) for file in strings(f"{name}_files")]  # noqa: PTH111

    for name in ("allow", "block"):
        _warn_of_slips(f"words.{name}", strings(name), folder)
    allow, block = (
        frozenset(filter(None, [*strings(name), *(e for f in files(name) for e in read_list(f))]))
        for name in ("allow", "block")
    )
    wordings = {k: v for file in files("replace") for k, v in read_wordings(file).items()}
    wordings |= _typed("words.replace", given.get("replace", {}), dict, 'a table: { "a" = "b" }')
    for term, wording in wordings.items():
        if not _typed(f"words.replace.{term}", wording, str, "a quoted wording").strip():
            raise InputError(f"'words.replace.{term}' is empty. To take a word out, block it.")
    inherits = policy.block or policy.replace
    own = {tuple(keys_of(entry)) for entry in (*allow, *block, *wordings)} if inherits else set()
    kept = {pair for pair in policy.replace if tuple(keys_of(pair[0])) not in own}
    return replace(
        policy,
        allow=policy.allow | allow,
        block=block.union(entry for entry in policy.block if tuple(keys_of(entry)) not in own),
        replace=frozenset({*kept, *wordings.items()}),
    )


def _table(key: str, value: Any, known: Collection[str]) -> dict[str, Any]:
    for name in _typed(key, value, dict, f"a table, as in [{key}]"):
        if name not in known:
            homes = [table for table, names in _KEYS.items() if name in names]
            home = homes and (f"under [{homes[0]}]" if homes[0] else "above the first [table]")
            remedy = f"It belongs {home}." if home else _choices(name, known)
            raise InputError(f"unknown key '{f'{key}.{name}'.lstrip('.')}'. {remedy}")
    return dict(value)


def _typed(key: str, value: Any, kind: type, wanted: str) -> Any:
    if not isinstance(value, kind):
        raise InputError(f"'{key}' must be {wanted}.")
    return value


def _one_of(key: str, value: Any, known: Collection[str]) -> Any:
    if value not in known:
        raise InputError(f"'{key}' cannot be {value!r}. {_choices(str(value), known)}")
    return value


def _probability(key: str, value: Any) -> float:
    unset = value == 0 and key.endswith("remove_from")
    if type(value) not in (int, float) or not (unset or 0 < value <= 1):
        raise InputError(f"'{key}' must be a number above 0 and at most 1, not {value!r}.")
    return float(value)


def _choices(given: str, known: Collection[str]) -> str:
    nearest = difflib.get_close_matches(given.lower(), known, n=1, cutoff=0.5)
    guess = f"Did you mean '{nearest[0]}'? " if nearest else ""
    return f"{guess}Choose from: {', '.join(known)}."
