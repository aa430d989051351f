"""A value is the same value once it has been read, and different values stay different."""

import datetime as dt
import enum
import ipaddress
import uuid
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

import beyondchance as bc
from beyondchance.io.columns.column import Column, Origin, split_columns
from beyondchance.io.columns.numbers import check_marks_agree, to_floats
from beyondchance.io.columns.precision import check_kept_apart
from beyondchance.io.files.file_set import Files
from beyondchance.io.files.parquet_types import restorers
from tests.checks import codes, refused

evaluate = partial(bc.evaluate, interval="none")
TRUTH, PREDICTED = [0, 1, 2, 1, 0, 2], [0, 1, 1, 1, 0, 2]
BINARY, SCORES = [0, 0, 1, 1], [0.25, 0.5, 0.375, 0.75]
BIG = 2**53


class Item:
    def __init__(self, value):
        self.value = value

    def item(self):
        return self.value


class Tensor:
    """Like PyTorch's: hashed by identity, and printed with more than its value."""

    def __init__(self, value):
        self.value = np.array(value)

    def __array__(self, dtype=None, copy=None):
        return self.value

    def __repr__(self):
        return f"tensor({self.value}, device={id(self)})"


class TensorWithGradient(Tensor):
    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad.")

    def tolist(self):
        return self.value.tolist()


class Printed:
    def __init__(self, value):
        self.value = value

    def __repr__(self):
        return f"Printed({self.value})"


class Name(str):
    __slots__ = ()


@dataclass(frozen=True)
class Tag:
    number: int


def objects(values):
    array = np.empty(len(values), object)
    for at, value in enumerate(values):
        array[at] = value
    return array


class TestObjects:
    @pytest.mark.parametrize("hold", [list, objects, lambda x: pd.Series(objects(x))])
    @pytest.mark.parametrize(
        "wrap", [Item, Tensor, TensorWithGradient, np.array, pa.scalar, lambda x: Tensor([x])]
    )
    def test_one_that_holds_a_number_is_that_number(self, wrap, hold):
        result = evaluate(hold(list(map(wrap, TRUTH))), hold(list(map(wrap, PREDICTED))))
        assert result.labels == [0, 1, 2]
        assert result["accuracy"].value == pytest.approx(accuracy_score(TRUTH, PREDICTED))
        scored = evaluate(BINARY, y_score=hold(list(map(wrap, SCORES))), positive=wrap(1))
        assert scored["roc_auc"].value == roc_auc_score(BINARY, SCORES)

    @pytest.mark.parametrize("wrap", [Tensor, TensorWithGradient])
    def test_tensors_of_probabilities_are_a_matrix(self, wrap):
        rows = [[1 - x, x] for x in SCORES]
        for given in (wrap(rows), list(map(wrap, rows))):
            assert evaluate(BINARY, y_score=given)["roc_auc"].value == roc_auc_score(BINARY, SCORES)

    @pytest.mark.parametrize("wrap", [lambda _: object(), Printed, lambda x: lambda: x])
    def test_one_with_no_name_is_refused(self, wrap):
        with refused("y_pred", "objects of type", "neither numbers nor names"):
            evaluate(TRUTH, list(map(wrap, PREDICTED)))
        with refused("y_score", "must hold numbers", "position 0"):
            evaluate(BINARY, y_score=list(map(wrap, SCORES)))

    @pytest.mark.parametrize("several", [frozenset("ab"), Tensor([1, 2]), np.arange(2), range(2)])
    def test_several_values_in_a_row_are_refused(self, several):
        with refused("y_true", "collections"):
            evaluate([1, several], [1, 1])

    @pytest.mark.parametrize(
        "make",
        [
            lambda x: uuid.UUID(int=x),
            lambda x: PurePosixPath(f"classes/{x}"),
            lambda x: pd.Interval(x, x + 1),
            lambda x: Name(f"n{x}"),
            ipaddress.ip_address,
            Tag,
        ],
    )
    def test_a_value_with_a_name_goes_by_it(self, make):
        result = evaluate(list(map(make, TRUTH)), list(map(make, PREDICTED)))
        assert result.labels == [str(make(x)) for x in range(3)]
        assert result["accuracy"].value == pytest.approx(5 / 6)

    def test_an_enum_is_its_value_or_else_its_name(self):
        plain, odd = enum.Enum("Plain", {"A": 3, "B": 4}), enum.Enum("Odd", {"A": (1,), "B": (2,)})
        assert evaluate(list(plain), list(plain)).labels == [3, 4]
        assert evaluate(list(odd), list(odd)).labels == ["A", "B"]


