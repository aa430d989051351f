"""Each option gives the result of a file that was edited by hand to the same effect."""

import pickle
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import special, stats
from sklearn import metrics

import beyondchance as bc
from tests.checks import assert_same, codes, refused

SIZE = 240


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, SIZE)
    logit = (truth * 2 - 1 + random.normal(0, 1.3, SIZE)).round(3)
    return pl.DataFrame(
        {
            "truth": truth,
            "guess": (logit >= 0).astype(int),
            "other": random.integers(0, 2, SIZE),
            "logit": logit,
            "score": special.expit(logit),
            "year": random.integers(2018, 2023, SIZE),
            "sex": random.choice(["F", "M"], SIZE),
            "site": random.integers(0, 30, SIZE),
            "weight": random.integers(1, 5, SIZE) / 2,
            "day": [date(2023, 12, 1) + timedelta(int(x)) for x in random.integers(0, 70, SIZE)],
        }
    )


@pytest.fixture(params=["polars", "pandas", "csv", "csv in batches", "parquet"])
def saved(request, tmp_path, monkeypatch):
    """A table in each form in which it can be given."""
    if request.param == "csv in batches":
        monkeypatch.setattr("beyondchance.io.files.delimited.HEADER_SEARCH_ROWS", 2)
        monkeypatch.setattr("beyondchance.io.files.delimited.CHARACTERS_PER_BATCH", 3_000)
        running = "beyondchance.evaluation.accumulation.running_tally"
        monkeypatch.setattr(f"{running}._VALUES_PER_BATCH", 10**8)

    def save(table):
        if request.param in ("polars", "pandas"):
            return table.to_pandas() if request.param == "pandas" else table
        is_parquet = request.param == "parquet"
        path = tmp_path / ("t.parquet" if is_parquet else "t.csv")
        table.write_parquet(path) if is_parquet else table.write_csv(path)
        return path

    return save


def assert_same_metrics(found, expected):
    assert found.n == expected.n
    assert_same({x: found[x].to_dict() for x in expected}, expected.to_dict()["metrics"])


def evaluate(data, **options):
    return bc.evaluate("truth", "guess", "score", data=data, **options)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("year>=2020", pl.col("year") >= 2020),
        (["year < 2021", "sex == F"], (pl.col("year") < 2021) & (pl.col("sex") == "F")),
        ("YEAR!=2020.0", pl.col("year") != 2020),
        ("score>12.5%", pl.col("score") > 0.125),
        ("'sex'=\"M\"", pl.col("sex") == "M"),
        ("day<=2023-12-31", pl.col("day") <= date(2023, 12, 31)),
    ],
)
def test_where_keeps_the_rows_that_meet_every_condition(rows, saved, where, kept):
    result = evaluate(saved(rows), where=where)
    assert_same_metrics(result, evaluate(rows.filter(kept)))
    assert (result.excluded, result.dropped) == (SIZE - result.n, 0)
    assert "rows_excluded" in codes(result)


def count_kept(values, where):
    data = {"truth": [0] * len(values), "x": values, "guess": [0] * len(values)}
    return bc.evaluate("truth", "guess", data=data, where=where).n


@pytest.mark.parametrize(
    ("values", "where", "kept"),
    [
        (["007", "7", "7.0"], "x=7", 2),
        (["007", "7", "7.0"], "x=007", 1),
        (["a", None, ""], "x=", 2),
        (["a", None, "b"], "x!=a", 2),
        ([1, None, 3], "x<5", 2),
        (["<=50K", ">50K"], "x=<=50K", 1),
        ([True, False, True], "x=true", 2),
        (["'='", "'>'"], "x='='", 1),
        (pl.Series(["007", "7", "8", "x", None]), "x=007", 1),
        (pl.Series(["007", "7", "8", "x", None]), "x!=7.0", 4),
        (pl.Series([2**60, 2**60 + 1]), f"x={2**60 + 1}", 1),
        (pl.Series([0.7, 0.1, None], dtype=pl.Float32), "x=0.7", 1),
        (pl.Series([0, 1, 1]), "x=true", 2),
        (np.float32([0.7, 0.6]), "x>=0.7", 1),
        ([datetime(2024, 1, 31, 18), datetime(2024, 2, 1)], "x<=2024-01-31", 1),
        ([datetime(2024, 1, 31, 18), datetime(2024, 1, 31, 9)], "x<2024-01-31 12:00", 1),
        (["31.01.2024", "1 Feb 2024", "March 3, 2024", "2024/04/01"], "x>=2024-02-01", 3),
        ([20240131, 20240201], "x>2024-01-31", 1),
        ([20240131, 20240201], "x>20240131", 1),
    ],
)
def test_a_condition_means_what_it_says(values, where, kept):
    assert count_kept(values, where) == kept


