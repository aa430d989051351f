"""`beyondchance compare`."""

from collections.abc import Iterable
from typing import Annotated

from beyondchance._utils.errors import InputError
from beyondchance._utils.messages import quote
from beyondchance.cli import options as o
from beyondchance.cli.running import as_command, open_inputs, present


def compare(
    files: o.Tables,
    truth: o.Truth,
    pred: Annotated[
        list[str] | None, o.valued("--pred", "[NAME=]COL", "One model's predicted classes.")
    ] = None,
    score: Annotated[
        list[str] | None,
        o.valued("--score", "[NAME=]COL[,COL...]", "One model's score, or probability per class."),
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
    interval: o.IntervalKind = o.Interval.auto,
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
    """Say which model is better on the same rows, or that the data can't tell.

    Repeat --pred or --score for each model. The same NAME in both joins them into one model.

    \b
    beyondchance compare test.csv --truth y --pred old --pred new
    beyondchance compare loans.csv --truth Class --positive Bad \\
        --score champion=pd_2024 --score challenger=pd_2025
    """
    from beyondchance.evaluation.compare import compare

    with as_command():
        result = compare(
            truth,
            _by_name("--pred", pred or []),
            {name: o.split_list(text) for name, text in _by_name("--score", score or []).items()},
            data=open_inputs(files, encoding, sheet, [html], kappa_weights, strata_sizes),
            positive=positive,
            labels=o.split_list(labels),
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
            scheduler=scheduler,
            seed=seed,
        )
        present(result, as_json, html, everything)


def _by_name(flag: str, entries: Iterable[str]) -> dict[str, str]:
    """Each model's columns. A model with no name is called after them."""
    found = {}
    for entry in entries:
        name, equals, columns = (part.strip() for part in entry.partition("="))
        if not name or (equals and not columns):
            raise InputError(f"{flag} takes COL or NAME=COL, not {quote(entry)}.")
        if name in found:
            raise InputError(f"{flag} gives the model {quote(name)} twice. Name each model once.")
        found[name] = columns or name
    return found
