"""Checked, label-coded rows: what the input layer hands on."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np

from beyondchance._utils.arrays import Floats, Ints, Label
from beyondchance._utils.errors import InputError
from beyondchance.data.roles import TRUTH, WEIGHT, Role
from beyondchance.data.rows import Rows, most_likely
from beyondchance.io.columns.column import RawBatch
from beyondchance.io.columns.factorize import Coded
from beyondchance.io.sources.batch_source import BatchSource, Summary
from beyondchance.validation.batch import Batch
from beyondchance.validation.column_summary import ColumnSummary, summarise_columns
from beyondchance.validation.labels.declared import declared_labels
from beyondchance.validation.labels.encoding import LabelEncoding, Options, decide
from beyondchance.validation.labels.score_columns import checked_probabilities
from beyondchance.validation.sampling.groups_and_segments import Groups, Segments
from beyondchance.validation.sampling.strata import Strata

Segment: TypeAlias = Label | None  # None stands for all rows
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class RowCoder:
    """Turns a batch into each model's rows. It holds no rows itself, so workers can be sent it."""

    encoding: LabelEncoding
    names: Mapping[Role, str]
    models: Sequence[str]
    weight_scale: float
    groups: Groups | None
    segments: Segments | None
    strata: Strata | None

    def rows(self, batch: Batch) -> dict[str, Rows]:
        """All of a batch's rows."""
        truth, shares = self._observed(batch)
        weight = batch.numbers[WEIGHT][0] * self.weight_scale if WEIGHT in batch.numbers else None
        unit = self.groups.units(batch) if self.groups else None
        stratum = None
        if self.strata:
            weight = self.strata.row_weights[stratum := self.strata.codes(batch)]
        return {
            model: Rows(truth, *self._outputs(batch, model), weight, unit, stratum, shares)
            for model in self.models
        }

    def parts(self, batch: Batch) -> Iterator[tuple[Segment, dict[str, Rows]]]:
        """All of a batch's rows, and then those of each segment."""
        yield None, (whole := self.rows(batch))
        for segment, positions in self.segments.split(batch) if self.segments else ():
            yield segment, {model: rows.take(positions) for model, rows in whole.items()}

    def _observed(self, batch: Batch) -> tuple[Ints, Floats | None]:
        if self.encoding.share_columns is None:
            return self._codes(batch.labels[TRUTH]), None
        shares = self._matrix(batch, TRUTH, self.encoding.share_columns)
        return most_likely(shares), shares if self.encoding.has_mixed_truth else None

    def _matrix(self, batch: Batch, role: Role, order: Sequence[int]) -> Floats:
        columns = [batch.numbers[role][i] for i in order]
        return checked_probabilities(self.names[role], columns, batch.origins[role], role == TRUTH)

    def _outputs(
        self, batch: Batch, model: str
    ) -> tuple[Ints | None, Floats | None, Floats | None]:
        """A model's predictions, score and probabilities."""
        given = batch.labels.get(Role("y_pred", model))
        predicted = None if given is None else self._codes(given)
        score = probabilities = None
        classes = self.encoding.classes
        if scoring := self.encoding.scorings.get(model):
            columns = batch.numbers[role := Role("y_score", model)]
            if scoring.columns is None:
                score = columns[0] if scoring.sign > 0 else -columns[0]
            else:
                probabilities = self._matrix(batch, role, scoring.columns)
                if len(classes) == 2 and classes.positive is not None:
                    score = probabilities[:, classes.positive]
            if scoring.threshold is not None and score is not None:
                passes = score >= scoring.sign * scoring.threshold
                predicted = (passes if classes.positive == 1 else ~passes).view(np.uint8)
            elif predicted is None and probabilities is not None:
                predicted = most_likely(probabilities)
        return predicted, score, probabilities

    def _codes(self, coded: Coded) -> Ints:
        return coded.recoded([self.encoding.code_of[level] for level in coded.present])


@dataclass(frozen=True)
class _Totals:
    """Summaries by segment and key."""

    found: dict[Segment, dict[Any, Any]]

    def __add__(self, other: "_Totals") -> "_Totals":
        for segment, summaries in other.found.items():
            own = self.found.setdefault(segment, {})
            for key, summary in summaries.items():
                own[key] = own[key] + summary if key in own else summary
        return self


def _summarise(
    coder: RowCoder,
    summarise: Callable[[Segment, Mapping[str, Rows]], Mapping[Any, Any]],
    batch: Batch,
) -> _Totals:
    parts = coder.parts(batch) if len(batch) else ()
    return _Totals({segment: dict(summarise(segment, rows)) for segment, rows in parts})


class Dataset:
    """The whole input, checked."""

    def __init__(self, feed: BatchSource | Sequence[RawBatch], options: Options) -> None:
        declared = [] if options.labels is None else declared_labels(options.labels)
        feed = feed if isinstance(feed, BatchSource) else BatchSource.of(feed)
        self.summary = summary = summarise_columns(feed, declared, options.drop_invalid)
        self.encoding: LabelEncoding = decide(summary, declared, options)
        self.groups = Groups.of(summary, options.lone_group)
        self.segments = Segments.of(summary)
        self.strata = Strata.of(summary, options.strata_sizes)
        roles = (role for role in summary.names if role.keyword in ("y_pred", "y_score"))
        self.models = list(dict.fromkeys(role.model for role in roles)) or [""]
        self._weight_scale = _weight_scale(summary)

    @property
    def coder(self) -> RowCoder:
        """What turns the batches into rows."""
        partitions = self.groups, self.segments, self.strata
        return RowCoder(
            self.encoding, self.summary.names, self.models, self._weight_scale, *partitions
        )

    def reduce(
        self, summarise: Callable[[Segment, Mapping[str, Rows]], Mapping[Key, Summary]]
    ) -> dict[Segment, dict[Key, Summary]]:
        """Summarise each model's rows, a batch at a time, for all rows and for each segment."""
        return self.summary.fold(partial(_summarise, self.coder, summarise)).found

    def cut_at(self, threshold: float) -> "Dataset":
        """The same rows, with predictions made from the scores at this threshold."""
        scorings = {
            m: replace(own, threshold=threshold) for m, own in self.encoding.scorings.items()
        }
        other = copy(self)
        other.encoding = replace(self.encoding, scorings=scorings)
        return other


def _weight_scale(summary: ColumnSummary) -> float:
    _, largest = summary.ranges.get(WEIGHT, (1, 1))
    if largest == 0:
        raise InputError(f"{summary.names[WEIGHT]} is zero in every row, so no row counts.")
    # Metrics multiply up to four totals, which must neither overflow nor vanish.
    return 1.0 if 1e-70 < largest < 1e70 else 2.0 ** min(-math.floor(math.log2(largest)), 1023)
