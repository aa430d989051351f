"""Colours and line styles that stay apart for colour-blind readers and in grey print."""

from collections.abc import Sequence
from typing import Any

from beyondchance._utils import printable
from beyondchance.report.document import Axes

INK, MUTED, FAINT = "#1c2530", "#566270", "#e9ecf0"
# Okabe and Ito's palette, without its yellow, which is too pale for a line.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
BLUE, ORANGE = COLOURS[:2]
_DASHES = ("-", (0, (5, 1.5)), (0, (1.5, 1.2)), (0, (5, 1.2, 1.2, 1.2)))
REFERENCE: dict[str, Any] = {"color": "#8a949f", "linewidth": 1, "linestyle": (0, (3, 3))}


def series(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": _DASHES[index % len(_DASHES)]}


def name(label: object) -> str:
    """A user's label, short enough for an axis."""
    return printable(label, 22)


def legend(
    ax: Axes, handles: Sequence[Any], names: Sequence[str], where: Any = "best", **layout: Any
) -> None:
    """Name the lines. Setting the texts afterwards keeps a name that starts with an underscore."""
    box = ax.legend(handles, ["-"] * len(handles), loc=where, **layout)
    for text, shown in zip(box.get_texts(), names, strict=True):
        text.set_text(shown)


def legend_above(ax: Axes, handles: Sequence[Any], names: Sequence[str]) -> None:
    """A legend in one row above the plot, where it covers nothing."""
    legend(ax, handles, names, "lower right", bbox_to_anchor=(1, 1), ncols=len(names))
