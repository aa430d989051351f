"""Read pandas' periods from Arrow, which stores each as a count of periods since 1970."""

import json
from typing import Any

from beyondchance._utils import InputError, pl
from beyondchance.data.times import period_text

EXTENSION = "pandas.period"


def periods_as_text(values: Any, name: str) -> Any:
    """Periods in Arrow or Polars as a series of their names, or None for any other values."""
    if hasattr(values, "dtype"):
        is_period = hasattr(values.dtype, "ext_name") and values.dtype.ext_name() == EXTENSION
        return named_periods(values, values.dtype.ext_metadata(), name) if is_period else None
    if getattr(values.type, "extension_name", None) != EXTENSION:
        return None
    ordinals = pl.Series(values.cast(values.type.storage_type))
    return named_periods(ordinals, values.type.__arrow_ext_serialize__(), name)


def named_periods(ordinals: Any, metadata: bytes | str, name: str) -> Any:
    """The name of each period, given the `metadata` of Arrow's type."""
    if hasattr(ordinals.dtype, "ext_name"):
        ordinals = ordinals.ext.storage()
    frequency = json.loads(metadata)["freq"]
    names = {x: period_text(x, frequency) for x in ordinals.drop_nulls().unique()}
    if None in names.values():
        raise InputError(
            f"{name} holds periods of the frequency {frequency!r}, which can't be read from Arrow "
            "or Parquet. Convert them to text first, with .astype(str)."
        )
    return ordinals.replace_strict(names, default=None, return_dtype=pl.String)
