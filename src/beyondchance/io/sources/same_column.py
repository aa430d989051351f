"""Refuse one column as both truth and prediction, and explain files that needed a join."""

import shlex
from collections.abc import Mapping, Sequence

from beyondchance._utils import InputError, listing, option
from beyondchance._utils.messages import is_on_command_line
from beyondchance.data.roles import TRUTH, Role
from beyondchance.data.spelling import folded, tidy
from beyondchance.io.columns.headers import is_row_names
from beyondchance.io.files.formats import File
from beyondchance.io.sources.tables import NamedColumns, headers_in, stem_of

_OUTPUTS = (Role("y_pred"), Role("y_score"))  # in a comparison, the truth may stand as a model
_STACKED = "The rows of several files are stacked, not joined."


def check_distinct(
    names: Mapping[Role, Sequence[str]],
    columns: NamedColumns,
    files: Sequence[File],
    namesakes: Mapping[str, str],
) -> None:
    """`files` are those that are stacked, if any are. `namesakes` are in joined tables."""
    truth = {columns[name].name for name in names.get(TRUTH, ())}
    for role in _OUTPUTS:
        if not (same := [name for name in names.get(role, ()) if columns[name].name in truth]):
            continue
        remedy = "Name the column that holds the model's output."
        if other := namesakes.get(same[0]):
            remedy = f"For that of the joined table, pass {option(role.keyword, other)}."
        if files[1:]:
            output = [f"{stem_of(files[1].name)}.{name}" for name in names[role]]
            shown = {TRUTH: names[TRUTH], role: output}
            remedy = f"{_STACKED} {_how_to_join(files[0], files[1], shown, list(columns))}"
        raise InputError(
            f"{option('y_true')} and {option(role.keyword)} both name {columns[same[0]].name}, "
            f"which would be scored against itself. {remedy}"
        )


def check_stackable(
    names: Mapping[Role, Sequence[str]], wanted: Sequence[str], files: Sequence[File]
) -> None:
    """Raise if each of the first two files lacks a column that the other has."""
    try:
        headers = [set(map(folded, headers_in(file, wanted))) for file in files[:2]]
    except InputError:
        return
    lacking = [[name for name in wanted if folded(name) not in found] for found in headers]
    if files[1:] and all(lacking) and set(lacking[0]).isdisjoint(lacking[1]):
        shown = {role: x for role, x in names.items() if role.keyword.startswith("y_")}
        raise InputError(
            f"{files[0].name} has no column {listing(lacking[0], last='or')}, and "
            f"{files[1].name} has no column {listing(lacking[1], last='or')}. {_STACKED} "
            f"{_how_to_join(files[0], files[1], shown, wanted)}"
        ) from None


def _how_to_join(
    first: File, second: File, names: Mapping[Role, Sequence[str]], wanted: Sequence[str]
) -> str:
    ours, theirs = (headers_in(file, wanted) for file in (first, second))
    free = set(map(folded, theirs)) - set(map(folded, wanted))
    shared = [tidy(x) for x in ours if folded(x) in free and not is_row_names(x)]
    on = min(shared, key=lambda header: not folded(header).endswith("id"), default="ID_COLUMN")
    words = [option("join", second.name), option("on", on)]
    if is_on_command_line():
        words += [option(role.keyword, name) for role, found in names.items() for name in found]
        return f"To match them by id, pass: {shlex.quote(first.name)} {' '.join(words)}"
    words += [option(k.keyword, x if x[1:] else x[0]) for k, x in names.items() if not k.model]
    return f"To match them by id, pass {option('data', first.name)}, {', '.join(words)}."
