"""Pictures of maps."""

from collections.abc import Sequence

import numpy as np

from beyondchance._utils.arrays import Floats
from beyondchance.report.document import Axes
from beyondchance.report.plots.palette import COLOURS, ORANGE, legend, name

# The palette, then darker and paler companions that stay apart from it; grey lumps the rest.
_CLASS_COLOURS = (*COLOURS[:6], "#f0e442", "#332288", "#882255", "#aee5d2", "#6b4f1d")
_OTHER, _AGREED = "#9aa3ad", "#dfe4e9"


def _frame(ax: Axes) -> None:
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(True)


def _key(ax: Axes, colours: Sequence[str], names: Sequence[str]) -> None:
    from matplotlib.patches import Patch

    patches = [Patch(color=colour) for colour in colours]
    across = 2 if max(map(len, names)) > 9 else 4
    legend(ax, patches, names, "upper center", bbox_to_anchor=(0.5, 0), ncols=across)


def classes(codes: Floats, labels: Sequence[object], sizes: Floats, ax: Axes) -> None:
    """Each cell in its class's colour. With many classes, the largest have one of their own."""
    from matplotlib.colors import to_rgba_array

    shown = np.sort(np.argsort(-sizes, kind="stable")[: len(_CLASS_COLOURS)])
    colours, names = list(_CLASS_COLOURS[: len(shown)]), [name(labels[code]) for code in shown]
    slot = np.full(len(labels) + 1, len(shown))
    slot[shown], slot[-1] = np.arange(len(shown)), -1
    palette = to_rgba_array([*colours, _OTHER, "#ffffff00"])
    ax.imshow(palette[slot[np.nan_to_num(codes, nan=-1).astype(int)]], interpolation="none")
    if len(shown) < len(labels):
        colours, names = [*colours, _OTHER], [*names, f"{len(labels) - len(shown):,} more"]
    _key(ax, colours, names)
    _frame(ax)


def disagreement(overlap: Floats, is_hard: bool, ax: Axes) -> None:
    """From pale where the maps agree to strong where they don't."""
    from matplotlib.colors import LinearSegmentedColormap

    colours = [_AGREED, "#f0b27a", ORANGE, "#7a2e00"][: 4 - is_hard]
    shades = LinearSegmentedColormap.from_list("", colours)
    image = ax.imshow(1 - overlap, shades, vmin=0, vmax=1, interpolation="none")
    if is_hard:
        _key(ax, [_AGREED, ORANGE], ["Agree", "Disagree"])
    else:
        label = "1 - overlap"
        ax.figure.colorbar(image, ax=ax, location="bottom", shrink=0.6, pad=0.03, label=label)
    _frame(ax)
