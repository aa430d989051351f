"""Columns that a model learns from: each holds numbers or categories, and may have blanks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from beyondchance._utils import Finding, InputError, option, plural, quote
from beyondchance._utils.arrays import Floats
from beyondchance.data.spelling import Spelling
from beyondchance.io.columns.column import Column, value_at
from beyondchance.io.columns.factorize import factorize
from beyondchance.io.columns.frames import library
from beyondchance.io.columns.numbers import floats_and_text

MAX_CATEGORIES = 200  # rarer ones are lumped together
_NEARLY_ALL = 0.9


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
            at = {category: i for i, category in enumerate(self.categories)}
            texts, codes = _as_text(column)
            return np.array([at.get(text, -1.0) for text in texts], dtype=float)[codes], []
        values, is_text = floats_and_text(column)
        # Tree models hold their input as 32-bit floats.
        bad = np.flatnonzero(is_text | (np.abs(values) > np.finfo(np.float32).max)).tolist()
        reasons = ("it is too large for a model", "it is not a number")
        return values, [Flaw(column, i, value_at(column, i), reasons[int(is_text[i])]) for i in bad]


def _as_text(column: Column) -> tuple[list[str], np.ndarray]:
    """Spelled as a file would have it, so that a model reads frames and files alike."""
    coded, spelling = factorize(column), Spelling(True, column.origin.decimal_comma)
    return ["" if x is None else str(spelling.read(x)) for x in coded.levels], coded.codes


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
    for words, codes in map(_as_text, parts):
        for word, count in zip(words, np.bincount(codes).tolist(), strict=True):
            counts[word] += count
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
