"""`beyondchance threshold`."""

from typing import Annotated

from beyondchance.cli import options as o
from beyondchance.cli.running import as_command, open_inputs, present


def threshold(
    files: o.Tables,
    truth: o.NeededTruth,
    score: Annotated[str, o.valued("--score", "COL", "The column of scores to cut.")],
    metric: o.MetricName = "kappa",
    positive: o.Positive = None,
    labels: o.Labels = None,
    kappa_weights: o.KappaWeights = None,
    lower_is_positive: o.LowerIsPositive = False,
    sample_weight: o.SampleWeight = None,
    group: o.Group = None,
    level: o.Level = 0.95,
    seed: o.Seed = 0,
    drop_invalid: o.DropInvalid = False,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    as_json: o.Json = False,
    html: o.Html = None,
) -> None:
    """Find where to cut a score, and what that will get on new rows.

    \b
    beyondchance threshold loans.csv --truth Class --score pd --positive Bad
    beyondchance threshold screen.csv --truth active --score p --metric f1
    """
    from beyondchance.evaluation.threshold import best_threshold

    with as_command():
        result = best_threshold(
            truth,
            score,
            metric,
            data=open_inputs(files, encoding, sheet, [html], kappa_weights),
            positive=positive,
            labels=o.split_list(labels),
            kappa_weights=kappa_weights,
            lower_is_positive=lower_is_positive,
            sample_weight=sample_weight,
            groups=group,
            drop_invalid=drop_invalid,
            level=level,
            seed=seed,
        )
        present(result, as_json, html, everything=True)