def decimals(values):
    return list(map(Decimal, values))


WIDE = {
    "list": list,
    "numpy": np.array,
    "pandas": pd.Series,
    "nullable": partial(pd.Series, dtype="Int64"),
    "categorical": pd.Categorical,
    "polars": pl.Series,
    "int128": partial(pl.Series, dtype=pl.Int128),
    "arrow": pa.array,
    "decimals": decimals,
    "fractions": lambda x: list(map(Fraction, x)),
    "pandas decimals": lambda x: pd.Series(decimals(x)),
    "polars decimals": lambda x: pl.Series(decimals(x)),
    "decimal256": lambda x: pa.array(decimals(x), pa.decimal256(50, 2)),
}
LONG = [f"0.1000000000000000000{digit}" for digit in (1, 2, 3, 4)]


def written(frame, path):
    (frame.write_csv if path.suffix == ".csv" else frame.write_parquet)(path)
    return path


def check_scores(column):
    check_kept_apart(column, to_floats(column))


class TestManyDigits:
    @pytest.mark.parametrize("make", WIDE.values(), ids=WIDE)
    def test_labels_and_groups_stay_apart(self, make):
        truth, predicted = (make([BIG + x for x in side]) for side in (TRUTH, PREDICTED))
        result = bc.evaluate(truth, predicted, groups=make([BIG + x for x in (0, 0, 0, 1, 1, 1)]))
        assert result.labels == [BIG, BIG + 1, BIG + 2]
        assert result["accuracy"].value == pytest.approx(5 / 6)

    @pytest.mark.parametrize("make", WIDE.values(), ids=WIDE)
    def test_scores_are_refused_only_if_they_would_merge(self, make):
        with refused("y_score", str(BIG + 1), "position 2", "tie", "ranks"):
            check_scores(*split_columns("y_score", make([BIG, BIG - 1, BIG + 1, BIG + 2])))
        apart = make([BIG + 100 * x + 1 for x in (0, 1, 1, 2)])
        assert evaluate(BINARY, y_score=apart)["roc_auc"].value == 0.875

    @pytest.mark.parametrize("make", [list, pd.Series, pl.Series, pa.array])
    def test_long_fractions(self, make):
        values = make(decimals(LONG))
        assert evaluate(values, values).labels == LONG
        with refused("y_score", "tie"):
            check_scores(*split_columns("y_score", values))

    @pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
    @pytest.mark.parametrize("values", [[BIG + x for x in range(4)], decimals(LONG)])
    def test_in_a_file(self, tmp_path, name, values):
        path = written(pl.DataFrame({"y": BINARY, "p": [0, 1, 1, 1], "x": values}), tmp_path / name)
        assert len(evaluate("y", "p", by="x", data=path).segments) == 4
        with refused("'x'", name, "tie"):
            check_scores(next(Files((str(path),)).sheets(["x"])).column(2))

    def test_one_float_printed_at_two_lengths_is_a_tie(self, tmp_path):
        (path := tmp_path / "rows.csv").write_text(f"y,s\n0,0.1\n1,{0.1:.18e}\n")
        assert evaluate("y", y_score="s", data=path)["roc_auc"].value == 0.5

    def test_a_decimal_score_meets_the_threshold_that_it_equals(self):
        score = pl.Series(decimals(["0.1", "0.7"]), dtype=pl.Decimal(38, 30))
        assert evaluate([0, 1], y_score=score, threshold=0.7)["accuracy"].value == 1

    def test_an_integer_too_large_for_a_float_is_refused_as_a_score(self):
        with refused("y_score", "infinite"):
            evaluate([0, 1], y_score=[1, 10**400])


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
class TestCodes:
    def read(self, path, truth, predicted, **options):
        frame = pl.DataFrame({"y": truth, "p": predicted})
        return evaluate("y", "p", data=written(frame, path), **options)

    def test_a_final_zero_tells_codes_apart(self, tmp_path, name):
        truth, predicted = ["250", "250.0", "V10", "250.00"], ["250.0", "250", "V10", "250.00"]
        result = self.read(tmp_path / name, truth, predicted, by="y")
        assert (result.labels, result["accuracy"].value) == (sorted(truth), 0.5)
        assert "numbers_kept_as_text" in codes(result)
        assert list(result.segments) == sorted(truth)

    @pytest.mark.parametrize(
        ("truth", "predicted"),
        [
            (["1", "2", "x"], ["1.0", "2.0", "x"]),
            (["1", "1.0", "2"], ["1", "1", "2.0"]),
            (["1", "1.0", "NA", "2"], ["1", "1", "2", "2"]),
        ],
    )
    def test_elsewhere_it_changes_nothing(self, tmp_path, name, truth, predicted):
        result = self.read(tmp_path / name, truth, predicted, drop_invalid=True)
        assert result["accuracy"].value == 1


