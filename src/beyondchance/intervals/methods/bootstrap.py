"""The percentile bootstrap, for readers who ask for it by name."""

import math
from collections.abc import Mapping

from beyondchance.intervals.draws import tails
from beyondchance.intervals.estimate import Limits
from beyondchance.intervals.protocol import Method, Statistic, Values
from beyondchance.intervals.samples.rows import RowSample
from beyondchance.intervals.samples.table import TableSample
from beyondchance.intervals.significance import by_draws


class Bootstrap(Method):
    """It can replace any declared method."""

    name = "percentile bootstrap"
    description = (
        "quantiles over resamples of the rows. This is too narrow with few rows or a rare class"
    )

    def limits(self, values: Values, sample: TableSample | RowSample) -> Mapping[Statistic, Limits]:
        return {
            statistic: Limits(
                *tails(draws, sample.options.tail),
                self.name,
                by_draws(draws[None], math.inf, "paired bootstrap"),
            )
            for statistic, draws in zip(values, sample.resampled(list(values)), strict=True)
        }


BOOTSTRAP = Bootstrap()
