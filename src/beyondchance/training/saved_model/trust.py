"""Open a skops archive without trusting more of it than we must."""

import warnings
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from sklearn.exceptions import InconsistentVersionWarning

from beyondchance._utils import InputError, join, option

_TREE = "sklearn.tree._tree.Tree"
_PREDICTOR = "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"
# Beyond what skops itself trusts. None runs code from the file.
TRUSTED = (
    "beyondchance.chem.MorganFingerprint",
    "numpy.dtype",  # in imputers and encoders
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",  # for older skops
    # Compiled code follows their positions unchecked, so `_check_trees` checks them first.
    _TREE,
    _PREDICTOR,
)


def load_trusted(content: bytes, trusted: Collection[str], name: str) -> Any:
    """The estimator, if each of its types is on the fixed list or in `trusted`."""
    import skops.io

    held = skops.io.get_untrusted_types(data=content)
    if strays := [kind for kind in held if kind not in (*TRUSTED, *trusted)]:
        raise InputError(
            f"{name} holds types that are not trusted: {join(strays, 20)}. Loading them can run "
            f"their code. If you know them, name each, as in {option('trusted', strays[:1])}."
        )
    # The check rows decide whether another version will do.
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        estimator = skops.io.loads(content, trusted=held)
    if {_TREE, _PREDICTOR} & set(held):
        _check_trees(estimator)
    return estimator


def _check_trees(estimator: Any) -> None:
    for part, width in _parts(estimator, 0, set()):
        kind = f"{type(part).__module__}.{type(part).__name__}"
        if kind == _TREE:
            left = part.children_left
            check_nodes(left != -1, left, part.children_right, part.feature, width)
        elif kind == _PREDICTOR:
            nodes = part.nodes
            splits = nodes["is_leaf"] == 0
            check_nodes(splits, nodes["left"], nodes["right"], nodes["feature_idx"], width)
            sets = nodes["bitset_idx"][splits & (nodes["is_categorical"] != 0)]
            if (sets >= len(part.raw_left_cat_bitsets)).any():
                raise ValueError("a tree refers to categories that it does not have")


def check_nodes(splits: Any, left: Any, right: Any, feature: Any, width: int) -> None:
    """Children come after their parent, which also rules out loops."""
    at = np.flatnonzero(splits)
    children = np.array([left[at], right[at]])
    is_whole = len(splits) and ((at < children) & (children < len(splits))).all()
    if not (is_whole and ((feature[at] >= 0) & (feature[at] < width)).all()):
        raise ValueError("a tree refers to nodes or features that it does not have")


def _parts(value: Any, width: int, seen: set[tuple[int, int]]) -> Iterator[tuple[Any, int]]:
    """Every object within, with the number of features that its nearest estimator takes."""
    if (id(value), width) in seen:
        return
    seen.add((id(value), width))
    yield value, width
    children: Any
    if isinstance(value, np.ndarray):
        children = value.flat if value.dtype == object else ()
    elif isinstance(value, list | tuple | set | dict):
        children = value.values() if isinstance(value, dict) else value
    else:
        fields = {} if isinstance(value, type) else getattr(value, "__dict__", {})
        children, width = fields.values(), fields.get("n_features_in_", width)
    for child in children:
        yield from _parts(child, width, seen)
