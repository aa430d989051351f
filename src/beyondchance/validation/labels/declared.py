"""Check the options that name classes."""

from typing import Any

from beyondchance._utils import InputError, option, quote
from beyondchance._utils.arrays import Label
from beyondchance.io.columns.column import split_columns
from beyondchance.io.columns.factorize import factorize
from beyondchance.io.columns.objects import NotOneValue, plain_label


def declared_labels(labels: Any) -> list[Label]:
    """Check the list that a user passed as `labels`, which may be None."""
    if labels is None:
        return []
    if isinstance(labels, str):
        raise InputError(f"labels is the text {quote(labels)}. Pass a list, one entry per class.")
    coded = factorize(split_columns("labels", labels)[0])
    found = [coded.levels[code] for code in coded.codes]
    if None in found or not found:
        raise InputError(f"{option('labels')} is empty or has a blank entry. List every class.")
    return [label for label in found if label is not None]


def one_label(value: Any, name: str) -> Label | None:
    try:
        return plain_label(value)
    except NotOneValue:
        raise InputError(f"{option(name)} takes one label, not {quote(value)}.") from None
