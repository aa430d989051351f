"""Give a caller's own pipeline each value in the form that it had in training."""

import math
from collections.abc import Collection, Mapping, Sequence
from importlib import import_module
from numbers import Real
from typing import Any

import numpy as np

from beyondchance._utils import pl
from beyondchance._utils.arrays import Label
from beyondchance.data.spelling import Spelling
from beyondchance.io.columns.column import Column, value_at
from beyondchance.io.columns.factorize import factorize, plain_label
from beyondchance.io.columns.frames import column_at, is_frame, library
from beyondchance.io.columns.numbers import floats_and_text
from beyondchance.training.data.feature_layout import Layout, Part
from beyondchance.training.data.training_set import TrainingSet
from beyondchance.training.saved_model.new_rows import Unknown
from beyondchance.validation.features import Feature, spelled


def levels_of(training_set: TrainingSet) -> dict[str, list[Label]]:
    """The values of each column of categories, unless some are rare or JSON can't hold them."""
    X, found = training_set.X, {}
    for at, feature in enumerate(training_set.layout.features):
        if feature.categories is None:
            continue
        values = training_set.raw_values[feature.name]
        column: Any = column_at(X, at) if is_frame(X) else values
        if hasattr(getattr(column, "dtype", None), "ordered"):
            given = list(column.dtype.categories)
        elif (training_set.matrix.dense[:, at] >= 0).all():
            given = [x for x in dict.fromkeys(column) if plain_label(x) is not None]
        else:
            continue
        if all(
            isinstance(x, str | np.bool_) or (isinstance(x, Real) and math.isfinite(x))
            for x in given
        ):
            found[feature.name] = [x.item() if isinstance(x, np.generic) else x for x in given]
    return found


def typed_levels(feature: Feature) -> list[Label]:
    """The common categories as the booleans or numbers that they spell."""
    read = Spelling(from_file=True, as_numbers=True).read
    return [read(category) for category in feature.categories or () if category]


def likely_levels(feature: Feature, is_typed: bool, column: Any) -> list[Any]:
    """A pandas column's own categories if they include all the known ones, or else those sorted."""
    known = typed_levels(feature) if is_typed else [x for x in feature.categories or () if x]
    declared = list(getattr(column.dtype, "categories", ()))
    return declared if set(known) <= set(map(plain_label, declared)) else sorted(known)


def as_trained(
    layout: Layout,
    levels: Mapping[str, Sequence[Label]],
    typed: Collection[str],
    parts: Sequence[Part],
) -> tuple[dict[str, np.ndarray], list[Unknown]]:
    """The columns in which a value has to change its form, and those with unknown categories."""
    changed, unknown = dict[str, np.ndarray](), []
    for feature in layout.features:
        name, columns = feature.name, [part[feature.name] for part in parts]
        if feature.categories is None:
            if len(columns) == 1 and floats_and_text(columns[0])[1].any():
                numbers, flaws = feature.read(columns[0])
                changed |= {} if flaws else {name: numbers}
        elif known := levels.get(name, typed_levels(feature) if name in typed else ()):
            values, is_unknown, differs = zip(*(_matched(x, known) for x in columns), strict=True)
            if any(differs):
                changed[name] = np.concatenate(values)
            if name in levels and (marks := np.concatenate(is_unknown)).any():
                unknown.append(Unknown.of(columns, marks))
    return changed, unknown


def _matched(column: Column, known: Sequence[Label]) -> tuple[np.ndarray, np.ndarray, bool]:
    """The values as they are among `known`, which of them are not there, and if any changed."""
    coded, exact = factorize(column), set(known)
    # The blank comes last, so that a word such as NA can find it.
    feature = Feature("", (*map(spelled, known), ""))
    positions = feature.positions(coded.levels, column.origin.decimal_comma)
    is_flag = all(isinstance(x, bool) for x in known)
    values = [
        x if at < 0 or (x in exact and isinstance(x, bool) == is_flag) else [*known, None][at]
        for x, at in zip(coded.levels, positions, strict=True)
    ]
    differs = any(a is not b for a, b in zip(values, coded.levels, strict=True))
    if coded.present:  # a date is coded as its text, but the pipeline would get the object
        first = value_at(column, int(coded.where(coded.present[:1]).argmax()))
        differs |= not isinstance(first, str | np.bool_ | Real)
    return np.array(values, object)[coded.codes], np.less(positions, 0)[coded.codes], differs


def with_values(frame: Any, layout: Layout, changed: Mapping[str, np.ndarray]) -> Any:
    """A pandas or Polars frame of the layout's columns, with some of them replaced."""
    if not changed:
        return frame
    is_pandas = library(frame) == "pandas"
    frame = frame.copy() if is_pandas else frame.clone()
    for name, values in changed.items():
        at = layout.names.index(name)
        if is_pandas:
            filled = [np.nan if x is None else x for x in values]
            frame.isetitem(at, import_module("pandas").Series(filled, frame.index))
        else:
            frame.replace_column(at, pl.Series(frame.columns[at], values.tolist(), strict=False))
    return frame


def recoded(column: Any, levels: Sequence[Label], keeps_others: bool) -> Any:
    """A pandas column with these categories first. Other values follow them, or become blanks."""
    pandas, values = import_module("pandas"), column.astype(object)
    is_known = values.isin(levels)
    others = values[~is_known].dropna().unique() if keeps_others else ()
    kind = pandas.CategoricalDtype([*levels, *others], getattr(column.dtype, "ordered", False))
    return (values if keeps_others else values.where(is_known)).astype(kind)
