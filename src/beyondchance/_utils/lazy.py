"""Polars, loaded on first use: it takes longer to import than most calls take to run."""

from importlib import import_module
from typing import TYPE_CHECKING


class _LazyPolars:
    def __getattr__(self, name: str) -> object:
        return getattr(import_module("polars"), name)


if TYPE_CHECKING:
    import polars as pl
else:
    pl = _LazyPolars()
