"""What each column of the input is for."""

from typing import Literal, NamedTuple

Keyword = Literal["y_true", "y_pred", "y_score", "sample_weight", "groups", "by", "strata"]


class Role(NamedTuple):
    """What a column is for: the keyword that passed it and, in a comparison, its model."""

    keyword: Keyword
    model: str = ""


TRUTH, WEIGHT, GROUP, SEGMENT = Role("y_true"), Role("sample_weight"), Role("groups"), Role("by")


STRATUM = Role("strata")
