"""`beyondchance predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from beyondchance.cli import options as o
from beyondchance.cli.running import as_command, open_inputs, save_table, tell


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file from `tune --out`.")],
    files: o.Tables,
    out: Annotated[
        Path,
        o.valued("--out", "FILE", "Where to write (.csv, .tsv or .parquet); - is standard output."),
    ],
    trusted: Annotated[
        list[str] | None,
        o.valued("--trusted", "TYPE", "A further type that the model may hold, such as your own."),
    ] = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
) -> None:
    """Add a saved model's prediction and probabilities to every row of a table.

    A row that can't be used stays in place, with a blank prediction and a reason.

    \b
    beyondchance predict assay.model new.csv --out predicted.csv
    """
    from beyondchance.training.saved_model.model_file import load_model
    from beyondchance.training.saved_model.predict_files import Annotator

    with as_command():
        table = None if str(out) == "-" else out
        data = open_inputs(files, encoding, sheet, [], str(model), table=table)
        annotator = Annotator(load_model(model, trusted=trusted or ()))
        save_table(annotator.frames(data), table)
        for note in annotator.notes():
            tell(note)
