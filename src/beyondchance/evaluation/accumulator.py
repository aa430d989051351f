"""Evaluate rows that arrive in batches. Every task that evaluates rows goes through this."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from beyondchance._utils.arrays import Label
from beyondchance._utils.errors import InputError
from beyondchance._utils.messages import join, option, plural
from beyondchance._utils.public import public
from beyondchance.data.classes import check_one_kind
from beyondchance.data.options import ColumnOptions, IntervalKind
from beyondchance.data.roles import TRUTH, WEIGHT, Role
from beyondchance.evaluation.accumulation import running_tally
from beyondchance.evaluation.accumulation.running_tally import RunningTally
from beyondchance.evaluation.accumulation.samples import model_samples
from beyondchance.evaluation.assessment.assess import assess
from beyondchance.evaluation.assessment.request import Request
from beyondchance.evaluation.findings.rounding import THINNED
from beyondchance.evaluation.results.evaluation import Evaluation
from beyondchance.io.sources.arguments import gather
from beyondchance.io.sources.batch_source import BatchSource
from beyondchance.validation.batch import Batch
from beyondchance.validation.column_summary import ColumnSummary
from beyondchance.validation.labels.encoding import LabelEncoding, encode_labels
from beyondchance.validation.labels.rules import check_declared
from beyondchance.validation.row_coder import RowCoder


@public
class Accumulator:
    """Collects batches of rows, and evaluates them as `evaluate` would all at once.

    A class may first appear in any batch. Accumulators with the same options add up with `+` or
    `sum`, and can be pickled, so each process can fill its own. The options are those of
    `evaluate`.

    Labels are only counted. Scores and probabilities are exact up to 4,000,000 distinct numbers,
    and past that are rounded, with a finding. With groups or a probability per class, intervals
    need the rows too: up to 12,000,000 values are kept, and past that a weighted sample of them.

    Examples
    --------
    >>> import beyondchance as bc
    >>> total = bc.Accumulator()
    >>> total.update(["cat", "cat"], ["cat", "dog"])
    >>> total.update(["dog", "owl"], ["dog", "owl"])
    >>> total.result()["accuracy"].value
    0.75
    """

    def __init__(
        self,
        *,
        positive: Label | None = None,
        labels: Sequence[Label] | None = None,
        ordinal: bool = False,
        kappa_weights: Any = None,
        threshold: float | None = None,
        lower_is_positive: bool = False,
        strata_sizes: Any = None,
        strata_size_column: str | None = None,
        finite_population: bool = False,
        drop_invalid: bool = False,
        interval: IntervalKind = "auto",
        level: float = 0.95,
        metrics: str | Sequence[str] | None = None,
        require: str | Sequence[str] | None = None,
        seed: int = 0,
    ) -> None:
        self._request = Request.of(locals())
        self._total: RunningTally | None = None

    def update(
        self,
        y_true: Any,
        y_pred: Any = None,
        y_score: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        by: Any = None,
        strata: Any = None,
    ) -> None:
        """Add a batch, with the same arguments each time. One that is refused changes nothing."""
        source = gather(columns_of(locals(), outputs_of(y_pred, y_score)))
        batch = RunningTally.read(source, self._request.input, request=self._request)
        if batch.summary.n + batch.summary.dropped:
            _check_fits(batch.summary, self._total, self._request)
            batch.summary = replace(batch.summary, source=None)
            batch.batches = [Batch.joined(batch.batches)]  # a copy: a loop may reuse its arrays
            self._total = batch if self._total is None else self._total + batch

    def __add__(self, other: "Accumulator") -> "Accumulator":
        if not isinstance(other, Accumulator):
            return NotImplemented
        if differing := list(self._request.differences(other._request)):
            raise InputError(
                f"The accumulators differ in {join(differing)}. Give both the same options."
            )
        totals = [side._total for side in (self, other) if side._total]
        if totals[1:]:
            _check_fits(totals[1].summary, totals[0], self._request)
        both = copy(self)
        both._total = sum(totals[1:], both._total or totals[0].copy()) if totals else None
        return both

    def __radd__(self, other: int) -> "Accumulator":
        return copy(self) if other == 0 else NotImplemented  # so that sum() works

    def __copy__(self) -> "Accumulator":
        other = object.__new__(type(self))
        vars(other).update(vars(self), _total=self._total and self._total.copy())
        return other

    def result(self) -> Evaluation:
        """The evaluation of all rows so far. More can be added afterwards."""
        if self._total is None:
            raise InputError("This accumulator has no rows yet. Add some with update().")
        return Accumulated(self._total).evaluation()

    def __repr__(self) -> str:
        return f"<Accumulator of {plural(self._total.summary.n if self._total else 0, 'row')}>"


def _check_fits(new: ColumnSummary, total: RunningTally | None, request: Request) -> None:
    """Refuse now what would make every later result fail, or pair the wrong columns."""
    old, options = total.summary if total else new, request.input
    shapes = [
        {role.keyword: names if names[1:] else () for role, names in side.headers.items()}
        for side in (old, new)
    ]
    if differing := [x for x in shapes[0] | shapes[1] if shapes[0].get(x) != shapes[1].get(x)]:
        raise InputError(
            f"These rows differ from the earlier ones in {join(differing)}. Pass the same "
            "arguments each time, with the same columns in the same order."
        )
    if reordered := [x for x, order in new.orders.items() if order != old.orders.get(x)]:
        raise InputError(
            f"{new.names[reordered[0]]} orders its categories otherwise than in the earlier rows. "
            "Give every batch the same categories."
        )
    if new.bad_shares:
        raise InputError(new.bad_shares)
    roles = [role for role in new.levels if role.keyword in ("y_true", "y_pred")]
    if total and all(new.levels[role].keys() <= old.levels[role].keys() for role in roles):
        return
    both = new.copy(roles) + old
    labels = [level for role in roles for level in both.levels[role]]
    check_one_kind(labels, "With these rows, the input")
    if options.labels:
        check_declared(new, roles, new.spelling(roles), options.labels)
    if new.n and any(shapes[1].values()):  # the columns say which classes there can be
        encode_labels(both, replace(options, whole=False))


def outputs_of(y_pred: Any, y_score: Any) -> dict[Role, Any]:
    """A lone model's columns."""
    if y_pred is None and y_score is None:
        raise InputError(
            f"There is nothing to hold against the truth. Pass predictions as {option('y_pred')}, "
            f"scores as {option('y_score')}, or both."
        )
    return {Role("y_pred"): y_pred, Role("y_score"): y_score}