@pytest.mark.parametrize(
    ("values", "where", "facts"),
    [
        ([1, 2], "x", ["year>=2020"]),
        ([1, 2], "x>1 and x<3", ["several conditions"]),
        (["a", "b"], "x!=a & y=1", ["several conditions"]),
        ([1, 2], "x>a", ["needs a number"]),
        (["2024-05-01"], "x>=2024", ["holds dates", "2024-01-01"]),
        (["2024-05-01 10:00-05:00"], "x>=2024-05-01T12:00Z", ["leave the zone out"]),
        (["1", "many"], "x>1", ["must hold numbers"]),
        (["01/02/2024"], "x>2024-01-01", ["'01/02/2024'", "only one way"]),
        (["a", "b"], "x=A", ["no rows left", "letter case"]),
        ([1, 2], "z=1", ["'z'"]),
    ],
)
def test_a_condition_that_cannot_be_tested_is_refused(values, where, facts):
    with refused(*facts):
        count_kept(values, where)


def test_where_takes_a_mask_and_names_need_data(rows):
    mask = rows["sex"] == "F"
    result = bc.evaluate(rows["truth"], rows["guess"], rows["score"], where=mask)
    assert_same_metrics(result, evaluate(rows.filter(mask)))
    with refused("needs data"):
        bc.evaluate([0, 1], [0, 1], where="year>1")
    with refused("a boolean for each row"):
        bc.evaluate([0, 1], [0, 1], where=[1, 0])


def test_an_excluded_row_may_be_unusable_but_another_is_still_pointed_at(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "truth,score,set,w\n,junk,train,-1\n0,0.2,test,1\n1,0.9,test,1\n1,,test,1\n"
    )
    options = {"y_score": "score", "data": path, "where": "set=test", "sample_weight": "w"}
    with refused("1 missing value on line 5"):
        bc.evaluate("truth", **options)
    result = bc.evaluate("truth", **options, drop_invalid=True)
    assert (result.n, result.excluded, result.dropped) == (2, 1, 1)


def test_text_among_numbers_is_dropped_only_on_request(tmp_path):
    (path := tmp_path / "t.csv").write_text("y,p\n0,0.1\n1,Invalid SMILES\n1,0.8\n0,\n")
    with refused("'Invalid SMILES' on line 3", "drop_invalid"):
        bc.evaluate("y", y_score="p", data=path)
    result = bc.evaluate("y", y_score="p", data=path, drop_invalid=True)
    assert (result.n, result.dropped) == (2, 2)
    assert "1 missing value" in result.findings[0].message
    assert "1 text value" in result.findings[0].message


@pytest.mark.parametrize("typed", [-100, "-100", [-100.0, 255]])
def test_ignored_labels_leave_out_rows_by_their_truth(rows, saved, typed):
    masked = rows.with_columns(truth=pl.when(pl.col("site") < 8).then(-100).otherwise("truth"))
    result = evaluate(saved(masked), ignore_labels=typed)
    assert_same_metrics(result, evaluate(rows.filter(pl.col("site") >= 8)))
    assert result.excluded == (rows["site"] < 8).sum()


def test_an_ignored_code_spares_another_that_is_the_same_number():
    codes = ["1.1", "1.10", "2.1"]
    assert bc.evaluate(codes, codes, ignore_labels="1.1").labels == ["1.10", "2.1"]


