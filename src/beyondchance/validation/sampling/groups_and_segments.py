"""Columns that divide the rows: groups that were sampled whole, and segments to report apart."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from beyondchance._utils.arrays import Ints, Label
from beyondchance._utils.errors import InputError
from beyondchance._utils.messages import option
from beyondchance.data.classes import check_one_kind, sort_labels
from beyondchance.data.roles import GROUP, SEGMENT, Role
from beyondchance.validation.batch import Batch
from beyondchance.validation.column_summary import ColumnSummary

MAX_UNITS = 4_096


def _read_levels(summary: ColumnSummary, role: Role) -> dict[Label, Label]:
    spelling = summary.spelling([role])
    read = {level: spelling.read(level) for level in summary.levels[role]}
    check_one_kind(read.values(), summary.names[role])
    return read


@dataclass(frozen=True)
class Groups:
    """The groups, and the one that each value stands for."""

    count: int
    code_of: Mapping[Label, int]

    @classmethod
    def of(cls, summary: ColumnSummary, may_be_one: bool = False) -> "Groups | None":
        """The groups of the input, if it has any."""
        if GROUP not in summary.levels:
            return None
        read = _read_levels(summary, GROUP)
        names = sort_labels(read.values())
        if len(names) < 2 and not may_be_one:
            raise InputError(
                f"{summary.names[GROUP]} has only one group, so nothing shows how groups vary. "
                f"Check the column, or leave {option('groups')} out."
            )
        codes = {name: code for code, name in enumerate(names)}
        return cls(len(names), {level: codes[name] for level, name in read.items()})

    def codes(self, batch: Batch) -> Ints:
        """The group of each row."""
        coded = batch.labels[GROUP]
        return coded.recoded([self.code_of[level] for level in coded.present])

    def units(self, batch: Batch) -> Ints:
        """The unit of each row."""
        return pooled(self.codes(batch), self.count)


def pooled(groups: Ints, count: int) -> Ints:
    """The unit of each row, from its code among `count` groups.

    Past `MAX_UNITS`, groups are pooled at random. Pools of independent groups are independent
    too, so intervals keep their level, at a cost that stops growing.
    """
    return groups if count <= MAX_UNITS else _pools(count)[groups]


@lru_cache(maxsize=1)
def _pools(count: int) -> Ints:
    return np.random.default_rng(0).permutation(count) % MAX_UNITS


@dataclass(frozen=True)
class Segments:
    """The segments, in order, and the one that each value stands for."""

    names: tuple[Label, ...]
    code_of: Mapping[Label, int]

    @classmethod
    def of(cls, summary: ColumnSummary) -> "Segments | None":
        """The segments of the input, if it has any."""
        if SEGMENT not in summary.levels:
            return None
        read = _read_levels(summary, SEGMENT)
        order = summary.orders.get(SEGMENT, [])
        names = tuple(
            dict.fromkeys([*(x for x in order if x in read), *sort_labels(read.values())])
        )
        return cls(names, {level: names.index(name) for level, name in read.items()})

    def split(self, batch: Batch) -> Iterator[tuple[Label, Ints]]:
        """Each segment that has rows in the batch, with their positions."""
        coded = batch.labels[SEGMENT]
        lookup = np.array([self.code_of[x] for x in coded.present], np.int16)
        codes = lookup[coded.codes]
        ends = np.cumsum(np.bincount(codes, minlength=len(self.names)))
        parts = np.split(np.argsort(codes, kind="stable"), ends[:-1])
        return ((name, part) for name, part in zip(self.names, parts, strict=True) if len(part))
