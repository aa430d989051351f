"""`bc.inspect_folds`, and the findings about folds."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import beyondchance as bc
from tests.checks import codes, refused
from tests.training.synthetic import message, numbers


@pytest.mark.parametrize(
    ("cv", "accuracy"),
    [(KFold(3), 0), (KFold(3, shuffle=True, random_state=0), 0.953), (StratifiedKFold(3), 0.967)],
)
def test_iris(cv, accuracy):
    model = make_pipeline(StandardScaler(), LogisticRegression())
    result = bc.cross_validate(model, *load_iris(return_X_y=True), cv=cv)
    assert result.mean["accuracy"] == pytest.approx(accuracy, abs=5e-4)
    assert ("rows_sorted_by_class" in codes(result)) == (not accuracy)
    assert "overfitting" not in codes(result)
    if not accuracy:
        assert "class is left out of training" in message(result, "rows_sorted_by_class")


def test_the_counts_are_those_of_the_splitter():
    X, y = numbers(labels=["a", "b", "c"])
    result = bc.inspect_folds(KFold(4), y)
    expected = [
        (fold, label, (y[train] == label).sum(), (y[test] == label).sum())
        for fold, (train, test) in enumerate(KFold(4).split(X), 1)
        for label in "abc"
    ]
    assert result.to_frame().rows() == expected
    assert result.findings == []


def test_a_class_rarer_than_the_folds_still_gets_a_pooled_kappa():
    y = [0] * 18 + [1] * 2
    result = bc.cross_validate(KNeighborsClassifier(1), np.c_[y], y, cv=5)
    assert result["kappa"].value == 1
    for fact in ("class 1", "2 rows", "5 folds"):
        assert fact in message(result, "class_rarer_than_folds")
    assert "class_missing_from_test" in codes(result)


@pytest.mark.parametrize("model", ["logistic", "xgboost", KNeighborsClassifier(1)], ids=str)
def test_a_class_missing_from_training_leaves_the_others_their_codes(model):
    y = [0] * 6 + [1] + [2] * 6
    result = bc.cross_validate(model, np.c_[y], y, cv=3)
    for fact in ("class 1", "1 row", "3 folds"):
        assert fact in message(result, "class_rarer_than_folds")
    assert "class 1" in message(result, "class_missing_from_training")
    predictions = result.predictions
    assert predictions["p_1"][6] == 0
    assert predictions["prediction"].to_list()[7:] == [2] * 6


def test_a_class_in_fewer_groups_than_folds():
    y, groups = [1] * 4 + [0] * 8, np.arange(12) // 2
    for result in (
        bc.inspect_folds(3, y, groups),
        bc.cross_validate("logistic", np.c_[y], y, cv=3, groups=groups),
    ):
        for fact in ("class 1", "2 groups", "3 folds"):
            assert fact in message(result, "class_rarer_than_folds")


def test_groups_on_both_sides_are_counted():
    y, groups = [0, 1] * 6, list("aaaaabbbcccc")
    assert "1 group" in message(bc.inspect_folds(KFold(3), y, groups), "group_on_both_sides")
    assert "group_on_both_sides" not in codes(bc.inspect_folds(GroupKFold(3), y, groups))


@pytest.mark.parametrize(
    ("cv", "fact"),
    [
        (1, "2 or more"),
        (9, "8 rows"),
        ("five", "'five'"),
        (GroupKFold(2), "groups"),
        ([([0, 1], [1, 2])], "none on both"),
        ([([0], [8])], "0 to 7"),
        ([], "no folds"),
    ],
)
def test_impossible_folds_are_refused(cv, fact):
    with refused(fact):
        bc.inspect_folds(cv, [0, 1] * 4)
