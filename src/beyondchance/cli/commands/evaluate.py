"""`beyondchance evaluate`."""

from enum import StrEnum
from typing import Annotated, Any

from typer import Option

from beyondchance._utils.errors import InputError
from beyondchance.cli import options as o
from beyondchance.cli.running import as_command, enforce, open_inputs, present


class Side(StrEnum):
    """Where a confusion table has the truth."""

    rows = "rows"
    columns = "columns"


def evaluate(
    files: o.Tables,
    truth: o.Truth = None,
    pred: Annotated[
        str | None, o.valued("--pred", "COL", "The column of predicted classes.")
    ] = None,
    score: Annotated[
        list[str] | None,
        o.valued("--score", "COL", "A column of scores. Repeat it for a probability per class."),
    ] = None,
    positive: o.Positive = None,
    labels: o.Labels = None,
    ordinal: o.Ordinal = False,
    kappa_weights: o.KappaWeights = None,
    threshold: o.Threshold = None,
    lower_is_positive: o.LowerIsPositive = False,
    sample_weight: o.SampleWeight = None,
    group: o.Group = None,
    by: o.By = None,
    strata: o.Strata = None,
    strata_sizes: o.StrataSizes = None,
    strata_size_column: o.StrataSizeColumn = None,
    finite_population: o.FinitePopulation = False,
    counts: Annotated[
        bool, Option("--counts", help="FILE is a confusion table, with labels in its first column.")
    ] = False,
    truth_in: Annotated[
        Side | None, Option("--truth-in", help="Where that table has the truth; rows by default.")
    ] = None,
    interval: o.IntervalKind = o.Interval.auto,
    level: o.Level = 0.95,
    require: o.Require = None,
    scheduler: o.Scheduler = None,
    seed: o.Seed = 0,
    drop_invalid: o.DropInvalid = False,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    everything: o.Everything = False,
    as_json: o.Json = False,
    html: o.Html = None,
) -> None:
    """Say how much better than chance predictions are, and where they fail.

    \b
    beyondchance evaluate test.csv --truth y --pred y_hat
    beyondchance evaluate loans.xlsx --truth Class --score pd --positive Bad
    beyondchance evaluate table.csv --counts --ordinal --html report.html
    beyondchance evaluate sample.csv --truth reference --pred map \\
        --strata map --strata-sizes areas.csv
    """
    import beyondchance.evaluation.evaluate as analysis
    from beyondchance.data.spelling import spelled_like
    from beyondchance.evaluation.confusion_matrix import ConfusionMatrix
    from beyondchance.evaluation.results.evaluation import with_source

    with as_command():
        data = open_inputs(files, encoding, sheet, [html], kappa_weights, strata_sizes)
        source: dict[str, Any]
        if counts:
            analysis.refuse_for_counts(y_true=truth or None)
            matrix = ConfusionMatrix(data, o.split_list(labels))
            source = {"y_true": matrix.transpose() if truth_in == Side.columns else matrix}
            source["positive"] = positive and spelled_like(positive, matrix.labels)
        elif truth_in is not None:
            raise InputError(
                "--truth-in describes a confusion table. Add --counts, or leave it out."
            )
        elif not truth:
            raise InputError(
                "Name the column of true classes with --truth, or pass --counts if the file is a "
                "confusion table."
            )
        else:
            source = {
                "y_true": truth,
                "data": data,
                "labels": o.split_list(labels),
                "positive": positive,
            }
        result = analysis.evaluate(
            **source,
            y_pred=pred,
            y_score=score or None,
            ordinal=ordinal,
            kappa_weights=kappa_weights,
            threshold=threshold,
            lower_is_positive=lower_is_positive,
            sample_weight=sample_weight,
            groups=group,
            by=by,
            strata=strata,
            strata_sizes=strata_sizes,
            strata_size_column=strata_size_column,
            finite_population=finite_population,
            drop_invalid=drop_invalid,
            interval=interval.value,
            level=level,
            require=require,
            scheduler=scheduler,
            seed=seed,
        )
        if counts:
            result = with_source(result, data.paths()[0].name.strip("-"))
        present(result, as_json, html, everything)
    enforce(result)
