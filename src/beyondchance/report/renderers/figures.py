"""Draw a plot in the report's style, without pyplot and its global state."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from beyondchance.report.document import Plot
from beyondchance.report.plots.palette import FAINT, INK, MUTED

_STYLE: Any = {
    "font.size": 9.5,
    "text.color": INK,
    "text.parse_math": False,  # a label such as $x^$ is text
    "text.usetex": False,
    "axes.edgecolor": "#b6bec7",
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 10.5,
    "grid.color": FAINT,
    "xtick.color": "#b6bec7",
    "ytick.color": "#b6bec7",
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "legend.edgecolor": "none",
    "legend.framealpha": 0.85,
    "legend.fontsize": 9,
    "lines.linewidth": 1.8,
    "svg.fonttype": "none",  # the browser sets the text, with fonts for every script
    "svg.image_inline": True,
}


class _NotebookFigure(Figure):
    """Shows in a notebook even if pyplot was never imported."""

    def _repr_svg_(self) -> str:
        return as_svg(self, "figure")


@contextmanager
def _style(**more: Any) -> Iterator[None]:
    with mpl.rc_context(_STYLE | more), warnings.catch_warnings():
        # Matplotlib's font only measures the text; a glyph that it lacks still shows.
        missing = "Glyph .* missing from|Matplotlib currently does not support"
        warnings.filterwarnings("ignore", missing)
        yield


def draw(plot: Plot, ax: Axes | None = None, titled: bool = True) -> Figure:
    """Draw on `ax`, or on a new figure."""
    with _style():
        ax = ax or _NotebookFigure(plot.size, layout="constrained").add_subplot()
        plot.draw(ax)
        if titled:
            ax.set_title(plot.title)
    figure = ax.figure.figure
    assert isinstance(figure, Figure)
    return figure


def as_svg(figure: Figure, name: str) -> str:
    """An `<svg>` element that can share a page with others, if each has its own `name`."""
    text, no_metadata = io.StringIO(), dict.fromkeys(["Creator", "Date", "Format", "Type"])
    with _style(**{"svg.hashsalt": name}):
        figure.savefig(text, format="svg", metadata=no_metadata)
    svg = text.getvalue()
    svg = svg[svg.index("<svg") :]
    # Group ids would repeat between plots, and the style sheet would reach the whole page.
    return re.sub(r"<style.*?</style>", "", re.sub(r'<g id="[^"]*"', "<g", svg), flags=re.S)
