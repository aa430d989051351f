"""Checked, label-coded rows: what the input layer hands on."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np

from beyondchance._utils.arrays import Bools, Floats, Ints, Label
from beyondchance._utils.errors import InputError
from beyondchance.data.classes import declared_labels
from beyondchance.io.columns.factorize import Coded
from beyondchance.io.sources.batch_source import Feed, Summary
from beyondchance.validation.batch import TRUTH, WEIGHT, Batch, RawBatch, Role
from beyondchance.validation.column_summary import Survey, take_survey
from beyondchance.validation.labels.encoding import Options, Scheme, decide
from beyondchance.validation.labels.score_columns import checked_probabilities
from beyondchance.validation.sampling.groups_and_segments import Groups, Segments
from beyondchance.validation.sampling.strata import Strata

Segment: TypeAlias = Label | None  # None stands for all rows
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Rows:
    """One model's rows. Classes are codes, and a higher `score` always means positive."""

    truth: Ints
    predicted: Ints | None = None
    score: Floats | None = None
    probabilities: Floats | None = None
    weight: Floats | None = None
    unit: Ints | None = None  # rows with the same unit are not independent
    stratum: Ints | None = None
    shares: Floats | None = None  # the observed ones, if mixed; `truth` is then the largest

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: Ints | Bools) -> "Rows":
        """Some of the rows."""
        columns: list[Any] = [None if own is None else own[rows] for own in vars(self).values()]
        return Rows(*columns)

    def __add__(self, other: "Rows") -> "Rows":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        columns: list[Any] = [None if a is None else np.concatenate([a, b]) for a, b in pairs]
        return Rows(*columns)


@dataclass(frozen=True)
class Coder:
    """Turns a batch into each model's rows. It holds no rows itself, so workers can be sent it."""

    scheme: Scheme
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
        if self.scheme.share_columns is None:
            return self._codes(batch.labels[TRUTH]), None
        shares = self._matrix(batch, TRUTH, self.scheme.share_columns)
        return most_likely(shares), shares if self.scheme.has_mixed_truth else None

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
        classes = self.scheme.classes
        if scoring := self.scheme.scorings.get(model):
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
        return coded.recoded([self.scheme.code_of[level] for level in coded.present])


def most_likely(table: Floats) -> Ints:
    """Each row's largest column. A tie goes to the class that comes first in the labels."""
    if table.shape[1] > 32 or table.flags.c_contiguous:
        return np.asarray(table.argmax(axis=1))
    # Across a few long columns, this is several times faster than argmax.
    best, found = table[:, 0].copy(), np.zeros(len(table), np.uint8)
    for code in range(1, table.shape[1]):
        np.maximum(found, (table[:, code] > best) * np.uint8(code), out=found)
        np.maximum(best, table[:, code], out=best)
    return found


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
    coder: Coder,
    summarise: Callable[[Segment, Mapping[str, Rows]], Mapping[Any, Any]],
    batch: Batch,
) -> _Totals:
    parts = coder.parts(batch) if len(batch) else ()
    return _Totals({segment: dict(summarise(segment, rows)) for segment, rows in parts})


class Dataset:
    """The whole input, checked."""

    def __init__(self, feed: Feed | Sequence[RawBatch], options: Options) -> None:
        declared = [] if options.labels is None else declared_labels(options.labels)
        feed = feed if isinstance(feed, Feed) else Feed.of(feed)
        self.survey = survey = take_survey(feed, declared, options.drop_invalid)
        self.scheme: Scheme = decide(survey, declared, options)
        self.groups = Groups.of(survey, options.lone_group)
        self.segments = Segments.of(survey)
        self.strata = Strata.of(survey, options.strata_sizes)
        roles = (role for role in survey.names if role.keyword in ("y_pred", "y_score"))
        self.models = list(dict.fromkeys(role.model for role in roles)) or [""]
        self._weight_scale = _weight_scale(survey)

    @property
    def coder(self) -> Coder:
        """What turns the batches into rows."""
        partitions = self.groups, self.segments, self.strata
        return Coder(self.scheme, self.survey.names, self.models, self._weight_scale, *partitions)

    def reduce(
        self, summarise: Callable[[Segment, Mapping[str, Rows]], Mapping[Key, Summary]]
    ) -> dict[Segment, dict[Key, Summary]]:
        """Summarise each model's rows, a batch at a time, for all rows and for each segment."""
        return self.survey.fold(partial(_summarise, self.coder, summarise)).found

    def cut_at(self, threshold: float) -> "Dataset":
        """The same rows, with predictions made from the scores at this threshold."""
        scorings = {m: replace(own, threshold=threshold) for m, own in self.scheme.scorings.items()}
        other = copy(self)
        other.scheme = replace(self.scheme, scorings=scorings)
        return other


def _weight_scale(survey: Survey) -> float:
    _, largest = survey.ranges.get(WEIGHT, (1, 1))
    if largest == 0:
        raise InputError(f"{survey.names[WEIGHT]} is zero in every row, so no row counts.")
    # Metrics multiply up to four totals, which must neither overflow nor vanish.
    return 1.0 if 1e-70 < largest < 1e70 else 2.0 ** min(-math.floor(math.log2(largest)), 1023)
