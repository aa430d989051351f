"""Work out the classes when the truth is a column of shares for each."""

import re
from collections.abc import Sequence

from beyondchance.arrays import Label
from beyondchance.errors import InputError
from beyondchance.inputs.classes import Classes, check_distinct
from beyondchance.inputs.score_columns import match_probabilities
from beyondchance.inputs.spelling import Spelling, folded
from beyondchance.wording import option

Headers = Sequence[str | None]


def stems(headers: Headers) -> Headers:
    """Without the leading words that all share, as in obs_forest and obs_water."""
    names = [header or "" for header in headers]
    leads = [names[0][: found.end()] for found in re.finditer(r"[_. ]", names[0])]
    shared = max((len(x) for x in leads if all(name.startswith(x) for name in names)), default=0)
    return [name[shared:] or None for name in names]


def by_stem(truth: Headers, other: Headers) -> tuple[Headers, Headers]:
    """Both sides' headers, cut to their stems if only those name the same classes."""

    def alike(first: Headers, second: Headers) -> bool:
        return set(map(folded, first)) == set(map(folded, second))

    is_cut = not alike(truth, other) and alike(stems(truth), stems(other))
    return (stems(truth), stems(other)) if is_cut else (truth, other)


def classes_of_shares(
    name: str, headers: Headers, declared: list[Label]
) -> tuple[Classes, list[Label]]:
    """The classes, and that of each column. They are named by `labels`, or by the headers."""
    if declared:
        check_distinct(declared, option("labels"))
        return match_probabilities(name, headers, Classes(tuple(declared), True), by_order=True)
    labels: list[Label] = list(range(len(headers)))
    if all(headers):
        names = [str(header) for header in headers]
        labels = list(map(Spelling.of_file([names], False).read, names))
    if len(set(labels)) < len(labels):
        raise InputError(f"{name} has two columns for one class. Give each class once.")
    return Classes(tuple(labels), declared=True), labels
