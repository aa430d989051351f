"""Work out which class each column of scores speaks for."""

import re
from collections.abc import Sequence
from dataclasses import replace

from beyondchance._utils import InputError, listing, option, quote
from beyondchance._utils.arrays import Label
from beyondchance.data.classes import Classes, sort_labels
from beyondchance.data.spelling import Spelling, folded, spelled_like, tidy

_PREFIX = re.compile(r"\.?(?:p|prob|proba|probability|pred|score)[_. ](.+)|p\((.+)\)", re.I)


def _bare(header: str) -> str:
    prefixed = _PREFIX.fullmatch(tidy(header))
    return prefixed[1] or prefixed[2] if prefixed else tidy(header)


def named_classes(headers: Sequence[str | None], labels: Sequence[Label]) -> list[Label | None]:
    """For each header, the class it is named after (`Bad`, `p_Bad`, `prob_bad`), or None."""
    exact = {tidy(str(label)): label for label in labels}
    loose: dict[str, Label | None] = {}
    for label in labels:
        loose[folded(label)] = None if folded(label) in loose else label
    numbers = {label: label for label in labels if not isinstance(label, str)}
    as_number = Spelling(from_file=True, as_numbers=True).read

    def match(header: str) -> Label | None:
        found = [exact.get(tidy(header)), exact.get(_bare(header))]
        found += [loose.get(folded(header)), loose.get(folded(_bare(header)))]
        found.append(numbers.get(as_number(_bare(header))))  # type: ignore[arg-type]
        return next((label for label in found if label is not None), None)

    return [None if header is None else match(header) for header in headers]


def class_of_single_score(header: str | None, labels: Sequence[Label]) -> Label | None:
    """The class that a lone score is named after. A bare number is only a default column name."""
    return None if header is None or header.isdigit() else named_classes([header], labels)[0]


def match_probabilities(
    name: str, headers: Sequence[str | None], classes: Classes, by_order: bool
) -> tuple[Classes, list[Label]]:
    """The class of each column, and `classes` with any that only the columns mention.

    `by_order` says that the user listed the labels, which then describe unnamed columns.
    """
    labels, width = classes.labels, len(headers)
    named = named_classes(headers, labels)
    matched = [label for label in named if label is not None]
    if len(set(matched)) < len(matched):
        raise InputError(f"{name} has two columns for one class among {listing(headers)}.")
    if len(matched) == len(labels) and (width == len(labels) or not classes.declared):
        by_column = [
            spelled_like(_bare(h or ""), labels) if x is None else x
            for h, x in zip(headers, named, strict=True)
        ]
        if (
            len(set(by_column)) == width
            and len({isinstance(label, str) for label in by_column}) == 1
        ):
            everything = labels if classes.declared else sort_labels(by_column)
            return replace(classes, labels=everything), by_column

    by_position: list[Label] = list(labels if by_order else range(width))
    fits = len(by_position) == width and set(labels) <= set(by_position)
    if fits and all(x is None or x == y for x, y in zip(named, by_position, strict=True)):
        everything = labels if len(labels) == width else tuple(by_position)
        return replace(classes, labels=everything), by_position

    if matched and (lacking := [label for label in labels if label not in matched]):
        problem = f"none is named after {listing(lacking)}"
    elif width != len(labels):
        problem = f"there are {len(labels)} classes, {listing(labels)}"
    else:
        problem = f"nothing says which is for which of the classes {listing(labels)}"
    raise InputError(
        f"{name} has {width} probability columns, but {problem}. Give one column per class, each "
        f"named after its class (as in {quote(f'p_{labels[0]}')}), or list the classes in column "
        f"order in {option('labels')}."
    )
