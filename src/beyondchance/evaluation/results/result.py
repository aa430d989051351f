"""What every result can do. The report layer is loaded only when a result is shown."""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

from beyondchance.io.output.atomic import write_atomically

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SCHEMA = 1


class Result(ABC):
    """A result prints as a report, and shows as one in a notebook."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Everything, as strict JSON values: an undefined number is None."""

    @abstractmethod
    def to_frame(self) -> "pl.DataFrame":
        """The main figures as a tidy Polars frame. Call `.to_pandas()` on it for pandas."""

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """A self-contained HTML report. It is also written to `path`, if one is given."""
        from beyondchance import report

        page = report.as_page(self)
        if path is not None:
            write_atomically(Path(path), page.encode())
        return page

    def plot(self, kind: str | None = None, ax: "Axes | None" = None) -> "Figure":
        """One of the report's plots, as a matplotlib figure.

        Parameters
        ----------
        kind : str, optional
            Which plot; by default the first. A wrong name lists those that this result has.
        ax : matplotlib Axes, optional
            Where to draw, instead of on a new figure.
        """
        from beyondchance import report

        return report.as_figure(self, kind, ax)

    def __repr__(self) -> str:
        from beyondchance import report

        return report.as_text(self)

    def _repr_html_(self) -> str:
        from beyondchance import report

        return report.as_fragment(self)
