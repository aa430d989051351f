"""`beyondchance maps`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from beyondchance.cli import options as o
from beyondchance.cli.running import as_command, enforce, open_inputs, present, tell


def maps(
    observed: Annotated[
        str,
        Argument(
            metavar="OBSERVED", help="A class raster, a band per class, or a table of shares."
        ),
    ],
    predicted: Annotated[
        str, Argument(metavar="PREDICTED", help="Likewise, on the same grid or rows.")
    ],
    labels: Annotated[
        str | None,
        o.valued("--labels", "A,B,C", "Every class in order; or each band's class code."),
    ] = None,
    positive: o.Positive = None,
    ordinal: o.Ordinal = False,
    block_size: Annotated[
        int | None,
        o.valued(
            "--block-size", "CELLS", "The side of the squares that intervals treat as independent."
        ),
    ] = None,
    agreement_map: Annotated[
        Path | None,
        o.valued("--agreement-map", "FILE", "Write each cell's agreement as a GeoTIFF."),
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
    """Compare a predicted map with an observed one.

    \b
    beyondchance maps observed.tif modelled.tif --html report.html
    beyondchance maps plots_observed.csv plots_predicted.csv
    """
    from beyondchance.maps.evaluate import evaluate_maps

    with as_command():
        sides: list[Any] = [
            open_inputs([own], encoding, sheet, [html, agreement_map])
            for own in (observed, predicted)
        ]
        result = evaluate_maps(
            *sides,
            labels=o.split_list(labels),
            positive=positive,
            ordinal=ordinal,
            block_size=block_size,
            agreement_map=agreement_map,
            drop_invalid=drop_invalid,
            interval=interval.value,
            level=level,
            require=require,
            scheduler=scheduler,
            seed=seed,
        )
        present(result, as_json, html, everything)
        if agreement_map is not None:
            tell(f"Wrote {agreement_map}")
    enforce(result)
