"""Add a model's predictions to the rows of some files, leaving those rows as they are."""

import polars as pl

from beyondchance.errors import InputError
from beyondchance.inputs.files import Files
from beyondchance.inputs.spelling import tidy
from beyondchance.models.model import Model
from beyondchance.models.tables import Source, sources
from beyondchance.wording import listing


def annotate(model: Model, files: Files) -> pl.DataFrame:
    """Every row and column of the files, then the model's columns."""
    frames = [_annotated(model, own) for own in sources(files, model.features)]
    return pl.concat(frames, how="diagonal_relaxed")


def _annotated(model: Model, source: Source) -> pl.DataFrame:
    added = model.predictions(source)
    kept = [
        (tidy(name) or (f"column_{at + 1}" if at else ""), column.values)
        for at, (name, column) in enumerate(zip(source.headers, source.columns, strict=True))
        if tidy(name) or (column.values.cast(pl.String).str.strip_chars() != "").any()
    ]
    names = [*(name for name, _ in kept), *added.columns]
    if twice := [name for name in dict.fromkeys(names) if names.count(name) > 1]:
        raise InputError(
            f"With the model's columns, {source.name} would have {listing(twice)} twice. Rename "
            "that in the file, so that nothing is overwritten."
        )
    return pl.DataFrame(dict(kept)).hstack(added)
