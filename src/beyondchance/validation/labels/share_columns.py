"""Work out the classes when the truth is a column of shares for each."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from beyondchance._utils import InputError, option
from beyondchance._utils.arrays import Label
from beyondchance.data.classes import Classes, check_distinct
from beyondchance.data.spelling import Spelling, folded
from beyondchance.validation.labels.score_columns import match_probabilities

Headers = Sequence[str | None]


def readings(headers: Headers) -> Iterator[Headers]:
    """The headers, then without words that all start or end with: obs_forest, water_2020."""
    yield headers
    names = [header or "" for header in headers]
    cuts = [found.start() for found in re.finditer(r"[_. -]", names[0])]
    leads = [x for x in (names[0][: at + 1] for at in cuts) if all(n.startswith(x) for n in names)]
    tails = [x for x in (names[0][at:] for at in cuts[::-1]) if all(n.endswith(x) for n in names)]
    for lead in ("", *leads):
        for tail in ("", *tails):
            stems = [name.removeprefix(lead).removesuffix(tail) for name in names]
            if (lead or tail) and all(stems):
                yield stems


def _keys(names: Iterable[Label | None]) -> list[str]:
    read = Spelling(from_file=True, as_numbers=True).read
    return [folded(read(name)) for name in names if name is not None]


def _reading_as(headers: Headers, names: Sequence[Label | None]) -> Headers | None:
    """The first reading that has just these names, in any order."""
    wanted = set(_keys(names))
    fits = (x for x in readings(headers) if len(x) == len(wanted) and set(_keys(x)) == wanted)
    return next(fits, None)


def class_names(truth: Headers, others: Collection[Headers], known: Collection[Label]) -> Headers:
    """The truth's headers, cut only as far as it takes to fit known labels and other headers."""
    wanted = set(_keys(known))

    def fit(names: Headers) -> tuple[bool, int]:
        return wanted <= set(_keys(names)), sum(bool(_reading_as(x, names)) for x in others)

    return max(readings(truth), key=fit)


def named_like(headers: Headers, truth: Headers, observed: Sequence[Label]) -> Headers:
    """Headers as the `observed` classes, if they can be read as those or as the truth's headers."""
    for names in (observed, *readings(truth)):
        if (stems := _reading_as(headers, names)) and len(names) == len(stems):
            label_of = dict(zip(_keys(names), observed, strict=True))
            return [str(label_of[key]) for key in _keys(stems)]
    return headers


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
