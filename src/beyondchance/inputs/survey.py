"""What the whole input holds. Rules that concern all rows are judged on this, never on a batch."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from beyondchance.arrays import Label
from beyondchance.errors import InputError
from beyondchance.inputs.batch import TRUTH, Batch, Fault, RawBatch, Role, parse
from beyondchance.inputs.spelling import Spelling
from beyondchance.wording import option

MAX_CLASSES = 100_000


@dataclass(frozen=True)
class Survey:
    """The parsed batches, with the labels and the range of numbers found in each column."""

    batches: Sequence[Batch]
    names: Mapping[Role, str]
    headers: Mapping[Role, tuple[str | None, ...]]
    levels: Mapping[Role, list[Label]]
    ranges: Mapping[Role, tuple[float, float]]
    faults: Sequence[Fault]

    @property
    def n(self) -> int:
        """The number of usable rows."""
        return sum(map(len, self.batches))

    @property
    def dropped(self) -> int:
        """The number of unusable rows."""
        return sum(batch.dropped for batch in self.batches)

    def spelling(self, roles: Sequence[Role], extra: Collection[Label] = ()) -> Spelling:
        """One way to read the labels of several columns, and any `extra` labels from options."""
        if not self.batches[0].origin.file:
            return Spelling()
        comma = any(batch.origin.decimal_comma for batch in self.batches)
        return Spelling.of_file([*(self.levels[role] for role in roles), extra], comma)

    def locate(self, roles: Sequence[Role], wanted: Collection[Label]) -> tuple[int, str]:
        """How many rows hold a `wanted` level in any of the columns, and where the first is."""
        count, first = 0, ""
        for batch in self.batches:
            rows = np.logical_or.reduce([batch.labels[role].where(wanted) for role in roles])
            if rows.any():
                count += int(rows.sum())
                first = first or batch.origin.place(int(rows.argmax()))
        return count, first


def take_survey(raw: Sequence[RawBatch], declared: Collection[Label], drop_invalid: bool) -> Survey:
    """Parse all rows. Raise if some are unusable, unless they may be dropped."""
    survey = _survey(raw, {})
    # Whether NA is a label depends on the whole column, so it takes a second look to drop it.
    words = {
        role: survey.spelling([]).missing_among(levels) - set(declared)
        for role, levels in survey.levels.items()
        if survey.batches[0].origin.file
    }
    if any(words.values()):
        survey = _survey(raw, words)
    if survey.faults and not drop_invalid:
        raise survey.faults[0].error()
    if survey.dropped and not survey.n:
        raise InputError(
            f"There are no rows left after {option('drop_invalid')}: every row has a missing "
            f"value, starting with {survey.faults[0].column}."
        )
    if not survey.n:
        raise InputError(f"{survey.names[TRUTH]} has no rows, so there is nothing to evaluate.")
    return survey


def _survey(raw: Sequence[RawBatch], missing_words: Mapping[Role, Collection[Label]]) -> Survey:
    batches = [parse(part, missing_words) for part in raw]
    faults: dict[tuple[str, str], Fault] = {}
    for fault in (fault for batch in batches for fault in batch.faults):
        earlier = faults.get(key := (fault.column, fault.kind))
        faults[key] = replace(earlier, count=earlier.count + fault.count) if earlier else fault
    ranges = {}
    for role in batches[0].numbers:
        columns = [column for batch in batches for column in batch.numbers[role] if len(column)]
        if columns:
            ranges[role] = (min(c.min() for c in columns), max(c.max() for c in columns))
    return Survey(
        batches,
        names={
            role: columns[0].name if len(columns) == 1 else option(role.keyword)
            for role, columns in raw[0].items()
        },
        headers={role: tuple(c.header for c in columns) for role, columns in raw[0].items()},
        levels={
            role: list({x: 0 for b in batches for x in b.labels[role].levels if x is not None})
            for role in batches[0].labels
        },
        ranges=ranges,
        faults=list(faults.values()),
    )
