"""Time the public calls beside their peers, check that they agree, and print the ratios.

Run `python -m benchmarks.speed` on an idle machine, with the `peers` dependency group.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pycm
import rapidstats
import scors
from sklearn import metrics

import beyondchance as bc
from benchmarks.pages import duration, publish


@dataclass(frozen=True)
class Timed:
    """The best of several runs, and what the call gave."""

    seconds: float
    answer: Any


def timed(call: Callable[[], Any], budget: float = 2.0) -> Timed:
    """Repeat a call for about `budget` seconds. A quick one's first run, which imports, is free."""
    times: list[float] = []
    while len(times) < 1 + (sum(times) < 3 * budget) or sum(times[1:]) < budget > times[0] / 3:
        start = time.perf_counter()
        answer = call()
        times.append(time.perf_counter() - start)
    return Timed(min(times), answer)


def row(work: str, ours: Timed, peer: str, theirs: Timed, target: float | None) -> list[str]:
    """One comparison."""
    ratio = theirs.seconds / ours.seconds
    verdict = "" if target is None else f"{target:.3g}x" + " (missed)" * (ratio < target)
    return [work, duration(ours.seconds), peer, duration(theirs.seconds), f"{ratio:.3g}x", verdict]


def agree(ours: float, theirs: float, within: float = 1e-9) -> None:
    """A fast wrong answer is no result."""
    if not abs(ours - theirs) <= within:
        raise SystemExit(f"The answers differ: {ours} against {theirs}.")


def same(work: str, ours: Timed, peer: str, theirs: Timed, target: float | None) -> list[str]:
    """A comparison of two calls that give the same number."""
    agree(ours.answer, theirs.answer)
    return row(work, ours, peer, theirs, target)


def labels(random: np.random.Generator) -> Iterator[list[str]]:
    """Ten classes, with seven predictions in ten copied from the truth."""
    truth = random.integers(10, size=10_000_000)
    guess = np.where(random.random(len(truth)) < 0.7, truth, random.integers(10, size=len(truth)))

    def both(a: Any, b: Any) -> tuple[Timed, str, Timed]:
        theirs = timed(lambda: metrics.cohen_kappa_score(a, b))
        return timed(lambda: bc.kappa(a, b)), "scikit-learn", theirs

    work, large = "`kappa`, 10M int64 labels", both(truth, guess)
    yield same(work, *large, 40)
    yield same(
        work, large[0], "PyCM", timed(lambda: pycm.ConfusionMatrix(truth, guess).Kappa), None
    )
    yield row(
        work, large[0], "summing both arrays", timed(lambda: truth.sum() + guess.sum()), 1 / 5
    )
    names = np.array([f"class {code}" for code in range(10)], object)
    for dtype in ("str", "object"):
        sides = (pd.Series(names[own[:2_000_000]], dtype=dtype) for own in (truth, guess))
        yield same(f"`kappa`, 2M text labels, pandas {dtype}", *both(*sides), 30)
    yield same("`kappa`, 1,000 labels", *both(truth[:1000], guess[:1000]), 20)
    ours = timed(lambda: bc.evaluate(truth, guess)["f1_macro"].value)
    report = timed(
        lambda: metrics.classification_report(truth, guess, output_dict=True)["macro avg"][
            "f1-score"
        ]
    )
    yield same("`evaluate` with intervals, 10M labels", ours, "`classification_report`", report, 40)


def scores(random: np.random.Generator) -> Iterator[list[str]]:
    """Distinct probabilities, with three rows in ten positive."""
    truth = random.random(10_000_000) < 0.3
    score = 1 / (1 + np.exp(1.5 - 1.5 * truth - random.standard_normal(len(truth))))
    work, ours = "`roc_auc`, 10M float64 scores", timed(lambda: bc.roc_auc(truth, score))
    usual = timed(lambda: metrics.roc_auc_score(truth, score))
    yield same(work, ours, "scikit-learn", usual, 10)
    yield same(work, ours, "rapidstats", timed(lambda: rapidstats.metrics.roc_auc(truth, score)), 2)
    yield same(work, ours, "scors", timed(lambda: scors.roc_auc(truth, score)), 2)
    whole = timed(lambda: bc.evaluate(truth, y_score=score)["roc_auc"].value, 4)
    yield same("`evaluate` with intervals, 10M scores", whole, "`roc_auc_score` alone", usual, 3)

    truth, score = truth[:100_000], score[:100_000]
    guess, bootstrap = score >= 0.5, rapidstats.Bootstrap(iterations=1000, seed=0)
    ours = timed(lambda: bc.evaluate(truth, guess)["mcc"].low)
    theirs = timed(lambda: bootstrap.confusion_matrix(truth, guess).mcc[0])
    agree(ours.answer, theirs.answer, 1e-3)
    yield row("All label intervals, 100k rows", ours, "rapidstats, 1,000 draws", theirs, 30)
    ours = timed(lambda: bc.evaluate(truth, y_score=score)["roc_auc"].low)
    theirs = timed(lambda: bootstrap.roc_auc(truth, score)[0])
    agree(ours.answer, theirs.answer, 1e-3)
    yield row("All score intervals, 100k rows", ours, "rapidstats, 1,000 draws of AUC", theirs, 20)


def shares(random: np.random.Generator) -> Iterator[list[str]]:
    """The usual way finds the overlap by chance from 1,000 permutations; ten are timed."""
    observed, noise = random.dirichlet(np.ones(8), (2, 1_000_000))
    predicted = (observed + noise) / 2

    def overlap(other: np.ndarray) -> float:
        return float(1 - np.abs(observed - other).sum(axis=1).mean() / 2)

    loop = timed(
        lambda: np.mean([overlap(observed[random.permutation(len(observed))]) for _ in range(10)])
    )
    ours = timed(lambda: bc.multinomial_kappa(observed, predicted))
    agree(ours.answer, (overlap(predicted) - loop.answer) / (1 - loop.answer), 1e-3)
    scaled = Timed(100 * loop.seconds, None)
    yield row("`multinomial_kappa`, 1M x 8 shares", ours, "NumPy, 1,000 permutations", scaled, 200)


def command(random: np.random.Generator) -> Iterator[list[str]]:
    """Whole processes, with their imports."""

    def run(*arguments: str) -> Timed:
        return timed(
            lambda: subprocess.run([sys.executable, *arguments], capture_output=True, check=True), 4
        )

    baseline = "importing `sklearn.metrics`", run("-c", "import sklearn.metrics")
    with tempfile.TemporaryDirectory() as folder:
        file, score = Path(folder, "rows.csv"), random.random(500)
        pd.DataFrame({"y": (random.random(500) < score) * 1, "p": score}).to_csv(file, index=False)
        whole = run("-m", "beyondchance", "evaluate", str(file), "--truth", "y", "--score", "p")
    yield row("The command, 500 rows", whole, *baseline, 1 / 0.7)
    yield row("`--help`", run("-m", "beyondchance", "--help"), *baseline, 1 / 0.3)


if __name__ == "__main__":
    rows = (
        own for part in (labels, scores, shares, command) for own in part(np.random.default_rng(0))
    )
    publish("speed", ["Work", "Ours", "Peer", "Theirs", "Speed-up", "Target"], rows)
