"""What the whole input holds. Rules that concern all rows are judged on this, never on a batch."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from beyondchance._utils.arrays import Label
from beyondchance._utils.errors import InputError
from beyondchance._utils.messages import listing, option
from beyondchance.data.roles import STRATUM, TRUTH, Role
from beyondchance.data.spelling import Spelling
from beyondchance.io.columns.column import Column, RawBatch
from beyondchance.io.sources.batch_source import BatchSource, Summary, total
from beyondchance.validation.batch import Batch, Fault, parse

MAX_CLASSES = 100_000
MAX_SEGMENTS = 1_000
MAX_GROUPS = 5_000_000
MAX_STRATA = 4_096
_MOST_VALUES_KEPT = 12_000_000  # a larger input is read again for each pass

_LIMITS = {
    "groups": (MAX_GROUPS, "groups", "Join them into larger ones."),
    "by": (MAX_SEGMENTS, "segments", "Put the values into bands."),
    "strata": (MAX_STRATA, "strata", "Check the column."),
}


@dataclass(frozen=True)
class Contents:
    """The labels and the range of numbers found in each column of some batches."""

    n: int
    dropped: int
    names: Mapping[Role, str]
    headers: Mapping[Role, tuple[str | None, ...]]
    levels: Mapping[Role, dict[Label, None]]  # in the order in which they were met
    orders: Mapping[Role, list[Label]]  # of ordered categoricals
    ranges: Mapping[Role, tuple[float, float]]
    faults: Mapping[tuple[Role, str, str], Fault]
    files: Mapping[str, None]
    decimal_comma: bool
    strata: Counter[Label]  # the rows in each
    has_mixed_truth: bool  # the truth is shares, and some row has more than one class

    @classmethod
    def of(cls, raw: RawBatch, batch: Batch) -> "Contents":
        """Of one batch."""
        names = {role: _name(role, columns, raw) for role, columns in raw.items()}
        levels = {role: dict.fromkeys(coded.present) for role, coded in batch.labels.items()}
        _check_counts(levels, names)
        strata = Counter[Label]()
        if coded := batch.labels.get(STRATUM):
            for level, rows in zip(coded.present, np.bincount(coded.codes).tolist(), strict=True):
                strata[level] += rows
        return cls(
            len(batch),
            batch.dropped,
            names,
            {role: tuple(column.header for column in columns) for role, columns in raw.items()},
            levels,
            {role: coded.order for role, coded in batch.labels.items() if coded.order},
            batch.ranges,
            {(fault.role, fault.column, fault.kind): fault for fault in batch.faults},
            dict.fromkeys(
                c.origin.file for columns in raw.values() for c in columns if c.origin.file
            ),
            batch.origin.decimal_comma,
            strata,
            any(((x != 0) & (x != 1)).any() for x in batch.numbers.get(TRUTH, ())),
        )

    def __add__(self, other: "Contents") -> "Contents":
        # In place: copying millions of groups for every batch would take quadratic time.
        for role, own in self.levels.items():
            own.update(other.levels[role])
        _check_counts(self.levels, self.names)
        faults, ranges = dict(self.faults), dict(self.ranges)
        for key, fault in other.faults.items():
            earlier = faults.get(key)
            faults[key] = replace(earlier, count=earlier.count + fault.count) if earlier else fault
        for role, (low, high) in other.ranges.items():
            ends = ranges.get(role, (low, high))
            ranges[role] = min(ends[0], low), max(ends[1], high)
        return replace(
            self,
            n=self.n + other.n,
            dropped=self.dropped + other.dropped,
            ranges=ranges,
            faults=faults,
            files={**self.files, **other.files},
            decimal_comma=self.decimal_comma or other.decimal_comma,
            strata=self.strata + other.strata,
            has_mixed_truth=self.has_mixed_truth or other.has_mixed_truth,
        )


def _name(role: Role, columns: Sequence[Column], raw: RawBatch) -> str:
    """What messages call a role: its column, its file if it has one of its own, or its option."""
    if len(columns) == 1:
        return columns[0].name
    file = columns[0].origin.file
    is_alone = file and all(own[0].origin.file != file for x, own in raw.items() if x != role)
    return file if file and is_alone else option(role.keyword)


def _check_counts(levels: Mapping[Role, Collection[Label]], names: Mapping[Role, str]) -> None:
    """Refuse an absurd number of values before any work is spent on each of them."""
    for role, own in levels.items():
        otherwise = MAX_CLASSES, "classes", f"Scores go in {option('y_score')}."
        limit, noun, remedy = _LIMITS.get(role.keyword, otherwise)
        if len(own) > limit:
            examples = listing(level for level, _ in zip(own, range(2), strict=False))
            raise InputError(
                f"{names[role]} has {len(own):,} distinct values or more, such as {examples}, so "
                f"it looks like an identifier or a measurement. The limit is {limit:,} {noun}. "
                f"{remedy}"
            )


@dataclass(frozen=True)
class _Located:
    count: int
    first: str

    def __add__(self, other: "_Located") -> "_Located":
        return _Located(self.count + other.count, self.first or other.first)


@dataclass(frozen=True, kw_only=True)
class ColumnSummary(Contents):
    """The contents of the whole input, and the means to go over its rows again."""

    feed: BatchSource
    missing_words: Mapping[Role, Collection[Label]] = field(default_factory=dict)
    kept: Sequence[Batch] | None = None  # the parsed batches, if they are few enough

    @property
    def batches(self) -> Iterator[Batch]:
        """Every batch in turn, read here."""
        if self.kept is not None:
            return iter(self.kept)
        return (parse(raw, self.missing_words) for raw in self.feed)

    def fold(self, summarise: Callable[[Batch], Summary]) -> Summary:
        """The sum of each batch's summary, wherever the batches are read."""
        if self.kept is not None:
            return total(map(summarise, self.kept))
        return self.feed.fold(partial(_of_parsed, summarise, self.missing_words))

    def spelling(self, roles: Sequence[Role], extra: Collection[Label] = ()) -> Spelling:
        """One way to read the labels of several columns, and any `extra` labels from options."""
        if not self.files:
            return Spelling()
        return Spelling.of_file([*(self.levels[role] for role in roles), extra], self.decimal_comma)

    def locate(self, roles: Sequence[Role], wanted: Collection[Label]) -> tuple[int, str]:
        """How many rows hold a `wanted` level in any of the columns, and where the first is."""
        found = self.fold(partial(_locate, roles, wanted))
        return found.count, found.first