class TestMarksAcrossColumns:
    def check(self, weights, scores, clues=None):
        origin = Origin("rows.csv", "line", decimal_comma=True, first=2)
        weight = Column("column 'w'", pl.Series(weights), origin=origin)
        check_marks_agree([weight, Column("column 's'", pl.Series(scores), None, origin, clues)])

    def test_a_point_in_doubt_is_refused_beside_decimal_commas(self):
        with refused("'w'", "'1.234'", "line 3", "'s'", "thousands"):
            self.check(["987", "1.234"], ["0,25", "0,5"])

    def test_the_commas_may_be_in_another_batch(self):
        with refused("'w'", "thousands"):
            self.check(["987", "1.234"], ["0", "1"], lambda: ["0,5"])

    @pytest.mark.parametrize(
        ("weights", "scores"),
        [
            (["1.234", "2.5"], ["0,25", "0,5"]),
            (["1.234", "1.234,5"], ["0,25", "0,5"]),
            (["1.234", "987"], ["0.25", "0.5"]),
        ],
    )
    def test_what_is_beyond_doubt_passes(self, weights, scores):
        assert self.check(weights, scores) is None


DAYS = ["2024-01-31", "2024-02-01", "2024-01-31", "1969-12-31"]
MOMENTS = ["2024-01-31 10:00:00", "2024-01-31", "2024-01-31 10:00:00.250000", "2024-01-31"]
TIMES = {
    "list": lambda x: list(map(dt.datetime.fromisoformat, x)),
    "numpy list": lambda x: list(np.array(x, "M8[ns]")),
    "masked": lambda x: np.ma.array(np.array(x, "M8[ns]")),
    "pandas": lambda x: pd.Series(np.array(x, "M8[ns]")),
    "categorical": lambda x: pd.Categorical(np.array(x, "M8[us]"), ordered=True),
    **{unit: partial(np.array, dtype=f"M8[{unit}]") for unit in ("ms", "us", "ns")},
    "polars": lambda x: pl.Series(np.array(x, "M8[ns]")),
    "arrow": lambda x: pa.array(np.array(x, "M8[ms]")),
}
DATES = {
    "dates": lambda x: list(map(dt.date.fromisoformat, x)),
    **{unit: partial(np.array, dtype=f"M8[{unit}]") for unit in "Dhms"},
    "polars dates": lambda x: pl.Series(x).str.to_date(),
    "arrow dates": lambda x: pa.array(np.array(x, "M8[D]")),
    "periods": partial(pd.PeriodIndex, freq="D"),
}


def restored(path):
    values = pl.read_parquet(path).to_series()
    return restorers(path, "rows", {0: values.dtype}).get(0, pl.Series)(values)


