"""Tell the rows and columns of totals and rates in a confusion table from its classes."""

from collections.abc import Iterator, Sequence

import numpy as np

from beyondchance._utils import InputError, quote
from beyondchance._utils.arrays import Floats, Label
from beyondchance.data.spelling import TOTAL_WORDS, folded
from beyondchance.validation.matrices.headings import is_number, words

_STATISTICS = frozenset(
    """total totals sum support error errors err rate accuracy acc precision recall sensitivity
    specificity ppv npv tpr fpr fnr iou kappa omission commission correct percent percentage ua pa
    mean average avg""".split()  # noqa: SIM905
)


def is_total(label: object) -> bool:
    return folded(label) in TOTAL_WORDS


def is_statistic(label: object) -> bool:
    """Is it named like something that is worked out from the counts?"""
    is_rate = "%" in str(label) or folded(label).startswith("f1")
    return is_total(label) or is_rate or not _STATISTICS.isdisjoint(words(label))


@np.errstate(all="ignore")  # a cell of text is infinite, and a rate may be 0/0
def class_lines(
    values: Floats, down: Sequence[Label], across: Sequence[Label], name: str
) -> tuple[list[int], list[int]]:
    """The positions of the rows and of the columns that are classes. A blank cell is NaN."""
    at = {label: column for column, label in enumerate(across)}
    pairs = [(row, at[x]) for row, x in enumerate(down) if x in at and not is_total(x)]
    suspects = [pair for pair in pairs if is_statistic(down[pair[0]])] or pairs[-1:]
    plain = [pair for pair in pairs if pair not in suspects]
    left_out = [x for x in suspects if _is_derived_pair(values, x, plain, down[x[0]])]
    if not (pairs := [pair for pair in pairs if pair not in left_out]):
        return list(range(len(down))), list(range(len(across)))
    rows, columns = map(list, zip(*pairs, strict=True))
    skipped = [[pair[axis] for pair in left_out] for axis in (0, 1)]
    return (
        _classes(values.T, columns, rows, down, skipped[0], name, "row"),
        _classes(values, rows, columns, across, skipped[1], name, "column"),
    )


def _is_derived_pair(
    values: Floats, pair: tuple[int, int], classes: Sequence[tuple[int, int]], label: Label
) -> bool:
    """A label with both a row and a column is a class, unless both follow from the others."""
    if len(classes) < 2 or is_number(label):
        return False
    rows, columns = map(list, zip(*classes, strict=True))
    counts = np.nan_to_num(values[np.ix_(rows, columns)])
    lines = [(values[rows, pair[1]], counts), (values[pair[0], columns], counts.T)]
    if not any(np.nan_to_num(line).any() for line, _ in lines):
        return is_statistic(label) and bool(values[pair] % 1 > 0)  # one figure, in the corner
    test = _is_statistic_of if is_statistic(label) else _is_sum_of
    return all(test(line, table) for line, table in lines)


def _classes(
    values: Floats,
    rows: list[int],
    paired: list[int],
    labels: Sequence[Label],
    skipped: list[int],
    name: str,
    axis: str,
) -> list[int]:
    """The `paired` columns, whose classes have the `rows`, and any other that is a class."""
    kept, others = list(paired), sorted({*range(len(labels))} - {*paired, *skipped})
    # A total covers every class, so the lines that may be classes are settled first.
    for at in sorted(others, key=lambda at: is_statistic(labels[at])):
        label, line = labels[at], values[rows, at]
        if is_number(label):
            kept.append(at)
            continue
        counts, filled = np.nan_to_num(values[np.ix_(rows, kept)]), np.nan_to_num(line)
        is_named = is_statistic(label)
        follows = (_is_sum_of if is_total(label) else _is_statistic_of)(line, counts)
        is_counts = not (filled % 1).any() and np.isfinite(line[~np.isnan(line)]).all()
        is_empty = not np.nan_to_num(values[:, at]).any()
        if is_named and (follows or is_empty):
            continue
        if (len(kept) > 1 and filled.any() and _is_sum_of(line, counts)) or (
            follows and not is_counts
        ):
            continue
        if not folded(label):
            raise InputError(f"{name} has a {axis} of numbers with no label. Name it.")
        if is_total(label) and folded(label) != "all":
            raise InputError(
                f"In {name}, {quote(label)} is not the sum of the other cells. Correct the "
                "counts, or remove the totals."
            )
        # A few stray rows can equal the errors by chance.
        is_like_one = follows and len(rows) > 1 and filled.sum() >= len(rows)
        if (is_named and not is_total(label)) or is_like_one or not is_counts:
            raise InputError(
                f"In {name}, the {axis} {quote(label)} looks like a statistic rather than a "
                f"class. Delete it, or if it is a class, give it a "
                f"{'row' if axis == 'column' else 'column'} of counts too."
            )
        kept.append(at)
    return sorted(kept)


def _is_sum_of(line: Floats, counts: Floats) -> bool:
    return np.array_equal(np.nan_to_num(line), counts.sum(axis=1))


def _is_statistic_of(line: Floats, counts: Floats) -> bool:
    """Is it a margin or a rate of each row's class? The first columns are those classes."""
    agreed = np.diag(counts)
    margins = counts.sum(axis=1), counts.sum(axis=0)[: len(agreed)]
    totals = (agreed, *margins, *(margin - agreed for margin in margins))
    if any(np.array_equal(np.nan_to_num(line), total) for total in totals):
        return True
    digits = next((n for n in range(6) if np.allclose(line.round(n), line, 0, 1e-9, True)), 6)
    for rate in _rates(agreed, *margins):
        known = np.isfinite(rate)  # tools write anything for 0/0
        for scale, step in ((1, 10.0 ** -max(digits, 2)), (100, 10.0**-digits)):
            if known.any() and (np.abs(line - rate * scale)[known] < step).all():
                return True
    return False


def _rates(agreed: Floats, by_row: Floats, by_column: Floats) -> Iterator[Floats]:
    total, either = by_row.sum(), by_row + by_column - agreed
    for rate in (
        *(agreed / margin for margin in (by_row, by_column, either, (by_row + by_column) / 2)),
        *((total - either) / (total - margin) for margin in (by_row, by_column)),
        *(margin / total for margin in (by_row, by_column)),
    ):
        yield from (rate, 1 - rate)
