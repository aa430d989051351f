"""Find the columns that a user named, and the row that names them."""

import re
from collections.abc import Iterable, Sequence

from beyondchance._utils import InputError, join, listing, quote, suggestion
from beyondchance.data.spelling import folded, tidy


def is_row_names(header: str) -> bool:
    """Is this the column, with no real name, in which R and pandas save their row names?"""
    return bool(re.fullmatch(r"\s*|Unnamed: \d+|__index_level_\d+__", header))


def find_header(name: str, headers: Sequence[str], source: str) -> int:
    """The position of `name`: spelled exactly if there is such a column, else in another case."""
    for form in (tidy, folded):
        found = [i for i, header in enumerate(headers) if form(header) == form(name)]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{source} has column {quote(name)} more than once, at positions "
                f"{join(str(i + 1) for i in found)}. Rename all but the one you mean."
            )
    named = [tidy(header) for header in headers if tidy(header)]
    raise InputError(
        f"{source} has no column {quote(name)}.{suggestion(name, named)} "
        f"Its columns are {listing(named, 40)}."
    )


def positions_to_read(headers: Sequence[str], wanted: Sequence[str], everything: bool) -> list[int]:
    """The positions of all columns that a wanted name could mean."""
    forms = set(map(folded, wanted))
    return [i for i, header in enumerate(headers) if everything or folded(header) in forms]


def header_merit(cells: Sequence[str], wanted: Iterable[str]) -> tuple[int, int]:
    """How well a row serves as the header: the wanted names in it, then its width.

    Sniffing a dialect can drop rows without a word. The names that the user gave are evidence
    that can be checked, so the first row to hold them all wins outright.
    """
    names = set(map(folded, wanted))
    found = len(names & set(map(folded, cells)))
    if found == len(names) > 1:
        return found, 0
    # The first cell may be an empty corner, as in a confusion table.
    return found, sum(bool(cell.strip()) for cell in cells[1:])
