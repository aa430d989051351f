"""Read a column of dates or times, as a clock at the place showed them."""

from typing import Any

import numpy as np

from beyondchance._utils import pl
from beyondchance._utils.arrays import Bools
from beyondchance.data.spelling import MISSING_WORDS
from beyondchance.io.columns.column import Column
from beyondchance.io.columns.factorize import factorize

# Only forms that can be read one way. 01/02/2024 is January or February, depending on the country.
_DAYS = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%Y%m%d",
    "%d %B %Y",
    "%d-%B-%Y",
    "%B %d, %Y",
)
_PARTS = r"(?i)^(.*?)(?:[T ]+(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:Z|UTC|[+-][\d:]+)?)?$"


def times_and_text(column: Column) -> tuple[Any, Bools]:
    """A Polars series of times, null where a value is missing or is not a date; and the latter."""
    values = column.values
    if isinstance(values, pl.Series) and values.dtype in (pl.Date, pl.Datetime):
        local = values.dt.replace_time_zone(None) if values.dtype == pl.Datetime else values
        return local.cast(pl.Datetime("us")), np.zeros(len(values), bool)
    coded = factorize(column)
    text = pl.Series([None if x is None else str(x) for x in coded.levels], dtype=pl.String)
    times = times_of(text := text.str.strip_chars())
    is_text = times.is_null() & ~text.str.to_lowercase().is_in(list(MISSING_WORDS)).fill_null(True)
    return times.gather(coded.codes), is_text.to_numpy()[coded.codes]


def times_of(text: Any) -> Any:
    """Each piece of text as a time, or null."""
    parts = text.str.extract_groups(_PARTS).struct.unnest()
    day = pl.coalesce(pl.col("1").str.to_date(form, strict=False) for form in _DAYS)
    hours, minutes, seconds = (pl.col(at).cast(pl.Float64).fill_null(0) for at in "234")
    since = (((hours * 60 + minutes) * 60 + seconds) * 1e6).round().cast(pl.Duration("us"))
    # Two digits don't say the century, nor which part is the year.
    is_plausible = day.dt.year().is_between(1600, 2400) & (pl.col("1").str.len_chars() >= 8)
    return parts.select(pl.when(is_plausible).then(day.cast(pl.Datetime("us")) + since)).to_series()
