"""Make one column of segments out of several, and out of dates."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from beyondchance._utils import join, pl
from beyondchance.data.options import Period
from beyondchance.data.spelling import Spelling
from beyondchance.io.columns.column import Column
from beyondchance.io.columns.factorize import Coded, factorize

_PERIODS = {"day": "%F", "week": "%G-W%V", "month": "%Y-%m", "quarter": "%Y-Q%q"}


def periods_of(times: Any, period: Period) -> Coded:
    """Weeks are ISO's, from Monday to Sunday."""
    names = times.dt.year() if period == "year" else times.dt.strftime(_PERIODS[period])
    return factorize(Column("", pl.Series(names)))


def crossed(columns: Sequence[Column]) -> Column:
    """Each combination that occurs, as in 'sex=F, age=old'. One with a blank part is missing."""
    if len(columns) == 1:
        return columns[0]
    codes, parts = np.zeros(1, np.int64), list[list[str | None]]([[]])
    for column in columns:
        coded, read = factorize(column), Spelling(bool(column.origin.file)).read
        prefix, size = f"{column.header}=" if column.header else "", max(len(coded.levels), 1)
        names = [None if x is None else f"{prefix}{read(x)}" for x in coded.levels]
        keys, codes = np.unique(codes * size + coded.codes, return_inverse=True)
        parts = [[*parts[key // size], names[key % size]] for key in keys.tolist()]
    labels = [None if None in x else ", ".join(map(str, x)) for x in parts]
    distinct = factorize(Column("", labels))
    name = join((column.name for column in columns), last="or")
    values = replace(distinct, codes=distinct.codes[codes])
    return replace(columns[0], name=name, values=values, header=None)
