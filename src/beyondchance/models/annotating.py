"""Add a model's predictions to the rows of some files, leaving those rows as they are."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from beyondchance.errors import InputError
from beyondchance.inputs.columns import value_at
from beyondchance.inputs.files import Files
from beyondchance.inputs.spelling import tidy
from beyondchance.models.model import Model
from beyondchance.models.tables import Source, sources
from beyondchance.wording import listing, plural, quote


def annotate(model: Model, files: Files) -> tuple[pl.DataFrame, list[str]]:
    """Every row and column of the files, then the model's columns; and notes for the user."""
    found = sources(files, model.features)
    frame = pl.concat([_annotated(model, own) for own in found], how="diagonal_relaxed")
    return frame, [note for own in found for note in _unknown_categories(model, own)]


def _unknown_categories(model: Model, source: Source) -> Iterator[str]:
    """Such rows still get a prediction, so a change of spelling would pass unnoticed."""
    for feature in model._intake.layout.features:
        if not feature.categories or model._fitted.encoder is None:
            continue
        column = source[feature.name]
        if (unknown := feature.read(column)[0] < 0).any():
            row = int(unknown.argmax())
            yield (
                f"In {plural(unknown.sum(), 'row')}, {column.name} has a value that was rare or "
                f"absent in training, such as {quote(value_at(column, row))} "
                f"{column.origin.place(row)}. The model takes it for none of those that it knows."
            )


def _annotated(model: Model, source: Source) -> pl.DataFrame:
    source = _with_blank_lines(source)
    try:
        added = model.predictions(source)
    except InputError:
        raise
    except ValueError as error:  # a pipeline of the user's own may refuse a blank or a new category
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"The model refuses the rows of {source.name}: {cause}.") from error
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


def _with_blank_lines(source: Source) -> Source:
    """The reader skips blank lines, but among the rows of one column they are blank cells."""
    (column, *others), origin = source.columns, source.columns[0].origin
    if others or origin.numbers is None or column.values.dtype != pl.String:
        return source
    # A quoted cell may run over several lines.
    breaks = column.values.str.count_matches(r"\r\n?|\n").fill_null(0).to_numpy()
    steps = np.diff(origin.numbers) - breaks[:-1] * (origin.unit == "line")
    at = np.concatenate([[0], np.cumsum(steps)]).astype(np.intp)
    values = pl.Series([None] * (at[-1] + 1), dtype=pl.String).scatter(at, column.values)
    return replace(
        source, columns=[replace(column, values=values, origin=replace(origin, numbers=None))]
    )
