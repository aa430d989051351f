"""The input rules, for rows in memory."""

import math
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import beyondchance as bc
from tests.checks import codes, refused

evaluate = partial(bc.evaluate, interval="none")


class TestMissingValues:
    @pytest.mark.parametrize("gap", [None, math.nan, pd.NA, np.ma.masked, "", "  "], ids=repr)
    def test_they_raise_with_the_place_and_the_remedy(self, gap):
        with refused("y_pred", "2 missing", "position 1", "drop_invalid=True"):
            evaluate(list("abab"), ["a", gap, "a", gap])

    @pytest.mark.parametrize("keyword", ["y_true", "y_score", "sample_weight", "groups", "by"])
    def test_any_column_can_drop_a_row(self, keyword):
        given = {"y_true": [0, 1, 0, 1], "y_pred": [0, 1, 1, 1], keyword: [0, 1, None, 1]}
        with refused(keyword, "position 2"):
            evaluate(**given)
        result = evaluate(**given, drop_invalid=True)
        assert (result.n, result.dropped, result["accuracy"].value) == (3, 1, 1)
        assert "rows_dropped" in codes(result)

    def test_a_class_seen_only_in_dropped_rows_is_forgotten(self):
        assert evaluate(list("abc"), ["a", "b", None], drop_invalid=True).labels == ["a", "b"]

    def test_dropping_every_row_raises(self):
        with refused("no rows", "drop_invalid"):
            evaluate([0, None], [None, 1], drop_invalid=True)

    def test_a_later_error_counts_the_dropped_rows_in_its_position(self):
        with refused("'z'", "position 2"):
            evaluate([None, "a", "z"], list("aaa"), labels=["a", "b"], drop_invalid=True)


class TestLabels:
    def test_one_is_one_whatever_its_type(self):
        result = evaluate([1, 1.0, True, 0], [True, 1, 1.0, False])
        assert result.confusion.counts.tolist() == [[1, 0], [0, 3]]

    def test_text_against_numbers_raises(self):
        with refused("y_true", "y_pred", "text", "numbers", "'0'"):
            evaluate([0, 1], ["0", "1"])

    def test_text_among_numbers_raises(self):
        with refused("y_true", "'1'"):
            evaluate([0, 1, "1"], [0, 1, 1])

    def test_a_label_outside_the_list_raises(self):
        with refused("y_pred", "'dgo'", "position 2", "Did you mean 'dog'", "labels"):
            evaluate(["cat", "dog", "dog"], ["cat", "dog", "dgo"], labels=["cat", "dog"])

    def test_a_label_listed_twice_raises(self):
        with refused("labels", "twice"):
            evaluate([0, 1], [0, 1], labels=[0, 1, 1.0])

    def test_differing_pandas_indexes_raise(self):
        with refused("indexes", "y_true", "sample_weight", "to_numpy"):
            evaluate(pd.Series([0, 1]), [0, 1], sample_weight=pd.Series([1, 2], index=[1, 0]))

    def test_sides_that_share_no_label_raise_unless_the_labels_are_listed(self):
        with refused("y_true", "y_pred", "share no label", "labels"):
            evaluate(["a", "a"], ["b", "b"])
        assert evaluate(["a", "a"], ["b", "b"], labels=["a", "b"])["accuracy"].value == 0

    def test_a_segment_may_share_no_label(self):
        result = evaluate(list("aba"), list("abb"), by=[1, 1, 2])
        assert result.segments[2]["accuracy"].value == 0

    def test_labels_that_differ_in_case_stay_apart_with_a_finding(self):
        result = evaluate(["cat", "dog"], ["Cat", "dog"])
        assert result.labels == ["Cat", "cat", "dog"]
        assert "similar_labels" in codes(result)