@pytest.mark.parametrize("recode", [{"no": 0, "yes": 1, "Y": 1}, ["no=0", "yes=1", "Y = 1"]])
def test_recoding_merges_labels_and_joins_two_spellings(rows, saved, recode):
    words = pl.when(pl.col("truth") == 0).then(pl.lit("no"))
    words = words.when(pl.col("sex") == "F").then(pl.lit("yes")).otherwise(pl.lit("Y"))
    assert_same_metrics(
        evaluate(saved(rows.with_columns(truth=words)), recode=recode), evaluate(rows)
    )


@pytest.mark.parametrize(
    ("truth", "options", "support"),
    [
        ([0, 0, 1], {"recode": ["0=1", "1=0"]}, {0: 1, 1: 2}),
        ([0, 0, 1], {"recode": ["0=1", "1=0"], "ignore_labels": [1]}, {1: 2}),
        (["<=50K.", "<=50K", ">50K"], {"recode": ["<=50K.=<=50K"]}, {"<=50K": 2, ">50K": 1}),
        (["a", None], {"recode": ["=b"]}, {"a": 1, "b": 1}),
        (["a", "b", "c"], {"recode": {"a": "x", "b": "x"}, "ignore_labels": "x"}, {"c": 1}),
    ],
)
def test_recoding_renames_all_at_once(truth, options, support):
    result = bc.evaluate(truth, truth, **options)
    assert {label: x["support"] for label, x in result.per_class.items()} == support


def test_recoding_keeps_the_order_of_categories():
    grades = pd.Categorical(["low", "mid", "top"], ["low", "mid", "top"], ordered=True)
    assert bc.evaluate(grades, grades, recode={"top": "high"}).labels == ["low", "mid", "high"]


def test_recoding_that_is_unclear_is_refused():
    with refused("OLD=NEW"):
        bc.evaluate([0, 1], [0, 1], recode=["0"])
    with refused("two new names"):
        bc.evaluate([0, 1], [0, 1], recode=["0=2", "0=3"])
    shares = [[0.9, 0.1], [0.2, 0.8]]
    with refused("column of probabilities", "labels"):
        bc.evaluate([1, 2], y_score=shares, recode={2: 0})
    assert bc.evaluate([0, 1], y_score=shares, recode={0: 1, 1: 0})["accuracy"].value == 1
    named = bc.evaluate([0, 1], y_score=shares, recode={0: "z", 1: "a"}, labels=["z", "a"])
    assert named["accuracy"].value == 1


@pytest.mark.parametrize("header", ["{}", "p_{}", "P (y={})", "{}_probability"])
def test_columns_of_probabilities_are_renamed_and_added_up_with_their_classes(header):
    random, names = np.random.default_rng(0), ["cat", "cow", "cat owl"]
    truth, shares = random.integers(0, 3, 60), random.dirichlet([1, 1, 1], 60)
    labels, frame = np.take(names, truth), pd.DataFrame(shares, columns=map(header.format, names))
    swapped = bc.evaluate(labels, y_score=frame, recode={"cat": "cow", "cow": "cat"})
    assert swapped["log_loss"].value == pytest.approx(metrics.log_loss(truth, shares))
    merged = bc.evaluate(labels, y_score=frame, recode={"cat": "furry", "cow": "furry"})
    assert merged["log_loss"].value == pytest.approx(metrics.log_loss(truth == 2, shares[:, 2]))


def test_a_column_that_may_be_for_an_old_label_is_refused():
    frame = pd.DataFrame({"p_old_wood": [0.9, 0.2], "p_grass": [0.1, 0.8]})
    with refused("unclear", "'old_wood'"):
        bc.evaluate(["Old wood", "grass"], y_score=frame, recode={"Old wood": "wood"})


def test_a_value_that_no_row_has_is_a_finding(rows, saved):
    right = {"where": "sex!=F", "recode": ["0=0"], "ignore_labels": 1, "abstain": 1}
    options = {"y_pred": "guess", "data": saved(rows)}
    assert "value_not_found" not in codes(bc.evaluate("truth", **options, **right))
    wrong = {"where": "sex!=f", "recode": ["2=0"], "ignore_labels": 8, "abstain": 9}
    message = bc.evaluate("truth", **options, **wrong).findings[0].message
    assert "where 'sex!=f', ignore_labels '8', abstain '9' and recode '2=0'" in message


