"""With no --truth, list a file's columns and suggest a command."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal

import numpy as np

from beyondchance._utils import InputError, listing
from beyondchance.data.spelling import folded, tidy
from beyondchance.io.columns.column import Column
from beyondchance.io.columns.headers import is_row_names
from beyondchance.io.columns.numbers import floats_and_text
from beyondchance.io.files.file_set import Files
from beyondchance.validation.matrices.headings import side_named, words
from beyondchance.validation.matrices.labelled_matrix import to_counts
from beyondchance.validation.matrices.long_form import is_frequency

Task = Literal["evaluate", "compare", "threshold"]

_ROWS_TO_JUDGE, _COLUMNS_TO_JUDGE = 5000, 200
_TRUTH_WORDS = frozenset(["y", "label", "target", "class", "outcome"])
_SCORE_WORDS = frozenset(["score", "p", "prob", "proba", "probability", "pd", "risk", "logit"])


def missing_truth(
    task: Task, files: Files, pred: Sequence[str] = (), score: Sequence[str] = ()
) -> InputError:
    """The error to raise. `pred` and `score` are what the user has named already."""
    ask = "Name the column of true classes with --truth"
    start = ["beyondchance", task, *files.patterns]
    for flag, value in (("--sheet", files.sheet), ("--encoding", files.encoding)):
        start += [flag, value] if value else []
    ask += ", or pass --counts if the file is a confusion table." if task == "evaluate" else "."
    file = next(files.open())
    try:
        table = next(next(file.batches([], everything=True)).split(_ROWS_TO_JUDGE))
    except InputError as error:
        return InputError(f"{ask} {error}")
    headers = [tidy(header) for header in table.headers]
    columns = {
        name: table.column(at)
        for at, name in enumerate(headers[:_COLUMNS_TO_JUDGE])
        if not is_row_names(name) and headers.count(name) == 1
    }
    shown = f"The columns of {file.name} are {listing(filter(None, headers), 40)}."
    flags = _flags(task, columns, list(pred), list(score))
    if task == "evaluate" and len(table.row_numbers()) <= len(headers) + 2 and not (pred or score):
        with suppress(InputError):
            to_counts(file)
            flags = ["--counts"]
    if not flags:
        return InputError(f"{ask} {shown}")
    return InputError(
        f"{ask} {shown} If this guess at them is right, run: {shlex.join(start + flags)}"
    )


def _flags(
    task: Task, columns: Mapping[str, Column], pred: list[str], score: list[str]
) -> list[str]:
    """A guess from the columns' names and values, or nothing."""
    flat = {name: x for name, x in columns.items() if not x.values.dtype.is_nested()}
    cells = {name: ["" if x is None else tidy(str(x)) for x in flat[name].values] for name in flat}
    levels = {name: set(cells[name]) - {""} for name in flat}
    scores = [name for name, column in flat.items() if _is_score(name, column)]
    frequency = next(filter(is_frequency, flat), None) if len(flat) == 3 else None
    classes = [
        x for x in flat if 1 < len(levels[x]) < len(cells[x]) and x not in (*scores, frequency)
    ]
    given = {folded(entry.rpartition("=")[2]) for entry in pred + score}
    free = [x for x in classes if folded(x) not in given and side_named(x) != "prediction"]

    def alike(truth: str) -> list[str]:
        shares = {
            x: len(levels[x] & levels[truth]) / len(levels[x] | levels[truth]) for x in classes
        }
        found = [x for x in classes if x != truth and shares[x] >= 0.5]
        return [x for x in found if side_named(x) == "prediction"] or found

    def merit(name: str) -> tuple[bool, bool, bool, int]:
        is_usual = not _TRUTH_WORDS.isdisjoint(words(name))
        return side_named(name) == "truth", is_usual, bool(alike(name)), -len(levels[name])

    if not free:
        return []
    truth, wanted = max(free, key=merit), 2 if task == "compare" else 1
    if not (pred or score):
        pred = [] if task == "threshold" else alike(truth)[:wanted]
        score = scores[: wanted - len(pred)] if len(levels[truth]) == 2 else []
    if len(pred + score) < wanted:
        return []
    flags = ["--truth", truth]
    for flag, names in (("--pred", pred), ("--score", score)):
        flags += [word for name in names for word in (flag, name)]
    if score and len(levels[truth]) == 2:
        flags += ["--positive", _positive(cells[truth], flat.get(score[0]))]
    if any("" in cells.get(name, ()) for name in (truth, *pred, *score)):
        flags.append("--drop-invalid")
    return flags + (["--frequency", frequency] if frequency and frequency not in flags else [])


def _numbers(column: Column) -> np.ndarray | None:
    with suppress(InputError):
        values, is_text = floats_and_text(column)
        return None if is_text.any() else values
    return None


def _is_score(name: str, column: Column) -> bool:
    if (values := _numbers(column)) is None or len(np.unique(values)) < 3:
        return False
    is_share = bool((values % 1 > 0).any()) and not ((values < 0) | (values > 1)).any()
    return is_share or not _SCORE_WORDS.isdisjoint(words(name))


def _positive(truth: list[str], score: Column | None) -> str:
    """The class with the higher scores."""
    labels, values = sorted(set(truth) - {""}), _numbers(score) if score else None
    if values is None:
        return labels[-1]
    return max(labels, key=lambda x: np.nan_to_num(values[np.array(truth) == x]).mean())
