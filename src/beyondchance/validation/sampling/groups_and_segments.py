"""Columns that divide the rows: groups that were sampled whole, and segments to report apart."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from hashlib import blake2s

import numpy as np

from beyondchance._utils import InputError, option
from beyondchance._utils.arrays import Ints, Label
from beyondchance.data.classes import check_one_kind, check_one_zone, sort_labels
from beyondchance.data.roles import GROUP, SEGMENT, Role
from beyondchance.data.rows import MAX_UNITS
from beyondchance.data.spelling import Spelling
from beyondchance.io.columns.factorize import Coded
from beyondchance.validation.batch import Batch, recoded
from beyondchance.validation.column_summary import ColumnSummary


def _read_levels(summary: ColumnSummary, role: Role) -> dict[Label, Label]:
    spelling = summary.spelling([role])
    read = {level: spelling.read(level) for level in summary.levels[role]}
    check_one_kind(read.values(), summary.names[role])
    check_one_zone(read.values(), summary.names[role])
    return read


@dataclass(frozen=True)
class Groups:
    """The groups, and the one that each value stands for."""

    count: int
    code_of: Mapping[Label, int]
    is_hashed: bool = False

    @classmethod
    def of(cls, summary: ColumnSummary, may_be_one: bool = False) -> "Groups | None":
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
        return recoded(batch.labels[GROUP], self.code_of)

    def units(self, batch: Batch) -> Ints:
        """The unit of each row: its group or, past `MAX_UNITS` of them, a random pool of groups.

        Pools of independent groups are independent too, so intervals keep their level, at a cost
        that stops growing.
        """
        if self.is_hashed:
            return hashed_pools(batch.labels[GROUP])
        if self.count <= MAX_UNITS:
            return self.codes(batch)
        return (np.random.default_rng(0).permutation(self.count) % MAX_UNITS)[self.codes(batch)]


def hashed_pools(groups: Coded) -> Ints:
    """Each row's pool, for when it is needed before all the groups are known."""
    read = Spelling(from_file=True).read
    digests = (blake2s(ascii(read(x)).encode(), digest_size=4) for x in groups.present)
    return groups.recoded([int.from_bytes(digest.digest()) % MAX_UNITS for digest in digests])


@dataclass(frozen=True)
class Segments:
    """The segments, in order, and the one that each value stands for."""

    names: tuple[Label, ...]
    code_of: Mapping[Label, int]

    @classmethod
    def of(cls, summary: ColumnSummary) -> "Segments | None":
        if SEGMENT not in summary.levels:
            return None
        read = _read_levels(summary, SEGMENT)
        order = summary.orders.get(SEGMENT, [])
        ordered = [*(read[x] for x in order if x in read), *sort_labels(read.values())]
        names = tuple(dict.fromkeys(ordered))
        return cls(names, {level: names.index(name) for level, name in read.items()})

    def split(self, batch: Batch) -> Iterator[tuple[Label, Ints]]:
        """Each segment that has rows in the batch, with their positions."""
        parts = positions_of(recoded(batch.labels[SEGMENT], self.code_of), len(self.names))
        return ((name, part) for name, part in zip(self.names, parts, strict=True) if len(part))


def positions_of(codes: Ints, size: int) -> list[Ints]:
    """The positions of the rows that have each code."""
    if size <= 4:
        return [np.flatnonzero(codes == code) for code in range(size)]
    order = np.argsort(codes.astype(np.min_scalar_type(size)), kind="stable")
    return list(np.split(order, np.cumsum(np.bincount(codes, minlength=size))[:-1]))