def abstaining(rows, answer=9):
    skipped = pl.col("logit").abs() < 0.5
    guess = pl.when(skipped).then(answer).otherwise("guess")
    table = rows.with_columns(guess=guess, score=pl.when(~skipped).then("score"))
    return table, rows.select(~skipped).to_series()


@pytest.mark.parametrize(("answer", "typed"), [(9, 9), (None, "")])
def test_abstaining_gives_the_answered_rows_and_their_share(rows, saved, answer, typed):
    table, answered = abstaining(rows, answer)
    result = evaluate(saved(table), abstain=typed, require="answer_rate>=0.9", by="sex")
    assert_same_metrics(result, evaluate(rows.filter(answered)))
    rate, exact = result["answer_rate"], stats.binomtest(answered.sum(), SIZE).proportion_ci()
    assert (rate.value, rate.low, rate.high) == pytest.approx((answered.mean(), *exact))
    assert (result.excluded, result.requirements[0].met) == (SIZE - answered.sum(), False)
    of_women = answered.filter(rows["sex"] == "F").mean()
    assert result.segments["F"]["answer_rate"].value == pytest.approx(of_women)
    assert f"{answered.mean():.1%} of the rows" in result.verdict
    assert "Answer rate" in str(pickle.loads(pickle.dumps(result)))


def test_the_answer_rate_allows_for_the_design_and_for_other_exclusions(rows):
    table, answered = abstaining(rows)
    options = {"groups": "site", "sample_weight": "weight", "where": "year>2018"}
    rate = evaluate(table, abstain=9, **options)["answer_rate"]
    as_accuracy = rows.with_columns(truth=True, guess=answered)
    expected = bc.evaluate("truth", "guess", data=as_accuracy, **options)["accuracy"]
    assert_same(rate.to_dict(), expected.to_dict())


def test_models_are_compared_on_the_rows_that_all_answered(rows):
    table, answered = abstaining(rows)
    result = bc.compare("truth", ["guess", "other"], data=table, abstain=9)
    expected = bc.compare("truth", ["guess", "other"], data=rows.filter(answered))
    assert_same(result.pairs[0].to_dict(), expected.pairs[0].to_dict())
    rates = [model["answer_rate"].value for model in result.models.values()]
    assert (rates, result.excluded) == (pytest.approx([answered.mean(), 1]), (~answered).sum())


def test_an_accumulator_takes_batches_that_are_wholly_left_out():
    parts = [bc.Accumulator(ignore_labels=[-100], abstain=[-1]) for _ in range(2)]
    parts[0].update([-100, -100], [0, 1])
    parts[0].update([0, 1], [-1, -1])
    parts[1].update([0, 1, 1, -100], [0, 1, 0, 0])
    result = sum(parts).result()
    assert (result.n, result.excluded, result["answer_rate"].value) == (3, 5, 0.6)


def test_a_measurement_is_cut_into_false_and_true(rows, saved):
    measured = rows.with_columns(truth=pl.col("truth") * 1.5 + 5.0)
    result = evaluate(saved(measured), positive_if=">=6.5")
    assert_same_metrics(result, evaluate(rows))
    assert str(result.labels) == "[False, True]"


def test_a_code_among_measurements_can_be_ignored_first(tmp_path):
    (path := tmp_path / "t.csv").write_text("y;p\n7,5;0,9\nn.d.;0,5\n3;0,1\n-999;0,2\n")
    options = {"y_score": "p", "data": path, "positive_if": ">6"}
    with refused("'n.d.' on line 3"):
        bc.evaluate("y", **options)
    result = bc.evaluate("y", **options, ignore_labels=["n.d.", -999])
    assert (result.n, result["accuracy"].value) == (2, 1)


def test_a_predicted_measurement_is_sent_to_the_score():
    with refused("y_score", "threshold"):
        bc.evaluate([5.0, 7.0, 8.0], [1, 6.9, 7.7], positive_if=">=6.5")
    with refused("'>=6.5'"):
        bc.evaluate([5.0], [1], positive_if="6.5")