def _of_parsed(
    summarise: Callable[[Batch], Summary], words: Mapping[Role, Collection[Label]], raw: RawBatch
) -> Summary:
    return summarise(parse(raw, words))


def _locate(roles: Sequence[Role], wanted: Collection[Label], batch: Batch) -> _Located:
    rows = np.logical_or.reduce([batch.labels[role].where(wanted) for role in roles])
    return _Located(int(rows.sum()), batch.origin.place(int(rows.argmax())) if rows.any() else "")


def summarise_columns(
    feed: BatchSource, declared: Collection[Label], drop_invalid: bool
) -> ColumnSummary:
    """Parse all rows. Raise if some are unusable, unless they may be dropped."""
    summary = _survey(feed, {})
    if summary.files:
        # Whether NA is a label depends on the whole column, so it takes a second look to drop it.
        words = {
            role: summary.spelling([]).missing_among(levels) - set(declared)
            for role, levels in summary.levels.items()
        }
        summary = _survey(feed, words) if any(words.values()) else summary
    first = next(iter(summary.faults.values()), None)
    if first and not drop_invalid:
        raise first.error()
    if first and not summary.n:
        raise InputError(
            f"There are no rows left after {option('drop_invalid')}: every row has a missing "
            f"value, starting with {first.column}."
        )
    if not summary.n:
        raise InputError(f"{summary.names[TRUTH]} has no rows, so there is nothing to evaluate.")
    return summary


def _contents(words: Mapping[Role, Collection[Label]], raw: RawBatch) -> Contents:
    return Contents.of(raw, parse(raw, words))


def _survey(feed: BatchSource, words: Mapping[Role, Collection[Label]]) -> ColumnSummary:
    if feed.cluster is not None:
        contents = feed.fold(partial(_contents, words))
        return ColumnSummary(**vars(contents), feed=feed, missing_words=words)
    kept: list[Batch] | None = []
    values = 0

    def look(raw: RawBatch) -> Contents:
        nonlocal kept, values
        batch = parse(raw, words)
        values += (len(batch) + batch.dropped) * sum(map(len, raw.values()))
        is_small = feed.in_memory or values <= _MOST_VALUES_KEPT
        kept = [*kept, batch] if kept is not None and is_small else None
        return Contents.of(raw, batch)

    contents = feed.fold(look)
    return ColumnSummary(**vars(contents), feed=feed, missing_words=words, kept=kept)
