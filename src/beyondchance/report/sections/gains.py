"""The gains table: what working down the rows from the highest score catches."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from beyondchance._utils.messages import class_name, percent
from beyondchance.evaluation.results.evaluation import Basis, Evaluation
from beyondchance.report.document import Plot, ReportTable, Section
from beyondchance.report.plots import cutoffs as plots
from beyondchance.report.sections.cells import amount, number, size_title

_ENDS = ("score_from", "score_to")


def gains_sections(result: Evaluation, basis: Basis) -> Iterator[Section]:
    """The gains table and its plots."""
    if not result.gains or (scores := basis.tallies.scores) is None:
        return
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
    size = size_title(basis.problem)
    header = ["Score", size, "Events", "Rate", "Lift", "Depth", "Capture", "KS"]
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
