"""Recognise rows, or a row per cell, where a square table was expected."""

import shlex
from collections.abc import Sequence

from beyondchance._utils import InputError, option
from beyondchance._utils.arrays import Label
from beyondchance._utils.messages import is_on_command_line
from beyondchance.validation.matrices.derived import is_statistic
from beyondchance.validation.matrices.headings import is_number, side_named, words

_FREQUENCIES = frozenset(["freq", "frequency", "count", "counts", "n", "cnt", "cases"])


def is_frequency(header: object) -> bool:
    """Is the column named as a number of rows is?"""
    return len(found := words(header)) == 1 and found[0] in _FREQUENCIES


def refuse_long_form(
    name: str, header: Sequence[Label], first: Sequence[Label], are_labels: bool
) -> None:
    """Raise if the truth and the prediction have a column each. `first` is the first column."""
    names = [str(x) for x in header if x != "" and not is_number(x)]
    sides = [side_named(x) for x in names if not is_statistic(x)]
    counted = [x for x in names if is_frequency(x)] if len(names) > 2 else []
    # Counts repeat too, but only a square of them could be a table.
    repeats = len(set(first)) < len(first) and (are_labels or len(first) > len(header) + 1)
    # Among many names and few rows, a lone "Predicted" is more likely a table's corner.
    is_rows = "truth" in sides or len(sides) < 3 or bool(counted) or len(first) > len(header) + 1
    is_paired = sides.count("prediction") == 1 and len(sides) > 1 and is_rows
    if len(names) < 2 or not (is_paired or (repeats and len(names) < 4) or (repeats and counted)):
        return
    frequency = counted[0] if counted else names[-1] if len(names) == 3 == len(header) else ""
    if not counted and (side_named(frequency) or len(first) > len(set(first)) ** 2):
        frequency = ""
    rest = [x for x in names if x != frequency]
    pred = next((x for x in rest if side_named(x) == "prediction"), None)
    rest = [x for x in rest if x != pred]
    truth = next((x for x in rest if side_named(x) == "truth"), rest[0])
    check = "" if pred or side_named(truth) else ", swapping the two if the truth is the second"
    pred = pred or next(x for x in rest if x != truth)
    flags = [option("y_true", truth), option("y_pred", pred)]
    flags += [option("frequency", frequency)] if frequency else []
    if is_on_command_line():
        file = "-" if name == "standard input" else shlex.quote(name)
        call = f"beyondchance evaluate {file} {' '.join(flags)}"
    else:
        call = f"evaluate({', '.join(flags)}, data=...)"
    raise InputError(
        f"{name} is not a square table: it has a row for each "
        f"{'pair of classes, with a count' if frequency else 'item'}. "
        f"Read it as rows{check}: {call}"
    )
