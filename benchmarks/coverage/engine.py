"""Sample a setting until simulation noise no longer decides whether it meets the target."""

import math
import zlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any, ClassVar

import numpy as np

import beyondchance as bc

TARGET = 0.92
_STEP = 100
_SURE = 2.5  # standard errors between the measured coverage and the target
_MOST_TRIES = 1_000  # for one sample in which every class occurs


@dataclass(frozen=True)
class Setting(ABC):
    """A population with known true values, and a way to sample it."""

    rivals: ClassVar[tuple[str, ...]] = ("classical", "bootstrap")

    @abstractmethod
    def truth(self) -> dict[str, float]:
        """Each metric's value in the population."""

    @abstractmethod
    def sample(self, random: np.random.Generator) -> Any:
        """One data set, or None if it lacks a class."""

    @abstractmethod
    def estimate(self, sample: Any, kind: str, seed: int) -> Mapping[str, bc.Estimate]:
        """What the package says of a data set."""

    def samples(self, random: np.random.Generator) -> Iterator[Any]:
        """Data sets in which every class occurs."""
        while True:
            if (sample := self.sample(random)) is not None:
                yield sample


@dataclass(frozen=True)
class Effort:
    """How many samples to take."""

    fewest: int = 400
    most: int = 6_000
    rivals: int = 200  # for the classical and bootstrap intervals


def measure(setting: Setting, effort: Effort) -> list[dict[str, Any]]:
    """One record per metric. The seed comes from the setting, so any part can be run alone."""
    random = np.random.default_rng(zlib.crc32(repr(setting).encode()))
    complete = float(np.mean([setting.sample(random) is not None for _ in range(_MOST_TRIES)]))
    if complete < 0.005:
        return [{**_fields(setting), "complete": complete}]
    truth = setting.truth()
    limits: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
    rejections = defaultdict(list)
    stream, done = setting.samples(random), 0
    while done < effort.fewest or (
        complete >= 0.5
        and done < effort.most
        and not all(_is_settled(limits[name, "auto"], true) for name, true in truth.items())
    ):
        for sample in islice(stream, _STEP):
            for kind in ("auto", *setting.rivals * (done < effort.rivals)):
                estimates = setting.estimate(sample, kind, done)
                for name in truth:
                    if not math.isnan((own := estimates[name]).value):
                        limits[name, kind].append((own.low, own.high))
                        if kind == "auto" and isinstance(own, bc.Difference):
                            rejections[name].append(own.p < 0.05)
            done += 1
    return [
        {**_fields(setting), "complete": complete, "metric": name}
        | _summary(limits, name, true, setting.rivals)
        | ({"rejected": float(np.mean(rejections[name]))} if rejections else {})
        for name, true in truth.items()
    ]


def _fields(setting: Setting) -> dict[str, Any]:
    values = {field.name: getattr(setting, field.name) for field in fields(setting)}
    return {name: repr(x) if isinstance(x, Setting) else x for name, x in values.items()}


def coverage(limits: list[tuple[float, float]], true: float) -> float:
    """The share of intervals that hold `true`. A missing interval counts as a miss."""
    low, high = np.array(limits).reshape(-1, 2).T
    return float(np.mean((low <= true + 1e-12) & (true - 1e-12 <= high))) if limits else math.nan


def _is_settled(limits: list[tuple[float, float]], true: float) -> bool:
    error = math.sqrt(TARGET * (1 - TARGET) / max(len(limits), 1))
    return abs(coverage(limits, true) - TARGET) > _SURE * error


def _summary(
    limits: Mapping[tuple[str, str], list[tuple[float, float]]],
    name: str,
    true: float,
    rivals: tuple[str, ...],
) -> dict[str, Any]:
    own, resampled = limits[name, "auto"], limits[name, "bootstrap"]
    widths = [np.nansum(np.diff(x[: len(resampled)] or [0])) for x in (own, resampled)]
    return {
        "true": float(true),
        "samples": len(own),
        "auto": coverage(own, true),
        "too_high": float(np.mean([low > true for low, _ in own])),
        **{kind: coverage(limits[name, kind], true) for kind in rivals},
        "width": float(widths[0] / widths[1]) if widths[1] else math.nan,
    }
