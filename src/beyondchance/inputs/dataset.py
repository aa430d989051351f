"""Checked, label-coded rows: what the input layer hands on."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, fields, replace
from typing import Any, Protocol, Self, TypeAlias, TypeVar

import numpy as np

from beyondchance.arrays import Bools, Floats, Ints, Label
from beyondchance.errors import InputError
from beyondchance.inputs.batch import TRUTH, WEIGHT, Batch, RawBatch, Role
from beyondchance.inputs.classes import declared_labels
from beyondchance.inputs.coding import Coded
from beyondchance.inputs.partitions import Groups, Segments
from beyondchance.inputs.scheme import Options, Scheme, decide
from beyondchance.inputs.score_columns import check_probabilities
from beyondchance.inputs.survey import Survey, take_survey

Segment: TypeAlias = Label | None  # None stands for all rows


class Addable(Protocol):
    """A summary of some rows that merges with that of others."""

    def __add__(self, other: Self, /) -> Self: ...


Key = TypeVar("Key", bound=Hashable)
Summary = TypeVar("Summary", bound=Addable)


@dataclass(frozen=True)
class Rows:
    """One model's rows. Classes are codes, and a higher `score` always means positive."""

    truth: Ints
    predicted: Ints | None = None
    score: Floats | None = None
    probabilities: Floats | None = None
    weight: Floats | None = None
    unit: Ints | None = None  # rows with the same unit are not independent

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: Ints | Bools) -> "Rows":
        """Some of the rows."""
        return Rows(*(None if column is None else column[rows] for column in self._columns()))  # type: ignore[arg-type]

    def __add__(self, other: "Rows") -> "Rows":
        pairs = zip(self._columns(), other._columns(), strict=True)
        return Rows(*(None if a is None else np.concatenate([a, b]) for a, b in pairs))  # type: ignore[arg-type]

    def _columns(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]


class Dataset:
    """The whole input, checked."""

    def __init__(self, raw: Sequence[RawBatch], options: Options) -> None:
        declared = [] if options.labels is None else declared_labels(options.labels)
        self.survey: Survey = take_survey(raw, declared, options.drop_invalid)
        self.scheme: Scheme = decide(self.survey, declared, options)
        self._weight_scale = self._choose_weight_scale()
        self.groups = Groups.of(self.survey)
        self.segments = Segments.of(self.survey)
        roles = (role for role in self.survey.names if role.keyword in ("y_pred", "y_score"))
        self.models = list(dict.fromkeys(role.model for role in roles)) or [""]

    def reduce(
        self, summarise: Callable[[Segment, Mapping[str, Rows]], Mapping[Key, Summary]]
    ) -> dict[Segment, dict[Key, Summary]]:
        """Summarise each model's rows, a batch at a time, for all rows and for each segment."""
        totals: dict[Segment, dict[Key, Summary]] = {}
        for batch in filter(len, self.survey.batches):
            for segment, rows in self._parts(batch):
                own = totals.setdefault(segment, {})
                for key, summary in summarise(segment, rows).items():
                    own[key] = own[key] + summary if key in own else summary
        return totals

    def truth(self, batch: Batch) -> Ints:
        """The true class of each row of one of the batches."""
        return self._codes(batch.labels[TRUTH])

    def cut_at(self, threshold: float) -> "Dataset":
        """The same rows, with predictions made from the scores at this threshold."""
        scorings = {m: replace(own, threshold=threshold) for m, own in self.scheme.scorings.items()}
        other = copy(self)
        other.scheme = replace(self.scheme, scorings=scorings)
        return other

    def _parts(self, batch: Batch) -> Iterator[tuple[Segment, dict[str, Rows]]]:
        truth = self.truth(batch)
        weight = batch.numbers[WEIGHT][0] * self._weight_scale if WEIGHT in batch.numbers else None
        unit = self.groups.units(batch) if self.groups else None
        whole = {m: Rows(truth, *self._outputs(batch, m), weight, unit) for m in self.models}
        yield None, whole
        for segment, positions in self.segments.split(batch) if self.segments else ():
            yield segment, {model: rows.take(positions) for model, rows in whole.items()}

    def _choose_weight_scale(self) -> float:
        _, largest = self.survey.ranges.get(WEIGHT, (1, 1))
        if largest == 0:
            raise InputError(f"{self.survey.names[WEIGHT]} is zero in every row, so no row counts.")
        # Metrics multiply up to four totals, which must neither overflow nor vanish.
        return 1.0 if 1e-70 < largest < 1e70 else 2.0 ** min(-math.floor(math.log2(largest)), 1023)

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
                probabilities = np.array([columns[i] for i in scoring.columns]).T
                check_probabilities(self.survey.names[role], probabilities, batch.origin)
                if len(classes) == 2 and classes.positive is not None:
                    score = probabilities[:, classes.positive]
            if scoring.threshold is not None and score is not None:
                passes = score >= scoring.sign * scoring.threshold
                predicted = (passes if classes.positive == 1 else ~passes).view(np.uint8)
            elif predicted is None and probabilities is not None:
                predicted = probabilities.argmax(axis=1)  # a tie goes to the first label
        return predicted, score, probabilities

    def _codes(self, coded: Coded) -> Ints:
        lookup = [self.scheme.code_of[level] for level in coded.levels if level is not None]
        return coded.codes if lookup == list(range(len(lookup))) else np.array(lookup)[coded.codes]
