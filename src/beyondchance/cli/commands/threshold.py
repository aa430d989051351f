"""`beyondchance threshold`."""

from typing import Annotated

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
    truth: Annotated[str, flag("Columns", "COL", "The column of true classes.")],
    score: Annotated[str, flag("Columns", "COL", "The column of scores to cut.")],
    metric: MetricName = "kappa",
) -> None:
    """Find where to cut a score, and what that will get on new rows.

    \b
    beyondchance threshold loans.csv --truth Class --score pd --positive Bad
    beyondchance threshold screen.csv --truth active --score p --metric f1
    """
    from beyondchance.evaluation.threshold import best_threshold

    choice = best_threshold(truth, score, metric, data=run.open(files), **run.options)
    run.present(choice, everything=True)
