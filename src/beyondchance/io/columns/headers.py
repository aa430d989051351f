"""Find the column that a user named."""

import re
from collections.abc import Sequence

from beyondchance._utils.errors import InputError
from beyondchance._utils.messages import join, listing, quote, suggestion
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
