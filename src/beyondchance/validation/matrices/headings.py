"""What a table's headings say: which rows and columns are one class, and where the truth is."""

import re
from collections.abc import Iterator, Sequence
from itertools import product, takewhile
from typing import Literal, NamedTuple, TypeAlias

from beyondchance._utils.arrays import Label
from beyondchance.data.spelling import Spelling, folded

Side: TypeAlias = Literal["truth", "prediction"]
Axis: TypeAlias = Literal["rows", "columns"]

_SIDES: dict[Side, str] = {
    "truth": r"a[ck]tuals?|true|(ground)?truth|ref(erence)?|obs(erved)?|real|réel|gt|gold|ytrue",
    "prediction": r"y?preds?|pr[eé]di(?!ab|ctor|cat)\w+|classified|map(ped)?|estimated?|y?hat",
}
_INITIALS: dict[str, Side] = {"a": "truth", "t": "truth", "p": "prediction"}
_BETWEEN_AXES = re.compile(r"[\\/|]|\b(?:vs|versus|by|x)\b|(?<=label)_(?=prediction$)", re.I)
_POINTER = re.compile(r"(↓|⬇|▼|\brows?\b|\bdown\b)|→|➡|►|>|\bcol(?:umn)?s?\b|\bacross\b", re.I)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
# A piece of a label, with the marks that set it off from its neighbour, but not a minus sign.
_LEADING = re.compile(rf"(?:{_WORD.pattern}|\d+|.)-?(?:[ _:=.]|-(?!\d))*", re.S)
_TRAILING = re.compile(rf"[ _:=.(\[-]*(?:{_WORD.pattern}|\d+|.)", re.S)
_AS_NUMBER = Spelling(from_file=True, as_numbers=True)


def words(text: object) -> list[str]:
    """In lower case, from snake_case and CamelCase too."""
    return [word.lower() for word in _WORD.findall(str(text))]


def _sides_in(text: object) -> list[Side]:
    found = (side for word in words(text) for side in _SIDES if re.fullmatch(_SIDES[side], word))
    return list(dict.fromkeys(found))


def side_named(text: object) -> Side | None:
    """Whether a heading such as y_pred names the truth or the prediction."""
    return sides[0] if len(sides := _sides_in(text)) == 1 else None


def is_outcome(label: object) -> bool:
    """Is it the name of one of the four cells, such as FP or true_negative?"""
    return bool(
        re.fullmatch(r"[tf][pn]|(true|false)(pos|neg)(itive|ative)?s?", "".join(words(label)))
    )


def is_number(label: object) -> bool:
    return not isinstance(_AS_NUMBER.read(str(label)), str | bool)


def truth_axes(of_rows: str, of_columns: str) -> set[Axis]:
    """Where the titles of the two axes put the truth. If in both, they contradict each other."""
    rows, columns = side_named(of_rows), side_named(of_columns)
    initials = [_INITIALS.get("".join(words(title))) for title in (of_rows, of_columns)]
    if all(initials):
        rows, columns = initials
    axes: set[Axis] = set()
    if rows:
        axes.add("rows" if rows == "truth" else "columns")
    if columns:
        axes.add("columns" if columns == "truth" else "rows")
    return axes


def truth_axes_by_corner(corner: str) -> set[Axis]:
    """A corner cell names the rows and then the columns, unless it points."""
    sides, downward = _sides_in(corner), [bool(x[1]) for x in _POINTER.finditer(corner)]
    if sides and downward:
        if len(sides) != len(downward):
            return {"rows", "columns"}
        pairs = zip(sides, downward, strict=True)
        return {"rows" if (side == "truth") == down else "columns" for side, down in pairs}
    titles = [*sides] if len(sides) == 2 else [*_BETWEEN_AXES.split(corner), ""]
    return truth_axes(titles[0], titles[1])


class Naming(NamedTuple):
    """One axis's labels, without the text that they all start or end with."""

    labels: list[Label]
    affix: str = ""


def namings(labels: Sequence[Label]) -> Iterator[Naming]:
    """The labels as they are, then less ever more of what the first two have in common."""
    yield Naming(list(labels))
    texts = list(map(str, labels))
    for pattern, step, remove in (
        (_LEADING, 1, str.removeprefix),
        (_TRAILING, -1, str.removesuffix),
    ):
        parts = [pattern.findall(text)[::step][:-1] for text in texts[:2]]
        shared = takewhile(lambda alike: len(set(alike)) == 1, zip(*parts, strict=False))
        affix = ""
        for part, *_ in shared:
            affix = "".join((affix, part)[::step])
            if words(affix):
                yield Naming([remove(text, affix) for text in texts], affix)


def without_side(labels: Sequence[Label]) -> Naming:
    """Labels such as 'Predicted cat' as 'cat', where no other axis shows what to remove."""
    return next((x for x in namings(labels) if side_named(x.affix)), Naming(list(labels)))


def _key(label: Label) -> str:
    """Headers are often capitalised apart from the rows, and R puts dots for their spaces."""
    return re.sub(r"(?<=[^\W\d])[ ._]+(?=\w)", " ", folded(_AS_NUMBER.read(label)))


def _spelled_as(down: Sequence[Label], across: Sequence[Label]) -> list[Label]:
    by_key, exact = {_key(label): label for label in down}, set(down)
    if len(by_key) < len(exact):
        return list(across)
    spelled = [x if x in exact else by_key.get(_key(x), x) for x in across]
    return spelled if len(set(spelled)) == len(set(across)) else list(across)


def matched(down: Sequence[Label], across: Sequence[Label]) -> tuple[Naming, Naming]:
    """The names under which the most rows and columns are the same classes."""
    most, best = -1, (Naming(list(down)), Naming(list(across)))
    for rows, columns in product(namings(down), namings(across)):
        spelled = _spelled_as(rows.labels, columns.labels)
        if (count := len({*rows.labels} & {*spelled} - {""})) > most:
            most, best = count, (rows, Naming(spelled, columns.affix))
        if most == min(len(down), len(across)):
            break
    return best


def count_shared(down: Sequence[Label], across: Sequence[Label]) -> int:
    """How many labels the two have in common, however they are headed."""
    rows, columns = matched(down, across)
    return len({*rows.labels} & {*columns.labels} - {""})