class TestPositiveClass:
    @pytest.mark.parametrize("pair", [(0, 1), (-1, 1), (False, True), (0.0, 1.0)])
    def test_convention_infers_it(self, pair):
        result = evaluate(pair, y_score=[0.2, 0.8])
        assert (result.positive, result["roc_auc"].value) == (1, 1)

    @pytest.mark.parametrize("name", ["Bad", "p_Bad", "prob_bad"])
    def test_the_name_of_a_score_infers_it(self, name):
        result = evaluate("y", y_score=name, data={"y": ["Bad", "Good"], name: [0.8, 0.2]})
        assert (result.positive, result["roc_auc"].value) == ("Bad", 1)

    @pytest.mark.parametrize("pair", [(1, 2), ("no", "yes")])
    def test_otherwise_a_score_needs_it_and_labels_do_without(self, pair):
        with refused(*map(repr, pair), "positive="):
            evaluate(pair, y_score=[0.2, 0.8])
        assert "recall" not in evaluate(pair, pair).metrics
        assert "recall" in evaluate(pair, pair, positive=pair[0]).metrics

    def test_an_unknown_one_raises(self):
        with refused("positive='Yes'", "Did you mean 'yes'"):
            evaluate(["no", "yes"], ["no", "yes"], positive="Yes")

    def test_among_three_classes_it_stands_against_the_rest(self):
        result = evaluate(list("abcb"), y_score=[0.1, 0.9, 0.7, 0.6], positive="b")
        assert result["roc_auc"].value == pytest.approx(3 / 4)
        assert "one_against_rest" in codes(result)

    def test_a_reversed_score_is_reported_and_never_flipped(self):
        truth, score = [1] * 30 + [0] * 30, list(range(60))
        result = bc.evaluate(truth, y_score=score)
        assert result["roc_auc"].value == 0
        (finding,) = (f for f in result.findings if f.code == "score_reversed")
        assert "lower_is_positive" in finding.message
        assert evaluate(truth, y_score=score, lower_is_positive=True)["roc_auc"].value == 1


class TestPredictionsFromScores:
    @pytest.mark.parametrize(
        ("score", "options"),
        [
            ([0.49, 0.5, 0.9], {}),
            ([10, 20, 30], {"threshold": 20}),
            ([30, 20, 10], {"threshold": 20, "lower_is_positive": True}),
        ],
    )
    @pytest.mark.parametrize("truth", [["a", "b", "b"], ["b", "a", "a"]])
    def test_the_threshold_itself_is_positive(self, truth, score, options):
        assert evaluate(truth, y_score=score, positive=truth[1], **options)["accuracy"].value == 1

    def test_other_scores_have_no_default_threshold(self):
        result = evaluate([0, 1], y_score=[-2, 3])
        assert result.confusion is None
        assert not {"kappa", "brier"} & set(result.metrics)

    def test_the_largest_probability_wins(self):
        result = evaluate([0, 1, 2], y_score=[[0.4, 0.3, 0.3], [0.1, 0.4, 0.5], [0, 0, 1]])
        assert result.confusion.counts.tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, 1]]

    def test_predictions_and_a_threshold_conflict(self):
        with refused("y_pred", "threshold"):
            evaluate([0, 1], [0, 1], [0.2, 0.8], threshold=0.3)

    def test_text_among_scores_raises(self):
        with refused("y_score", "'high'", "position 1"):
            evaluate([0, 1], y_score=[0.2, "high"])


ORDER = ["low", "mid", "high"]
TRUE_GRADES, GRADES = [0, 0, 0, 1, 1, 2, 2, 2], [0, 0, 1, 1, 2, 2, 2, 1]


def ordered_pandas(grades, categories=ORDER):
    return pd.Series(pd.Categorical.from_codes(grades, categories, ordered=True))


def ordered_polars(grades):
    return pl.Series([ORDER[i] for i in grades], dtype=pl.Enum(ORDER))


def ordered_arrow(grades):
    return pa.array(ordered_pandas(grades))


def ordered_arrow_in_pandas(grades):
    return pd.Series(pd.arrays.ArrowExtensionArray(ordered_arrow(grades)))


class TestOrder:
    def test_text_needs_it_declared(self):
        sides = [[ORDER[i] for i in side] for side in (TRUE_GRADES, GRADES)]
        with refused("order", "'mid'", "labels"):
            evaluate(*sides, ordinal=True)
        assert bc.kappa(*sides, weights="quadratic", labels=ORDER) == pytest.approx(8 / 11)

    @pytest.mark.parametrize(
        "make", [ordered_pandas, ordered_polars, ordered_arrow, ordered_arrow_in_pandas]
    )
    def test_an_ordered_categorical_declares_it(self, make):
        result = evaluate(make(TRUE_GRADES), make(GRADES), ordinal=True)
        assert result.labels == ORDER
        assert result["kappa_quadratic"].value == pytest.approx(8 / 11)

    def test_an_arrow_dictionary_of_numbers_declares_it_too(self):
        column = pa.array(ordered_pandas(GRADES, [3, 1, 2]))
        assert evaluate(column, column).labels == [3, 1, 2]

    def test_categoricals_that_disagree_raise(self):
        with refused("'low'", "labels"):
            evaluate(ordered_pandas(TRUE_GRADES), ordered_pandas(GRADES, ORDER[::-1]))

    def test_numbers_are_spaced_by_value(self):
        result = evaluate([1, 1, 2, 2, 5, 5, 1, 5], [1, 2, 2, 5, 5, 2, 1, 5], ordinal=True)
        assert result["kappa_quadratic"].value == pytest.approx(59 / 97)
        assert "uneven_scale" in codes(result)