def test_one_logit_goes_through_the_sigmoid(rows, saved):
    result = bc.evaluate("truth", y_score="logit", data=saved(rows), logits=True)
    assert_same_metrics(result, bc.evaluate("truth", y_score="score", data=rows))
    assert "logits_like_probabilities" not in codes(result)


def test_several_logits_go_through_the_softmax():
    random = np.random.default_rng(0)
    truth, logits = random.integers(0, 3, 90), random.normal(0, 3, (90, 3))
    with refused("logits=True"):
        bc.evaluate(truth, y_score=logits)
    loss = metrics.log_loss(truth, special.softmax(logits, axis=1))
    assert bc.evaluate(truth, y_score=logits + 900, logits=True)["log_loss"].value == pytest.approx(
        loss
    )


def test_probabilities_given_as_logits_are_a_serious_finding(rows):
    result = evaluate(rows, logits=True)
    assert [x.code for x in result.findings if x.serious] == ["logits_like_probabilities"]
    assert "the logits look like probabilities" in result.verdict
    with refused("is a probability"):
        bc.evaluate([0, 1], y_score=[-1, 1], logits=True, threshold=0)


@pytest.mark.parametrize("positive", [None, 0])
def test_confidence_in_the_predicted_class_gives_the_score(rows, saved, positive):
    table = rows.with_columns(sure=pl.max_horizontal("score", 1 - pl.col("score")))
    options = {"data": saved(table), "pred_probability": "sure", "positive": positive}
    result = bc.evaluate("truth", "guess", **options)
    for name, peer in (("roc_auc", metrics.roc_auc_score), ("brier", metrics.brier_score_loss)):
        assert result[name].value == pytest.approx(peer(rows["truth"], rows["score"]))


@pytest.mark.parametrize(
    ("options", "fact"),
    [
        ({"y_pred": [0, 1, 2], "positive": 1}, "only with two classes"),
        ({"y_pred": [0, 1, 2], "recode": {2: 1}}, "only with two classes"),
        ({"y_score": [0.1, 0.2, 0.3]}, "goes with y_pred"),
        ({"y_pred": [0, 1, 1], "y_score": [0.1, 0.2, 0.3]}, "leave y_score out"),
        ({"y_pred": [0, 1, 1], "pred_probability": [0.6, 70, 0.8]}, "70 at position 1"),
    ],
)
def test_confidence_that_gives_no_score_is_refused(options, fact):
    with refused(fact):
        bc.evaluate([0, 1, 1], **{"pred_probability": [0.6, 0.7, 0.8], **options})


def test_several_columns_of_segments_are_crossed(rows, saved):
    result = evaluate(saved(rows), by=["sex", "other"])
    assert list(result.segments) == [f"sex={a}, other={b}" for a in "FM" for b in (0, 1)]
    assert_same_metrics(result.segments["sex=M, other=0"], evaluate(rows.filter(sex="M", other=0)))


def test_a_list_as_long_as_the_frame_still_holds_segments():
    data = {"a": [0, 1], "b": [0, 1]}
    assert list(bc.evaluate("a", "b", data=data, by=["a", "b"]).segments) == ["a", "b"]


@pytest.mark.parametrize(
    ("period", "name"),
    [
        ("day", date.isoformat),
        ("week", lambda day: "{}-W{:02}".format(*day.isocalendar())),
        ("month", lambda day: f"{day:%Y-%m}"),
        ("quarter", lambda day: f"{day.year}-Q{(day.month + 2) // 3}"),
        ("year", lambda day: day.year),
    ],
)
def test_a_period_groups_dates(rows, saved, period, name):
    result = bc.evaluate(
        "truth", "guess", data=saved(rows), by="day", period=period, interval="none"
    )
    names = sorted(map(name, rows["day"]))
    assert [(x, part.n) for x, part in result.segments.items()] == [
        (x, names.count(x)) for x in dict.fromkeys(names)
    ]


