"""The ready scikit-learn models as formulas on their stored arrays, in NumPy alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special

from beyondchance._utils.arrays import Bools, Floats, Ints, blocks, ratio
from beyondchance.training.saved_model.stored_state import NotPlainError, Stored
from beyondchance.training.saved_model.trust import check_nodes

LOGISTIC, FOREST = "LogisticRegression", "RandomForestClassifier"
BOOSTING = "HistGradientBoostingClassifier"
_CELLS_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class Tree:
    """Each array has an entry per node."""

    splits: Bools
    value: Floats
    left: Ints
    right: Ints
    feature: Ints
    threshold: Floats
    blanks_go_left: Ints

    @classmethod
    def of_forest(cls, tree: Stored) -> "Tree":
        nodes, votes = (tree.fields["tree_"].fields[x] for x in ("nodes", "values"))
        names = ("left_child", "right_child", "feature", "threshold", "missing_go_to_left")
        shares = ratio(votes[:, 0], votes[:, 0].sum(axis=1, keepdims=True), 0)
        return cls(nodes["left_child"] != -1, shares, *(nodes[name] for name in names))

    @classmethod
    def of_boosting(cls, tree: Stored) -> "Tree":
        nodes = tree.fields["nodes"]
        if nodes["is_categorical"].any():
            raise NotPlainError
        names = ("left", "right", "feature_idx", "num_threshold", "missing_go_to_left")
        return cls(nodes["is_leaf"] == 0, nodes["value"], *(nodes[name] for name in names))

    def __call__(self, X: Floats) -> Floats:
        """The value of each row's leaf."""
        at, rows = np.zeros(len(X), np.intp), np.arange(len(X))
        while len(rows := rows[self.splits[at[rows]]]):
            node = at[rows]
            x = X[rows, self.feature[node]]
            goes_left = np.where(np.isnan(x), self.blanks_go_left[node], x <= self.threshold[node])
            at[rows] = np.where(goes_left, self.left[node], self.right[node])
        return self.value[at]


class ArrayModel:
    """Predicts as the stored classifier did, whichever scikit-learn is installed."""

    def __init__(self, stored: Stored, content: bytes) -> None:
        self.stored, self.content = stored, content  # the content is for saving it again
        fields = stored.fields
        self.classes_, self.n_features_in_ = fields["classes_"], fields["n_features_in_"]
        self.trees: list[Tree] = []
        if stored.kind == FOREST:
            self.trees = list(map(Tree.of_forest, fields["estimators_"]))
        elif stored.kind == BOOSTING:
            self.trees = [Tree.of_boosting(x) for trees in fields["_predictors"] for x in trees]
        for tree in self.trees:
            check_nodes(tree.splits, tree.left, tree.right, tree.feature, self.n_features_in_)

    def predict(self, X: Any) -> Any:
        """Each row's most likely class."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each class."""
        fields = self.stored.fields
        if self.stored.kind == LOGISTIC:
            return _from_logits(X @ fields["coef_"].T + fields["intercept_"])
        by_trees = self._voted if self.stored.kind == FOREST else self._boosted
        return np.concatenate(list(map(by_trees, self._dense_blocks(X))))

    def _dense_blocks(self, X: Any) -> Iterator[Floats]:
        for rows in blocks(np.shape(X)[0], max(_CELLS_AT_ONCE // self.n_features_in_, 1)):
            yield X[rows].toarray() if sparse.issparse(X) else np.asarray(X[rows])

    def _voted(self, X: Floats) -> Floats:
        rounded: Any = X.astype(np.float32)  # as a forest holds its input
        return np.divide(sum(tree(rounded) for tree in self.trees), len(self.trees))

    def _boosted(self, X: Floats) -> Floats:
        logits = np.tile(self.stored.fields["_baseline_prediction"], (len(X), 1))
        for at, tree in enumerate(self.trees):
            logits[:, at % logits.shape[1]] += tree(X)
        return _from_logits(logits)


def _from_logits(logits: Floats) -> Floats:
    if logits.shape[1] > 1:
        return np.asarray(special.softmax(logits, axis=1))
    second = special.expit(logits)
    return np.hstack([1 - second, second])
