"""The result of comparing two maps."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from beyondchance._utils import public
from beyondchance._utils.arrays import Floats
from beyondchance.evaluation.results.evaluation import Evaluation
from beyondchance.evaluation.results.result import Document


class Pictures(NamedTuple):
    """Thinned maps, with NaN where cells were left out."""

    observed: Floats  # the code of the class, or of the largest share
    predicted: Floats
    overlap: Floats


@public
@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MapEvaluation(Evaluation):
    """An evaluation of a map. `n` counts the cells used, and `dropped` those left out.

    Attributes
    ----------
    nodata : dict of str to int
        For rasters, the cells with no data in the `observed` and in the `predicted` one.
    block_size, blocks : int or None
        For rasters, the side in cells of the squares that intervals treat as independent, and how
        many of them hold data.
    """

    nodata: dict[str, int] | None = None
    block_size: int | None = None
    blocks: int | None = None
    _pictures: Pictures | None = None

    def _lay_out(self) -> Document:
        from beyondchance.report.layouts.map_evaluation import lay_out

        return lay_out(self, self._basis, self._pictures)

    def to_dict(self) -> dict[str, Any]:
        blocks = {"block_size": self.block_size, "blocks": self.blocks}
        return super().to_dict() | {"nodata": self.nodata and dict(self.nodata)} | blocks