def test_a_period_finds_the_dates_among_several_columns_and_keeps_their_clock(rows):
    result = evaluate(rows, by=["sex", "day"], period="year")
    assert list(result.segments) == [f"sex={a}, day={b}" for a in "FM" for b in (2023, 2024)]
    assert len(evaluate(rows, by=["day", "sex"], period="year").segments) == 4
    late = pd.Series(pd.to_datetime(["2023-12-31 23:30"] * 2)).dt.tz_localize("America/New_York")
    for times in (late, pl.from_pandas(late), late.astype(str)):
        assert list(bc.evaluate([0, 1], [0, 1], by=times, period="year").segments) == [2023]
    with refused("'sex' must hold dates"):
        evaluate(rows, by="sex", period="year")
    with refused("period goes with by"):
        evaluate(rows, period="year")


@pytest.mark.parametrize("container", [np.asarray, list, pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize("lower_is_positive", [False, True])
def test_a_float32_score_meets_the_threshold_that_it_shows(container, lower_is_positive):
    for cut in (0.7, 0.1):  # float32 holds one a little low and the other a little high
        score = container(np.float32([cut, float(lower_is_positive)]))
        options = {"threshold": cut, "lower_is_positive": lower_is_positive}
        assert bc.evaluate([1, 0], y_score=score, **options)["accuracy"].value == 1


def test_probabilities_may_miss_0_to_1_by_rounding_alone():
    result = bc.evaluate([0, 1], y_score=[[1.00001, -1e-7], [0, 1]])
    assert result["brier"].value == 0
    with refused("include 1.002"):
        bc.evaluate([0, 1], y_score=[[1.002, 0], [0, 1]])


def test_a_threshold_is_chosen_on_the_selected_rows(rows, saved):
    choice = bc.best_threshold("truth", "logit", data=saved(rows), where="sex=F", logits=True)
    expected = bc.best_threshold("truth", "score", data=rows.filter(sex="F"))
    assert (choice.threshold, choice.value) == pytest.approx((expected.threshold, expected.value))


def test_a_confusion_table_takes_none_of_these():
    with refused("already counted", "recode"):
        bc.evaluate(bc.ConfusionMatrix([[1, 2], [3, 4]]), recode={0: 1})


def test_each_models_logits_are_judged_apart(rows):
    result = bc.compare("truth", y_score=["logit", "score"], data=rows, logits=True)
    flagged = ["logits_like_probabilities" in codes(x) for x in result.models.values()]
    assert (flagged, "look like probabilities" in result.verdict) == ([False, True], True)


def test_grades_with_a_probability_each_are_merged_by_recoding_and_not_by_a_cut():
    random = np.random.default_rng(0)
    grades, shares = random.integers(0, 4, 80), random.dirichlet([1] * 4, 80)
    with refused("two classes", "recode"):
        bc.evaluate(grades, y_score=shares, positive_if=">=2")
    merged = bc.evaluate(grades, y_score=shares, recode=["1=0", "2=1", "3=1"])
    expected = metrics.roc_auc_score(grades >= 2, shares[:, 2:].sum(axis=1))
    assert merged["roc_auc"].value == pytest.approx(expected)


@pytest.mark.parametrize("options", [{"positive": 1}, {"positive_if": ">0"}])
def test_a_placeholder_is_noticed_although_a_cut_hides_it(options):
    sides = [0, 1, -100, 0, 1], None, [0.1, 0.9, 0.5, 0.2, 0.8]
    assert [x.code for x in bc.evaluate(*sides, **options).findings if x.serious] == [
        "class_like_placeholder"
    ]
    assert "class_like_placeholder" not in codes(bc.evaluate(*sides, **options, ignore_labels=-100))


def test_a_condition_on_a_joined_column_does_not_hide_an_id_with_no_match():
    truth = {"id": [1, 2, 3, 4], "y": [0, 1, 0, 1]}
    given = {"id": [1, 2, 3], "p": [0, 1, 1], "fold": [1, 1, 0]}
    options = {"data": truth, "join": given, "on": "id", "where": "fold>=1"}
    with refused("'4' has no match"):
        bc.evaluate("y", "p", **options)
    result = bc.evaluate("y", "p", **options, drop_invalid=True)
    assert (result.n, result.excluded, result.dropped) == (2, 1, 1)
