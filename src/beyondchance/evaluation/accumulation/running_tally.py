"""What is kept of the rows as batches arrive, in memory that stops growing."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Self

import numpy as np

from beyondchance._utils.arrays import Ints
from beyondchance._utils.errors import InputError
from beyondchance.data.options import InputOptions
from beyondchance.data.problem import Problem
from beyondchance.data.roles import GROUP, SEGMENT, STRATUM, TRUTH, WEIGHT, Role
from beyondchance.data.rows import MAX_UNITS
from beyondchance.data.spelling import Spelling
from beyondchance.evaluation.accumulation.merging import merged, thinned
from beyondchance.evaluation.assessment.request import Request
from beyondchance.intervals.samples.model import MOST_ROWS_RESAMPLED
from beyondchance.io.columns.column import Column, RawBatch
from beyondchance.io.columns.factorize import factorize
from beyondchance.metrics.registry import tally_kinds
from beyondchance.tally.cells import Cells
from beyondchance.tally.confusion_counts import ConfusionTally
from beyondchance.tally.rounding import RoundedCells, Rounding, added
from beyondchance.tally.tallies import Tallies
from beyondchance.validation.batch import Batch, MissingWords
from beyondchance.validation.dataset import Dataset
from beyondchance.validation.labels.declared import one_label
from beyondchance.validation.labels.encoding import USUAL_THRESHOLD, encode_labels
from beyondchance.validation.row_coder import RowCoder, Segment, weight_scale
from beyondchance.validation.sampling.groups_and_segments import positions_of

MOST_DISTINCT = 4_000_000  # numbers in a tally
MOST_VALUES_KEPT = 12_000_000  # in the rows that intervals need
_FEWEST_TO_REDUCE = 100_000  # values
_VALUES_PER_BATCH = 250  # what a batch costs besides its rows


@dataclass
class RunningTally(Dataset):
    """Recent batches as they are, and three reductions of the earlier ones.

    None rests on a decision that a later row could overturn, apart from the order of columns
    that hold a number per class, which is checked at the end.
    """

    request: Request
    is_in_memory: bool = False  # the caller holds all the rows, so nothing is gained by reducing
    is_eager: bool = False  # each batch is reduced at once, as on a cluster's worker
    # Every combination of labels, with what the numbers decided. This is exact.
    labels: list[Batch] = field(default_factory=list)
    # By segment, model and reading of the columns: one score's cells by label, or else Tallies.
    numbers: dict[tuple[Segment, str, Any], Any] = field(default_factory=dict)
    # The rows again, if intervals need to know which numbers go together.
    rows: list[Batch] = field(default_factory=list)
    is_thinned: bool = False
    is_pooled: bool = False
    _held: int = 0  # values, after the last reduction
    _added: int = 0  # values since

    @classmethod
    def of(
        cls, options: InputOptions, words: MissingWords | None, raw: RawBatch, **more: Any
    ) -> Self:
        total = super().of(options, words, raw, **more)
        total._added = _values(total.batches) + _VALUES_PER_BATCH
        if total.is_eager:
            total.reduce()
        return total

    def copy(self) -> Self:
        """One that can be used up."""
        lists: Any = {name: list(getattr(self, name)) for name in ("batches", "labels", "rows")}
        return replace(self, summary=self.summary.copy(), **lists)

    def __add__(self, other: Self) -> Self:
        super().__add__(other)
        self.labels += other.labels
        self.rows += other.rows
        self.numbers = added(self.numbers, other.numbers)
        self.is_thinned |= other.is_thinned
        self.is_pooled |= other.is_pooled
        self._added += other._added + other._held
        # Waiting until about as much has come as is held keeps the work linear in the rows.
        is_due = self._added > max(self._held / 2, _FEWEST_TO_REDUCE)
        if is_due and (not self._needs_rows or self._held + self._added > MOST_VALUES_KEPT):
            self.reduce()
        return self

    @property
    def _numeric(self) -> list[Role]:
        return [role for role in self.summary.ranges if role != WEIGHT]

    @property
    def _has_matrix(self) -> bool:
        return any(len(self.summary.headers[role]) > 1 for role in self._numeric)

    @property
    def _needs_rows(self) -> bool:
        is_joint = GROUP in self.summary.names or len(self.summary.models) > 1
        return bool(self._numeric) and (is_joint or self._has_matrix)

    def reduce(self, thin: bool = True) -> None:
        """Count the recent batches, and let go of what that makes spare."""
        # The weights of strata, and the scale of extreme ones, are known only at the end.
        most = MOST_ROWS_RESAMPLED if self.request.intervals.interval == "bootstrap" else 0
        is_whole = STRATUM in self.summary.names or self.summary.n <= most
        if (self._numeric and is_whole) or weight_scale(self.summary) != 1 or self.is_in_memory:
            return
        if self.batches and len(batch := self.joined):
            try:
                decisions = self._count_matrices(batch) if self._has_matrix else self._count(batch)
            except InputError:
                if self._added > 4 * MOST_VALUES_KEPT or not thin:
                    raise
                return  # later rows may clear it up, or show a fault that comes first
            coded = {role: factorize(Column("", codes)) for role, codes in decisions.items()}
            weights = {role: x for role, x in batch.numbers.items() if role == WEIGHT}
            self.labels.append(merged(Batch({**batch.labels, **coded}, weights)))
            self.rows += [Batch(batch.labels, batch.numbers)] * self._needs_rows
        self.batches = []
        self.labels = [merged(Batch.joined(self.labels))] if self.labels[1:] else self.labels
        if thin and _values(self.rows) > MOST_VALUES_KEPT:
            rows = Batch.joined(self.rows)
            self.is_thinned = True
            self.is_pooled |= len(self.summary.levels.get(GROUP, ())) > MAX_UNITS
            entries = len(rows) * MOST_VALUES_KEPT // (2 * _values([rows]))
            self.rows = [thinned(rows, entries, self.is_pooled)]
        scores = (x.by_class.values() for x in self.numbers.values() if isinstance(x, RoundedCells))
        self._held = _values(self.labels + self.rows) + sum(map(len, chain(*scores)))
        self._added = 0

    def _count(self, batch: Batch) -> dict[Role, Ints]:
        """Count single scores apart for each true label that may yet be the positive one."""
        decisions, options, truth = dict[Role, Ints](), self.options, batch.labels[TRUTH]
        read, positive = Spelling(True, True, True).read, one_label(options.positive, "positive")
        keys = [x if positive is None or read(x) == read(positive) else None for x in truth.present]
        code_of = {key: code for code, key in enumerate(dict.fromkeys(keys))}
        codes = truth.recoded([code_of[key] for key in keys]) if self._numeric else truth.codes
        sign, (weight,) = -1 if options.lower_is_positive else 1, batch.numbers.get(WEIGHT, [None])
        threshold = USUAL_THRESHOLD if options.threshold is None else options.threshold
        for role in self._numeric:
            score = sign * batch.numbers[role][0]
            decisions[role] = (score >= sign * threshold).view(np.uint8)
            for segment, at in _segments(batch):
                scores, weights = score[at], None if weight is None else weight[at]
                cells = {
                    key: Cells.count(scores[rows], None if weights is None else weights[rows])
                    for key, rows in zip(
                        code_of, positions_of(codes[at], len(code_of)), strict=True
                    )
                }
                counted = RoundedCells(cells, Rounding(MOST_DISTINCT)).bounded()
                self._keep((segment, role.model, None), counted)
        return decisions

    def _count_matrices(self, batch: Batch) -> dict[Role, Ints]:
        """Columns of shares say which classes there are, so the rows so far settle the codes."""
        encoding = encode_labels(self.summary, replace(self.options, whole=False))
        problem = Problem(encoding.classes, wanted=self.request.wanted, most_distinct=MOST_DISTINCT)
        kinds = [kind for kind in tally_kinds(problem) if kind is not ConfusionTally]
        # Observed shares that are all 0 or 1 so far may turn out to be mixed.
        for is_mixed in {encoding.has_mixed_truth, encoding.share_columns is not None}:
            coder = RowCoder(replace(encoding, has_mixed_truth=is_mixed), self.summary.models)
            models = coder.rows(batch)
            for segment, at in _segments(batch):
                for model, rows in models.items():
                    part = rows if isinstance(at, slice) else rows.take(at)
                    key = segment, model, (encoding.classes.labels, is_mixed)
                    self._keep(key, Tallies.of(part, problem, kinds))
        decisions = {TRUTH: rows.truth} if TRUTH in self._numeric else {}
        for model, scoring in encoding.scorings.items():
            if (predicted := models[model].predicted) is not None:
                passes = (predicted == encoding.classes.positive).view(np.uint8)
                decisions[Role("y_score", model)] = predicted if scoring.columns else passes
        return decisions

    def _keep(self, key: tuple[Segment, str, Any], counted: Any) -> None:
        self.numbers[key] = self.numbers[key] + counted if key in self.numbers else counted


def _values(batches: list[Batch]) -> int:
    return sum(len(x) * (len(x.labels) + sum(map(len, x.numbers.values()))) for x in batches)


def _segments(batch: Batch) -> Iterator[tuple[Segment, Any]]:
    """All rows, and then the positions of those of each segment as it is spelled."""
    yield None, slice(None)
    if coded := batch.labels.get(SEGMENT):
        yield from zip(coded.present, positions_of(coded.codes, len(coded.levels)), strict=True)
