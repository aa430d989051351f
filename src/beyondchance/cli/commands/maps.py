"""`beyondchance maps`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from beyondchance.cli.options import Output, Reading, flag
from beyondchance.cli.running import Run, enforce, tell
from beyondchance.cli.shared_flags import command
from beyondchance.data.options import Flag, IntervalOptions

_OBSERVED = "A class raster, a band per class, or a table of shares."
_PREDICTED = "Likewise, on the same grid or rows."
_BLOCK_SIZE = "The side of the squares that intervals treat as independent."
_AGREEMENT_MAP = flag("Output", "FILE", "Write each cell's agreement as a GeoTIFF.")


@command(
    *(Reading, Output, IntervalOptions),
    *("labels", "positive", "ordinal", "require", "drop_invalid", "scheduler"),
    *("recode", "ignore_labels"),
    reworded={"labels": Flag("Every class in order; or each band's class code.", "A,B,C")},
)
def maps(
    run: Run,
    observed: Annotated[str, Argument(metavar="OBSERVED", help=_OBSERVED)],
    predicted: Annotated[str, Argument(metavar="PREDICTED", help=_PREDICTED)],
    block_size: Annotated[int | None, flag("Intervals", "CELLS", _BLOCK_SIZE)] = None,
    agreement_map: Annotated[Path | None, _AGREEMENT_MAP] = None,
) -> None:
    """Compare a predicted map with an observed one.

    \b
    beyondchance maps observed.tif modelled.tif --html report.html
    beyondchance maps plots_observed.csv plots_predicted.csv
    """
    from beyondchance.maps.evaluate import evaluate_maps

    sides: list[Any] = [run.open([side], agreement_map) for side in (observed, predicted)]
    run.options.update(block_size=block_size, agreement_map=agreement_map)
    result = evaluate_maps(*sides, **run.options)
    run.present(result)
    if agreement_map is not None:
        tell(f"Wrote {agreement_map}")
    enforce(result)
