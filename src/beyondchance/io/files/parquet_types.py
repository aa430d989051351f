"""Give Parquet columns the meaning that Polars leaves in the file: an order, or periods."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import pyarrow.parquet as pq

from beyondchance._utils import pl, quote
from beyondchance.data.classes import merged_order
from beyondchance.io.columns.periods import EXTENSION, named_periods


def restorers(source: Any, file: str, positions: Sequence[int]) -> dict[int, Callable[[Any], Any]]:
    """For those of the columns that need one, a function to apply to each batch of it."""
    found: dict[int, Callable[[Any], Any]] = {}
    with pq.ParquetFile(source) as table:
        schema = table.schema_arrow
        for position in positions:
            field = schema.field(position)
            name = f"column {quote(field.name)} of {file}"
            if getattr(field.type, "ordered", False) and "string" in str(field.type.value_type):
                found[position] = partial(_ordered, _order(table, field.name, name))
            elif metadata := _period_metadata(field):
                found[position] = partial(named_periods, metadata=metadata, name=name)
    return found


def _order(table: Any, header: str, name: str) -> list[Any]:
    """Each row group has its own list of the categories, which comes with its first row."""
    groups = (table.iter_batches(1, [at], [header]) for at in range(table.num_row_groups))
    firsts = (batch for batches in groups if (batch := next(batches, None)) is not None)
    orders = (batch.column(0).dictionary.to_pylist() for batch in firsts)
    return reduce(partial(merged_order, name=name), orders, [])


def _ordered(order: list[str], values: Any) -> Any:
    return values if values.dtype == pl.Enum else values.cast(pl.String).cast(pl.Enum(order))


def _period_metadata(field: Any) -> Any:
    """pyarrow knows the type only once pandas has been imported."""
    if getattr(field.type, "extension_name", None) == EXTENSION:
        return field.type.__arrow_ext_serialize__()
    metadata = field.metadata or {}
    is_period = metadata.get(b"ARROW:extension:name") == EXTENSION.encode()
    return metadata[b"ARROW:extension:metadata"] if is_period else None
