"""Rename and merge labels."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from beyondchance._utils import InputError, option, quote
from beyondchance._utils.arrays import Label
from beyondchance.data.conditions import listed
from beyondchance.io.columns.column import Column
from beyondchance.io.columns.factorize import Coded, plain_label
from beyondchance.validation.rows.typed_values import levels_like, meaning


def new_names(recode: Any, coded: Coded, column: Column) -> dict[Label | None, Label | None]:
    """The new name of each level, or ordered category, that gets one."""
    levels = list(dict.fromkeys([*coded.levels, *(coded.order or ())]))
    names: dict[Label | None, Label | None] = {}
    for old, new, is_typed in _pairs(recode):
        for level in levels_like([old], levels, column):
            # A file's labels get their type later, from all of them together.
            name = meaning(new, column) if is_typed and not column.origin.file else new
            if names.setdefault(level, plain_label(name)) != plain_label(name):
                raise InputError(
                    f"{option('recode')} gives {quote(level)} two new names. Keep one."
                )
    return names


def old_names(recode: Any) -> list[Any]:
    return [old for old, *_ in _pairs(recode)]


def renamed(coded: Coded, names: Mapping[Label | None, Label | None]) -> Coded:
    new = [names.get(level, level) for level in coded.levels]
    code_of = {level: code for code, level in enumerate(dict.fromkeys(new))}
    order = dict.fromkeys(names.get(level, level) for level in coded.order or ())
    codes, known = coded.recoded([code_of[x] for x in new]), [x for x in order if x is not None]
    return replace(coded, codes=codes, levels=list(code_of), order=known or None)


def _pairs(recode: Any) -> list[tuple[Any, Any, bool]]:
    """Each old label, its new one, and whether they were typed as text."""
    if hasattr(recode, "items"):
        return [(old, new, False) for old, new in recode.items()]
    pairs = []
    for text in listed(recode):
        if not isinstance(text, str) or "=" not in text:
            raise InputError(f"{option('recode')} takes OLD=NEW, not {quote(text)}.")
        # A label may hold an equals sign, as <=50K does. The cut that gives a label takes effect.
        cuts = (at for at, character in enumerate(text) if character == "=")
        pairs += [(text[:at].strip(), text[at + 1 :].strip(), True) for at in cuts]
    return pairs
