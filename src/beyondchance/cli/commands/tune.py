"""`beyondchance tune`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from beyondchance._utils.extras import need
from beyondchance.cli import options as o
from beyondchance.cli import training as t
from beyondchance.cli.running import as_command, open_inputs, present, save_table, tell


def tune(
    files: o.Tables,
    target: t.Target,
    smiles: t.Smiles = None,
    feature: t.Features = None,
    ignore: t.Ignore = None,
    model: Annotated[
        list[t.Family] | None,
        o.valued(
            "--model",
            "NAME",
            "Search only logistic, forest, boosting or xgboost, not all four. Repeatable.",
        ),
    ] = None,
    metric: o.MetricName = "kappa",
    trials: Annotated[int, o.valued("--trials", "N", "How many settings to try, in all.")] = 25,
    out: Annotated[
        Path | None, o.valued("--out", "MODEL", "Save the best model, refitted on all rows.")
    ] = None,
    study: Annotated[
        Path | None,
        o.valued("--study", "FILE", "Keep the trials here, to resume or share the search."),
    ] = None,
    test_size: Annotated[
        float, o.valued("--test-size", "SHARE", "The share of rows that the search never sees.")
    ] = 0.2,
    nested: Annotated[
        bool, Option("--nested", help="For small data: test every row, with a search per fold.")
    ] = False,
    split: t.SplitKind = t.Split.stratified,
    folds: t.Folds = 5,
    group: t.Group = None,
    positive: t.Positive = None,
    labels: o.Labels = None,
    ordinal: o.Ordinal = False,
    predictions: t.Predictions = None,
    n_jobs: t.Jobs = -1,
    level: o.Level = 0.95,
    scheduler: o.Scheduler = None,
    seed: o.Seed = 0,
    drop_invalid: o.DropInvalid = False,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    everything: o.Everything = False,
    as_json: o.Json = False,
    html: o.Html = None,
) -> None:
    """Search for the best model, score it on rows the search never saw, and save it.

    \b
    beyondchance tune loans.csv --target Class --positive Bad --out loans.model
    beyondchance tune assay.csv --target active --smiles smiles --split scaffold \\
        --study assay.study --out assay.model
    """
    from beyondchance.training.tune import tune

    with as_command():
        need("optuna", "skops")
        result = tune(
            feature or None,
            target,
            data=open_inputs(files, encoding, sheet, [html, out, study], table=predictions),
            smiles=smiles,
            ignore=ignore,
            model=[own.value for own in model or ()],
            metric=metric,
            trials=trials,
            study=study,
            test_size=test_size,
            nested=nested,
            cv=folds,
            split=split.value,
            groups=group,
            positive=positive,
            labels=o.split_list(labels),
            ordinal=ordinal,
            drop_invalid=drop_invalid,
            n_jobs=n_jobs,
            level=level,
            scheduler=scheduler,
            seed=seed,
        )
        if out is not None:
            result.model.save(out)
            tell(f"Wrote {out}")
        if predictions is not None:
            save_table([result.predictions], predictions)
        present(result, as_json, html, everything)
