"""Columns that a model learns from: each holds numbers or categories, and may have blanks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from beyondchance._utils import Finding, InputError, option, plural, quote
from beyondchance._utils.arrays import Bools, Floats, Label
from beyondchance.data.spelling import MISSING_WORDS, Spelling
from beyondchance.io.columns.column import Column, value_at
from beyondchance.io.columns.factorize import Coded, factorize
from beyondchance.io.columns.frames import library
from beyondchance.io.columns.numbers import floats_and_text

MAX_CATEGORIES = 200  # rarer ones are lumped together
_NEARLY_ALL = 0.9
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Flaw:
    """A value that makes its row unusable."""

    column: Column
    row: int
    value: object
    reason: str

    @property
    def place(self) -> str:
        origin = self.column.origin
        return (origin if origin.file else replace(origin, unit="row")).place(self.row)

    def error(self, count: int, can_drop: bool = True) -> InputError:
        """The error for the first of `count` such rows."""
        remedy = f"pass {option('drop_invalid', True)} to leave" if can_drop else "leave"
        more = f" That is the first of {plural(count, 'unusable row')}." * (count > 1)
        return InputError(
            f"{self.column.name} has {quote(self.value)} {self.place}: {self.reason}.{more} "
            f"Correct it, or {remedy} such rows out."
        )


@dataclass(frozen=True)
class Feature:
    """How one column is read. The same rules serve training and prediction."""

    name: str
    categories: tuple[str, ...] | None = None  # None for numbers; "" is a blank

    def read(self, column: Column) -> tuple[Floats, list[Flaw]]:
        """Numbers, with NaN for blanks; or each category's position, with -1 for any other."""
        if self.categories is not None:
            coded = _coded(column)
            found = self.positions(coded.levels, column.origin.decimal_comma)
            return np.array(found, dtype=float)[coded.codes], []
        values, is_text = floats_and_text(column)
        if is_text.any():
            values, is_text = _with_spelled_numbers(column, values, is_text)
        # Tree models hold their input as 32-bit floats.
        bad = np.flatnonzero(is_text | (np.abs(values) > np.finfo(np.float32).max)).tolist()
        reasons = ("it is too large for a model", "it is not a number")
        return values, [Flaw(column, i, value_at(column, i), reasons[int(is_text[i])]) for i in bad]

    def positions(self, values: Sequence[Label | None], decimal_comma: bool = False) -> list[int]:
        """The category that is spelled as each value is, or else that means the same; or -1."""
        at = {category: i for i, category in enumerate(self.categories or ())}
        meanings = {category: _meaning(category) for category in at if category}
        by_meaning = {meanings[x]: at[x] for x in reversed(meanings)}  # the commonest wins
        # Beside V10, the texts 1.10 and 1.1 are different codes, and NA is one too.
        has_words = any(isinstance(meaning, str) for meaning in meanings.values())

        def position(value: Label | None) -> int:
            if (text := spelled(value, decimal_comma)) in at:
                return at[text]
            if not has_words and text.lower() in MISSING_WORDS:
                return at.get("", -1)
            meaning = _meaning(text, decimal_comma)
            is_code = has_words and isinstance(value, str) and not _is_flag_or_date(text)
            return -1 if is_code else by_meaning.get(meaning, -1)

        return list(map(position, values))


def spelled(value: Label | None, decimal_comma: bool = False) -> str:
    """As a file would have it, so that a model reads frames and files alike."""
    return "" if value is None else str(Spelling(True, decimal_comma).read(value))


def _meaning(text: str, decimal_comma: bool = False) -> Label | datetime:
    """Equal for all forms of one number or one moment. True is 1, and a date is its midnight."""
    if _DATE.match(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    return Spelling(True, decimal_comma, as_numbers=True).read(text)


def _is_flag_or_date(text: str) -> bool:
    return text in ("True", "False", "0", "1") or bool(_DATE.match(text))


def _coded(column: Column) -> Coded:
    if isinstance(column.values, np.ndarray) and column.values.dtype.kind == "M":
        column = replace(column, values=column.values.astype("datetime64[us]"))  # not integers
    return factorize(column)


def _with_spelled_numbers(column: Column, values: Floats, is_text: Bools) -> tuple[Floats, Bools]:
    """Read the texts that stand for a number, such as "true", and "1" outside a file."""
    rows, values = np.flatnonzero(is_text), values.copy()
    cells = list(column.values)
    texts = [cells[row] if isinstance(cells[row], str) else "" for row in rows]
    meanings = {text: _meaning(text) for text in set(texts)}
    numbers = {text: x for text, x in meanings.items() if isinstance(x, int | float)}
    values[rows] = [numbers.get(text, np.nan) for text in texts]
    return values, is_text & np.isnan(values)


def describe(name: str, parts: Sequence[Column]) -> tuple[Feature, list[Finding]]:
    """Decide what a column holds, from its part in each file."""
    findings = []
    if not any(map(_is_categorical, parts)):
        parsed = [floats_and_text(part) for part in parts]
        texts = sum(int(is_text.sum()) for _, is_text in parsed)
        if not texts:
            return Feature(name), []
        numbers = sum(int((~np.isnan(values)).sum()) for values, _ in parsed)
        if numbers >= _NEARLY_ALL * (numbers + texts):
            part, rows = next((p, x) for p, (_, x) in zip(parts, parsed, strict=True) if x.any())
            findings.append(_stray_text(part, int(rows.argmax())))
    counts: Counter[str] = Counter()
    first: dict[Label | datetime, str] = {}
    for part in parts:
        coded = _coded(part)
        for level, count in zip(coded.levels, np.bincount(coded.codes).tolist(), strict=True):
            word = spelled(level, part.origin.decimal_comma)
            counts[first.setdefault(_meaning(word), word) if _is_flag_or_date(word) else word] += (
                count
            )
    # A category that occurs once can teach nothing, and may be a name that should not be saved.
    common = sorted((x for x in counts if counts[x] > 1), key=lambda x: (-counts[x], x))
    feature = Feature(name, tuple(common[:MAX_CATEGORIES]))
    return feature, findings or list(_identifier(name, len(counts), counts.total()))


def _is_categorical(column: Column) -> bool:
    kind = str(getattr(column.values, "dtype", "")).lower()
    if isinstance(column.values, list):
        return any(isinstance(value, bool) for value in column.values)
    return library(column.values) == "pyarrow" or kind.startswith(("bool", "categor", "enum"))


def _stray_text(column: Column, row: int) -> Finding:
    return Finding(
        "feature_read_as_text",
        f"Nearly all of {column.name} is numbers, but it has {quote(value_at(column, row))} "
        f"{column.origin.place(row)}, so it was read as categories. If it is a measurement, "
        "correct or empty such cells.",
    )


def _identifier(name: str, distinct: int, rows: int) -> Iterator[Finding]:
    if distinct > max(rows / 2, 20):
        yield Finding(
            "feature_like_identifier",
            f"The feature {quote(name)} has {distinct:,} distinct texts in {plural(rows, 'row')}, "
            f"so a model can learn little from it. Leave it out with {option('ignore')} or, if it "
            f"holds structures, pass it as {option('smiles')}.",
        )