class TestTimes:
    @pytest.mark.parametrize(
        ("make", "texts"),
        [(x, DAYS) for x in (DATES | TIMES).values()] + [(x, MOMENTS) for x in TIMES.values()],
    )
    def test_every_container_gives_iso_text(self, make, texts):
        result = evaluate(make(texts), texts, by=make(texts))
        assert result.labels == list(result.segments) == sorted(set(texts))
        assert result["accuracy"].value == 1

    @pytest.mark.parametrize("make", [np.array, pd.Series, pl.Series, pa.array])
    def test_nanoseconds_stay_apart_and_nat_is_missing(self, make):
        texts = ["1969-12-31 23:59:59.999999999", "2024-01-31 00:00:00.000000001", "2024-01-31"]
        result = evaluate(
            make(np.array([*texts, "NaT"], "M8[ns]")), [*texts, "x"], drop_invalid=True
        )
        assert (result.dropped, result["accuracy"].value) == (1, 1)

    @pytest.mark.parametrize("make", [np.array, pd.Series, pl.Series, pa.array])
    def test_durations(self, make):
        spans = [dt.timedelta(days=2), dt.timedelta(seconds=-90)]
        assert evaluate(make(np.array(spans, "m8[ns]")), spans).labels == sorted(map(str, spans))

    @pytest.mark.parametrize("zone", [None, "UTC", "Europe/Paris"])
    @pytest.mark.parametrize("texts", [DAYS, MOMENTS])
    def test_every_file_agrees_with_the_frame(self, tmp_path, texts, zone):
        times = pd.Series(np.array(texts, "M8[us]")).dt.tz_localize(zone)
        frame = pd.DataFrame({"y": BINARY, "p": [0, 1, 1, 1], "t": times})
        frame.to_csv(tmp_path / "pandas.csv")
        frame.to_parquet(tmp_path / "pandas.parquet")
        pl.from_pandas(frame).write_csv(tmp_path / "polars.csv")
        if zone is None:
            pl.from_pandas(frame).write_excel(tmp_path / "book.xlsx")
        expected = list(evaluate("y", "p", by="t", data=frame).segments)
        for path in tmp_path.iterdir():
            assert list(evaluate("y", "p", by="t", data=path).segments) == expected, path.name

    @pytest.mark.parametrize("frequency", ["Y", "Y-JUN", "Q", "Q-MAR", "M", "W", "W-WED", "D"])
    @pytest.mark.parametrize("start", ["1969-12-30", "2024-01-31"])
    def test_periods_are_named_as_pandas_prints_them(self, tmp_path, frequency, start):
        periods = pd.Series(pd.period_range(start, periods=5, freq=frequency))
        periods.to_frame("t").to_parquet(path := tmp_path / "rows.parquet")
        stored = restored(path)
        for values in (periods, list(periods), pa.array(periods), stored):
            assert evaluate(values, list(map(str, periods)))["accuracy"].value == 1


def ordered(values, order):
    return pa.array(pd.Categorical(values, order, ordered=True))


class TestOrder:
    def test_chunks_that_disagree_are_refused(self):
        chunks = [ordered(["lo", "hi"], order) for order in (["lo", "hi"], ["hi", "lo"])]
        with refused("y_true", "'lo' and 'hi'", "'hi' and 'lo'", "one order"):
            evaluate(pa.chunked_array(chunks), ["lo"] * 4)

    def test_a_chunk_may_lack_some_categories(self):
        chunks = [ordered(["lo", "hi"], order) for order in (["lo", "hi"], ["lo", "mid", "hi"])]
        assert evaluate(pa.chunked_array(chunks), ["lo"] * 4).labels == ["lo", "mid", "hi"]

    def test_parquet_holds_the_order_and_the_unused_categories(self, tmp_path):
        table = pa.table({"y": ordered(["hi", None, "lo"], ["lo", "mid", "hi"])})
        pq.write_table(table, path := tmp_path / "rows.parquet", row_group_size=1)
        values = restored(path)
        assert values.dtype.categories.to_list() == ["lo", "mid", "hi"]
        assert values.to_list() == ["hi", None, "lo"]

    def test_parquet_saved_without_its_categories_is_given_no_order(self, tmp_path):
        table = pa.table({"y": ordered(["hi", "lo"], ["lo", "hi"])})
        pq.write_table(table, path := tmp_path / "rows.parquet", use_dictionary=False)
        assert restored(path).dtype == pl.Categorical

    def test_ordered_segments_of_digits_from_a_file(self, tmp_path):
        size = pl.Series(["1", "2", "1", "2"], dtype=pl.Enum(["2", "1"]))
        frame = pl.DataFrame({"y": BINARY, "p": [0, 1, 1, 1], "size": size})
        path = written(frame, tmp_path / "rows.parquet")
        assert list(evaluate("y", "p", by="size", data=path).segments) == [2, 1]


@pytest.mark.parametrize("dtype", ["Float32", "float32[pyarrow]", "category"])
def test_a_float32_label_in_pandas_is_the_number_that_was_meant(dtype):
    truth = pd.Series([0.1, 0.5], dtype="float32").astype(dtype)
    assert evaluate(truth, [0.1, 0.5]).labels == [0.1, 0.5]


def test_fractions_closer_than_two_floats_stay_apart():
    close = [Fraction(1, 3), Fraction(1, 3) + Fraction(1, 10**30)]
    assert evaluate(close, close[::-1])["accuracy"].value == 0


def test_one_moment_in_two_time_zones_is_refused():
    times = pd.to_datetime(["2024-01-01", "2024-07-01"], utc=True)
    with refused("y_true and y_pred", "2024-07-01 01:00:00+01:00", "one time zone"):
        evaluate(times, times.tz_convert("Europe/London"))
