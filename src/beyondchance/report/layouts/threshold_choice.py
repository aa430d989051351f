"""Where to cut a score: the gains table, and the report on a chosen threshold."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from beyondchance._utils.messages import class_name, in_sentence, percent
from beyondchance.evaluation.assessment.cross_fitting import FOLDS, REPEATS
from beyondchance.evaluation.results.evaluation import Evaluation
from beyondchance.evaluation.results.threshold_choice import ThresholdChoice
from beyondchance.metrics.labels.agreement import kappa
from beyondchance.report.document import Document, Plot, ReportTable, Section
from beyondchance.report.plots import cutoffs as plots
from beyondchance.report.sections.cells import amount, number, size_title
from beyondchance.report.sections.classes import class_sections
from beyondchance.report.sections.facts import facts, findings_around, titled
from beyondchance.report.sections.metrics import metric_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ENDS = ("score_from", "score_to")


def gains_sections(result: Evaluation) -> Iterator[Section]:
    """The gains table and its plots."""
    if not result.gains:
        return
    scores = result._basis.tallies.scores
    assert scores is not None
    digits = _digits_to_tell_apart(result.gains)
    rows = [
        [
            " to ".join(dict.fromkeys(f"{band[end]:.{digits}g}" for end in _ENDS)),
            amount(band["count"]),
            amount(band["events"]),
            percent(band["event_rate"]),
            number(band["lift"], 2),
            percent(band["cumulative_share"]),
            percent(band["capture"]),
            number(band["ks"]),
        ]
        for band in result.gains
    ]
    header = ["Score", size_title(result), "Events", "Rate", "Lift", "Depth", "Capture", "KS"]
    note = (
        f"An event is a row of {class_name(result.positive)}. Depth, capture and KS are for all "
        "rows down to the end of the band. Rows with the same score stay in one band."
    )
    caught = "How many of the positives are caught by working down the rows."
    richer = "How many times as rich in positives each band is as the rows overall."
    figures = [
        Plot("gains", "Gains", caught, partial(plots.gains, scores.curve)),
        Plot("lift", "Lift", richer, partial(plots.lift, result.gains)),
    ]
    yield Section("Gains table", [ReportTable(header, rows, [note])], figures, shown="detail")


def _digits_to_tell_apart(bands: Sequence[Mapping[str, float]]) -> int:
    """Enough significant digits that no two bands seem to start, or to end, at one score."""
    for digits in range(4, 17):
        if all(len({f"{band[end]:.{digits}g}" for band in bands}) == len(bands) for end in _ENDS):
            return digits
    return 17


def kappa_by_threshold(result: Evaluation) -> Plot:
    """Kappa at each threshold, for the report on a score."""
    scores, sweep = result._basis.tallies.scores, result._basis.problem.sweep(kappa)
    assert scores is not None

    def draw(ax: "Axes") -> None:
        values = sweep(scores.curve)
        best = int(sweep.best(values))
        plots.threshold(scores.curve, values, best, kappa.title, result.threshold, None, ax)

    caption = "The peak is optimistic, because these same rows chose it."
    size = (9.0, 3.2) if "brier" in result.metrics else Plot.size  # so that rows of plots are full
    return Plot("threshold", "Kappa by threshold", caption, draw, size)


def lay_out(result: ThresholdChoice) -> Document:
    """The threshold and what to expect of it, then what it does on these rows."""
    at_best, metric, curve = result.evaluation, result._declared, result._curve
    basis = at_best._basis
    best = int(basis.problem.sweep(metric).best(result._values))
    usual = 0.5 if "brier" in at_best.metrics else None
    stable = result.threshold_low, result.threshold_high
    sweep = Plot(
        "threshold",
        f"{metric.title} by threshold",
        "A wide band means that other rows would choose another threshold; on a flat top, that "
        "costs little.",
        partial(plots.threshold, curve, result._values, best, metric.title, usual, stable),
        (9.0, 3.7),
    )
    names = dict.fromkeys([metric.name, "kappa", "accuracy", "precision", "recall", "specificity"])
    method = (
        f"Every distinct score was tried as the threshold. For the {in_sentence(metric.title)} to "
        f"expect, the {'groups' if basis.problem.groups else 'rows'} were dealt into {FOLDS} "
        f"folds, {REPEATS} times over, and each fold was cut where the others said. Random draws "
        f"used seed {basis.problem.settings.seed}."
    )
    sections = findings_around(
        result.findings,
        Section("Every threshold", plots=[sweep]),
        Section(
            "At this threshold, on the rows that chose it",
            [metric_table(at_best, [basis.metrics[name] for name in names])],
        ),
        *(section for section in class_sections(at_best) if section.shown != "always"),
    )
    return Document(
        titled("Threshold", at_best, "for"),
        facts(at_best, with_threshold=False),
        result._verdict,
        [*sections, Section("Methods", paragraphs=[method], shown="page")],
    )