class TestProbabilityColumns:
    TABLE = np.array([[0.1, 0.7, 0.2], [0.2, 0.1, 0.7], [0.7, 0.2, 0.1]])  # for c, a and b

    @pytest.mark.parametrize("names", [["c", "a", "b"], ["p_c", "p_a", "p_b"]])
    @pytest.mark.parametrize("labels", [None, ["b", "c", "a"]])
    def test_names_come_first(self, names, labels):
        result = evaluate(
            list("abc"), y_score=pd.DataFrame(self.TABLE, columns=names), labels=labels
        )
        assert result["log_loss"].value == pytest.approx(-math.log(0.7))

    def test_unnamed_columns_follow_labels_or_integer_classes(self):
        with refused("y_score", "'p_a'", "labels"):
            evaluate(list("abc"), y_score=self.TABLE)
        assert evaluate(list("abc"), y_score=self.TABLE, labels=list("cab"))["accuracy"].value == 1
        assert evaluate([1, 2, 0], y_score=self.TABLE)["accuracy"].value == 1

    def test_a_class_with_no_column_raises(self):
        with refused("y_score", "'c'"):
            evaluate(list("abc"), y_score={"p_a": [0.5] * 3, "p_b": [0.5] * 3})

    @pytest.mark.parametrize(("k", "tolerance"), [(2, 0.01), (4, 0.02), (20, 0.05)])
    def test_rows_add_up_within_rounding(self, k, tolerance):
        table = np.eye(k)
        table[1, 1] = 1 - tolerance
        assert evaluate(range(k), y_score=table)["accuracy"].value == 1
        table[1, 1] -= 0.001
        with refused("y_score", "row 1", f"{table[1, 1]:.3f}", f"{tolerance}"):
            evaluate(range(k), y_score=table)

    def test_a_negative_probability_raises_though_its_row_adds_up(self):
        with refused("row 0", "-0.2"):
            evaluate([0, 1, 2], y_score=[[-0.2, 0.6, 0.6], [0, 1, 0], [0, 0, 1]])


class TestWeights:
    @pytest.mark.parametrize(
        ("weights", "facts"),
        [
            ([1, -2.5], ["-2.5", "position 1"]),
            ([1, math.inf], ["infinite", "position 1"]),
            ([0, 0], ["zero"]),
            ([1, 2, 3], ["2 rows", "3"]),
        ],
    )
    def test_bad_ones_raise(self, weights, facts):
        with refused("sample_weight", *facts):
            evaluate([0, 1], [0, 1], sample_weight=weights)

    @pytest.mark.parametrize("factor", [1e-200, 1000, 1e200])
    def test_scaling_changes_no_value_or_interval(self, factor):
        rows = [0, 1, 1, 0, 1] * 4, [0, 1, 0, 0, 1] * 4, [0.1, 0.8, 0.3, 0.4, 0.6] * 4
        weights = np.arange(1.0, 21)
        plain, scaled = (bc.evaluate(*rows, sample_weight=w) for w in (weights, weights * factor))
        for name in plain:
            a, b = plain[name], scaled[name]
            assert (b.value, b.low, b.high) == pytest.approx((a.value, a.low, a.high), nan_ok=True)

    def test_shares_are_not_counts(self):
        with refused("0.4", "sample_weight"):
            bc.ConfusionMatrix([[0.4, 0.1], [0.2, 0.3]])


class TestUndefined:
    def test_it_is_nan_with_a_note_and_null_in_json(self):
        result = bc.evaluate([1, 1], [1, 1])
        assert math.isnan(result["kappa"].value)
        assert result["kappa"].note
        assert result.to_dict()["metrics"]["kappa"]["value"] is None

    def test_a_plain_function_warns(self):
        with pytest.warns(bc.UndefinedMetricWarning):
            assert math.isnan(bc.kappa([1, 1], [1, 1]))

    def test_averages_leave_out_an_absent_class_and_count_other_gaps_as_zero(self):
        result = evaluate(list("aabb"), list("aaaa"), labels=list("abc"))
        assert result["precision_macro"].value == pytest.approx((0.5 + 0) / 2)
        assert result["precision_macro"].note

    def test_balanced_accuracy_averages_over_the_true_classes(self):
        assert evaluate(list("aabb"), list("acbb"))["balanced_accuracy"].value == 0.75
