"""Which class each column of probabilities is for."""

import numpy as np
import pytest

import beyondchance as bc
from tests.checks import codes, refused

TRUTH = np.array([0, 1, 2, 2, 1, 0, 0, 2])
TABLE = np.full((8, 3), 0.1) + 0.7 * np.eye(3)[TRUTH]  # right in every row


def evaluate(classes, names, order=None, **options):
    """`names` are in the order of `classes`, and are passed in `order`: by default, backwards."""
    size = len(classes)
    rows = size > TRUTH
    table = TABLE[rows, :size] / TABLE[rows, :size].sum(axis=1, keepdims=True)
    columns = {names[at]: table[:, at] for at in order or range(size)[::-1]}
    truth = [classes[at] for at in TRUTH[rows]]
    return bc.evaluate(truth, y_score=columns, interval="none", **options)


PATTERNS = ["P_BAD{}", "p{}", "X{}", "P (y={})", "confidence({})", "LR ({})", "{}_probability"]
CLASSES = [[0, 1], [0, 1, 2], [1, 10, 11], [-1, 1], ["ash", "elm", "oak"], ["<=50K", ">50K"]]


@pytest.mark.parametrize("pattern", [*PATTERNS, "model1_p_{}_v0"])
@pytest.mark.parametrize("classes", CLASSES, ids=str)
@pytest.mark.parametrize("is_listed", [False, True])
def test_a_class_anywhere_in_the_name_outranks_position(pattern, classes, is_listed):
    names = [pattern.format(label) for label in classes]
    result = evaluate(classes, names, labels=classes if is_listed else None)
    assert result["accuracy"].value == 1
    assert "matched_by_order" not in codes(result)


@pytest.mark.parametrize(
    ("classes", "names"),
    [
        (["forest", "Non-forest", "Forest loss"], ["p.forest", "p.Non.forest", "p.Forest.loss"]),
        (["forest", "Non forest"], ["rf forest share", "Non forest (mean)"]),
        (["forest", "water"], ["P(forest=forest)", "P(forest=water)"]),
        (["A+", "A-", "AB"], ["P (type=A+)", "P (type=A-)", "P (type=AB)"]),
        (["Stable forest", "Water"], ["probStableForest", "probWater"]),
        ([False, True], ["P(FALSE)", "P(TRUE)"]),
        ([False, True], ["p0", "p1"]),
        ([0, 1], ["proba_0.0", "proba_1.0"]),
        ([0, 1], ["no_default_0", "risk1"]),
    ],
)
def test_names_that_are_mangled_or_hold_one_another(classes, names):
    assert evaluate(classes, names, labels=classes)["accuracy"].value == 1


@pytest.mark.parametrize(
    ("classes", "names", "labels"),
    [
        ([0, 1, 2], ["p1", "p2", "p3"], None),
        ([0, 1, 2], ["p_1", "p_2", "p_3"], [0, 1, 2]),
        ([1, 2, 3], ["p0", "p1", "p2"], [1, 2, 3]),
        ([-1, 1], ["p0", "p1"], [-1, 1]),
        ([3, 1, 2], ["V1", "V2", "V3"], [3, 1, 2]),
        ([1, 0], ["column_0", "column_1"], [1, 0]),
        ([0, 1], ["stay", "leave"], None),
        (["legit", "fraud"], ["not_fraud_prob", "fraud_prob"], ["legit", "fraud"]),
    ],
)
def test_other_names_go_by_order_with_a_finding(classes, names, labels):
    result = evaluate(classes, names, range(len(names)), labels=labels)
    assert result["accuracy"].value == 1
    assert "matched_by_order" in codes(result)


@pytest.mark.parametrize(
    ("classes", "names", "labels"),
    [
        ([0, 1, 2], ["p1", "p2", "p3"], None),
        ([-1, 1], ["p0", "p1"], [-1, 1]),
        (["legit", "fraud"], ["P (y=ok)", "P (y=fraud)"], ["legit", "fraud"]),
    ],
)
def test_names_that_contradict_the_order_are_refused(classes, names, labels):
    with refused("contradict the order"):
        evaluate(classes, names, labels=labels)


def test_a_wrapped_name_gives_a_class_that_has_no_rows():
    columns = {f"P (tree={x})": TABLE[TRUTH < 2, at] for at, x in enumerate(["oak", "elm", "ash"])}
    result = bc.evaluate(np.array(["oak", "elm"])[TRUTH[TRUTH < 2]], y_score=columns)
    assert (result.labels, result["accuracy"].value) == (["ash", "elm", "oak"], 1)


@pytest.mark.parametrize(
    ("name", "positive"),
    [("p0", 0), ("P (y=0)", 0), ("confidence(0)", 0), ("0_prob", 0), ("model_0", 1), ("p10", 1)],
)
def test_a_lone_score_names_its_class_only_beside_a_word_for_probability(name, positive):
    data = {"y": [0, 1, 0], name: [0.2, 0.7, 0.4]}
    assert bc.evaluate("y", y_score=name, data=data).positive == positive


@pytest.mark.parametrize(
    ("observed", "predicted"),
    [("obs{}", "P (y={})"), ("{}", "p{}"), ("share({})", "{}_probability")],
)
def test_observed_shares_follow_the_same_rule(observed, predicted):
    truth = {observed.format(at): TABLE[:, at] for at in (1, 0, 2)}
    columns = {predicted.format(at): TABLE[:, at] for at in (2, 1, 0)}
    for labels in (None, [0, 1, 2]):
        result = bc.evaluate(truth, y_score=columns, labels=labels, interval="none")
        assert result["accuracy"].value == 1
        assert "matched_by_order" not in codes(result)
        assert bc.evaluate(truth, TRUTH, labels=labels, interval="none")["accuracy"].value == 1


@pytest.mark.parametrize("flipped", [False, True])
def test_a_score_that_misses_0_to_1_by_rounding_is_a_probability(flipped):
    score = np.array([1.00001, -1e-7, 0.6, 0.3])
    result = bc.evaluate(
        [1, 0, 0, 1], y_score=1 - score if flipped else score, lower_is_positive=flipped
    )
    assert (result.threshold, result["accuracy"].value) == (0.5, 0.5)
    assert result["brier"].value == pytest.approx((0.6**2 + 0.7**2) / 4, abs=1e-14)
    assert result["log_loss"].value == pytest.approx(-np.log(0.4 * 0.3) / 4)


@pytest.mark.parametrize("score", [[1.001, 0.2], [0.9, -0.001], [5e-5, -5e-5]])
def test_other_scores_are_not_probabilities(score):
    assert "brier" not in bc.evaluate([1, 0], y_score=score).metrics
