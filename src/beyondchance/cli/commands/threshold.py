"""`beyondchance threshold`."""

from typing import Annotated

from beyondchance._utils import InputError
from beyondchance.cli.options import ClusterOptions, MetricName, Output, Reading, Tables, flag
from beyondchance.cli.running import Run
from beyondchance.cli.shared_flags import command
from beyondchance.data.options import ColumnOptions, InputOptions, IntervalOptions, JoinOptions


@command(
    *(Reading, Output, ClusterOptions, ColumnOptions, InputOptions, IntervalOptions),
    *(JoinOptions, "kappa_weights"),
    without=["strata", "threshold", "interval", "all", "pred_probability", "abstain"],
)
def threshold(
    run: Run,
    files: Tables,
    truth: Annotated[str | None, flag("Columns", "COL", "The column of true classes.")] = None,
    score: Annotated[str | None, flag("Columns", "COL", "The column of scores to cut.")] = None,
    metric: MetricName = "kappa",
) -> None:
    """Find where to cut a score, and what that will get on new rows.

    \b
    beyondchance threshold loans.csv --truth Class --score pd --positive Bad
    beyondchance threshold screen.csv --truth active --score p --metric f1
    """
    from beyondchance.cli.missing_truth import missing_truth
    from beyondchance.evaluation.threshold import best_threshold

    if truth is None:
        raise missing_truth("threshold", run.open(files), score=[score] if score else [])
    if score is None:
        raise InputError("Name the column of scores to cut with --score.")
    choice = best_threshold(truth, score, metric, data=run.open(files), **run.options)
    run.present(choice, everything=True)