def columns_of(keywords: Mapping[str, Any], outputs: Mapping[Role, Any]) -> dict[Role, Any]:
    """Each role's values, or the name of its column, from a function's arguments by name."""
    shared: dict[Any, Any] = vars(ColumnOptions.of(keywords))
    return {TRUTH: keywords["y_true"], **outputs, **{Role(name): x for name, x in shared.items()}}


def accumulate(source: BatchSource, request: Request) -> RunningTally:
    """What an accumulator holds after every batch of a source, which is read once."""
    where = {"is_in_memory": source.in_memory, "is_eager": source.cluster is not None}
    return RunningTally.read(source, request.input, request=request, **where)


class Accumulated:
    """All the rows, once the rules that concern them all have been applied."""

    def __init__(
        self, total: RunningTally, encoding: LabelEncoding | None = None, **about: Any
    ) -> None:
        """`about` sets fields of the problem."""
        summary, request, self.total = total.summary, total.request, total
        self.coder = coder = RowCoder.of(summary, total.options, request.strata, encoding)
        self.problem = replace(
            request.problem(
                coder.encoding.classes,
                most_distinct=None if total.is_in_memory else running_tally.MOST_DISTINCT,
                source=join((Path(file).name for file in summary.files), 3),
                weighted=WEIGHT in summary.names or coder.strata is not None,
                groups=coder.groups.count if coder.groups else 0,
                strata=coder.strata,
                is_map=coder.strata is not None,
            ),
            **about,
        )
        self.samples = model_samples(total, coder, self.problem)

    def evaluation(self, model: str = "") -> Evaluation:
        """One model's, with those of its segments."""
        segments = {name: x[model] for name, x in self.samples.items() if name is not None}
        findings = [*self.coder.encoding.findings, *[THINNED] * self.total.is_thinned]
        whole, requirements = self.samples[None][model], self.total.request.requirements
        return assess(whole, segments, requirements, findings, self.total.summary.dropped)
