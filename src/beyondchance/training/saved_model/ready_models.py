"""Open a ready scikit-learn model under any version of that library.

An object's private state differs between versions, so the stored one is never restored as it is.
The installed version fits a tiny model of the same kind, and the stored numbers are put into that.
If the outcome does not predict as the arrays say, the arrays themselves serve as the classifier.
"""

import warnings
from contextlib import suppress
from copy import copy
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from beyondchance.training.estimators.families import penalty_setting
from beyondchance.training.saved_model.array_models import BOOSTING, FOREST, LOGISTIC, ArrayModel
from beyondchance.training.saved_model.stored_state import NotPlainError, Stored, read_stored

_PROBE_ROWS = 64
_PROBE_COLUMNS = 4096


def load_ready(content: bytes) -> Any:
    """The classifier in a skops archive, or None if that is not a ready model's."""
    try:
        stored = read_stored(content)
        if not (isinstance(stored, Stored) and stored.kind in (LOGISTIC, FOREST, BOOSTING)):
            return None
        arrays = ArrayModel(stored, content)
    except (NotPlainError, KeyError):  # a later version may lay out its own files in a new way
        return None
    # A version that is yet to come may fail in any way.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        estimator, X = _rebuilt(stored), _probe(arrays)
        if np.allclose(estimator.predict_proba(X), arrays.predict_proba(X), rtol=0, atol=1e-9):
            return estimator
    return arrays


def _rebuilt(stored: Stored) -> Any:
    fields = stored.fields
    y = np.repeat(fields["classes_"], 2)
    X = sparse.csr_matrix(np.arange(len(y), dtype=float)[:, None])
    if stored.kind == LOGISTIC:
        estimator = _filled(LogisticRegression(max_iter=1).fit(X, y), stored)
        C = fields["C"] if isinstance(fields.get("C"), int | float) else 1 / fields["alpha"]
        return estimator.set_params(**penalty_setting(C))
    X.resize(len(y), fields["n_features_in_"])
    if stored.kind == FOREST:
        forest = RandomForestClassifier(1, bootstrap=False, random_state=0).fit(X, y)
        trees = [_forest_tree(forest.estimators_[0], tree) for tree in fields["estimators_"]]
        return _filled(forest, stored, estimators_=trees)
    tiny = {"max_iter": 1, "min_samples_leaf": 1, "early_stopping": False, "random_state": 0}
    boosting = HistGradientBoostingClassifier(**tiny).fit(X.toarray(), y)
    first = boosting._predictors[0][0]
    rounds = [[_boosting_tree(first, tree) for tree in trees] for trees in fields["_predictors"]]
    return _filled(boosting, stored, _predictors=rounds)


def _filled(template: Any, stored: Stored, **parts: Any) -> Any:
    """A copy of `template`, with the stored value of each attribute that both have."""
    filled = copy(template)
    for name, current in vars(template).items():
        value = stored.fields.get(name, current)
        if name in parts:
            value = parts[name]
        elif isinstance(value, Stored):
            is_estimator = hasattr(current, "get_params")
            value = _filled(current, value) if is_estimator else current
        elif _is_word(value, "deprecated", "auto") or _is_word(current, "deprecated"):
            value = current  # a setting that one of the versions lacks, or leaves to itself
        setattr(filled, name, value)
    return filled


def _is_word(value: Any, *words: str) -> bool:
    return isinstance(value, str) and value in words


def _forest_tree(template: Any, stored: Stored) -> Any:
    make, arguments, state = template.tree_.__reduce__()
    held, tree = stored.fields["tree_"].fields, make(*arguments)
    nodes = _nodes(held["nodes"], state["nodes"], held["nodes"]["left_child"] != -1)
    sizes = {"node_count": len(nodes), "max_depth": held["max_depth"]}
    tree.__setstate__(state | sizes | {"nodes": nodes, "values": held["values"]})
    return _filled(template, stored, tree_=tree)


def _boosting_tree(template: Any, stored: Stored) -> Any:
    held, tree = stored.fields["nodes"], copy(template)
    tree.nodes = _nodes(held, template.nodes, held["is_leaf"] == 0)
    return tree


def _nodes(stored: Any, template: Any, splits: Any) -> Any:
    """In the installed layout. A field that the file lacks is as in the template's root or leaf."""
    nodes = template[np.where(splits, 0, -1)]
    for name in set(nodes.dtype.names) & set(stored.dtype.names):
        nodes[name] = stored[name]
    return nodes


def _probe(arrays: ArrayModel) -> Any:
    """Rows on the scale of encoded features, half of whose values are 0."""
    random, width = np.random.default_rng(0), arrays.n_features_in_
    shape = (_PROBE_ROWS, min(width, _PROBE_COLUMNS))
    X = sparse.csr_matrix(random.normal(0.5, 1, shape) * random.integers(2, size=shape))
    X.resize(_PROBE_ROWS, width)
    return X.toarray() if arrays.stored.kind == BOOSTING else X
