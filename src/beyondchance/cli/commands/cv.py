"""`beyondchance cv`."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from beyondchance.cli import options as o
from beyondchance.cli import training as t
from beyondchance.cli.running import as_command, open_inputs, present, save_table


class Fingerprint(StrEnum):
    """Whether a fingerprint says how often each bit is set."""

    bits = "bits"
    counts = "counts"


def cv(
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
            "logistic (the default), forest, boosting or xgboost. Repeat it to compare several.",
        ),
    ] = None,
    fingerprint: Annotated[
        Fingerprint, Option("--fingerprint", help="The kind of fingerprint for --smiles.")
    ] = Fingerprint.bits,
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
    """Cross-validate a ready model on a table of features, or on SMILES.

    \b
    beyondchance cv loans.csv --target Class --positive Bad --model logistic --model forest
    beyondchance cv assay.csv --target active --smiles smiles --split scaffold
    """
    import polars as pl

    from beyondchance.training.cross_validate import cross_validate

    with as_command():
        names = list(dict.fromkeys(own.value for own in model or [t.Family.logistic]))
        result = cross_validate(
            names if names[1:] else names[0],
            feature or None,
            target,
            data=open_inputs(files, encoding, sheet, [html], table=predictions),
            smiles=smiles,
            fingerprint=fingerprint.value,
            ignore=ignore,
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
        if predictions is not None:
            models = getattr(result, "models", {names[0]: result})
            frames = (own.predictions.with_columns(model=pl.lit(x)) for x, own in models.items())
            save_table((own.drop([] if names[1:] else "model") for own in frames), predictions)
        present(result, as_json, html, everything)
