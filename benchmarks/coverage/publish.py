"""Turn the measured coverage into the tables and the plot of docs/intervals.md."""

from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from benchmarks.coverage.engine import TARGET
from benchmarks.pages import DOCS, markdown_table, rewrite_block
from beyondchance.metrics.declaration import METRICS
from beyondchance.report.plots.palette import COLOURS

RESULTS = Path(__file__).parent / "results"
_TITLES = {
    metric.name: metric.title.replace("{:g}", metric.parameter.symbol if metric.parameter else "")
    for metric in METRICS
}
_TITLES |= {"area": "Area of a rare class", "expected": "Kappa expected of a threshold"}
_KINDS = {"auto": "Default", "classical": "Classical", "bootstrap": "Bootstrap"}
_WIDEST = 1.15


def _read(*parts: str) -> pl.DataFrame:
    frames = [pl.read_csv(RESULTS / f"{part}.csv", infer_schema_length=None) for part in parts]
    return pl.concat(frames, how="diagonal_relaxed").drop_nulls("metric").fill_nan(None)


def _by_metric(frame: pl.DataFrame) -> list[tuple[str, pl.DataFrame]]:
    return [(_TITLES[name], own) for (name,), own in frame.group_by("metric", maintain_order=True)]


def _lowest_and_median(coverage: pl.Series) -> str:
    return f"{coverage.min():.1%} / {coverage.median():.1%}" if coverage.count() else ""


def _coverage_table(frame: pl.DataFrame) -> str:
    rows = []
    for title, own in _by_metric(frame):
        widths = own.filter(pl.col("bootstrap") >= TARGET)["width"].drop_nulls()
        rows.append(
            [
                title,
                f"{(own['auto'] >= TARGET).sum()} of {len(own)}",
                *(_lowest_and_median(own[kind]) for kind in _KINDS),
                f"{widths.median():.2f} / {widths.max():.2f}" if len(widths) else "",
                f"{(widths <= _WIDEST).sum()} of {len(widths)}" if len(widths) else "",
            ]
        )
    header = ["Metric", f"At least {TARGET:.0%}", *_KINDS.values(), "Width", f"At most {_WIDEST}"]
    return markdown_table(header, rows)


def _rowwise_table(frame: pl.DataFrame) -> str:
    frame = frame.filter(pl.col("metric").is_in(["kappa", "roc_auc"]))
    rows = [
        [kind, *(_lowest_and_median(own[column]) for column in ("rowwise", "auto"))]
        for (kind,), own in frame.group_by("dependence", maintain_order=True)
    ]
    return markdown_table(["Dependence", "Without `groups`", "With `groups`"], rows)


def _rejections_table(frame: pl.DataFrame) -> str:
    settings = frame.select("rows", "rarest").unique(maintain_order=True).rows()
    header = [f"{rows:,} rows, {share:.0%} positive" for rows, share in settings]
    rows = [[title, *(f"{x:.1%}" for x in own["rejected"])] for title, own in _by_metric(frame)]
    return markdown_table(["Test of", *header], rows)


def _plot(frame: pl.DataFrame) -> None:
    figure = Figure((9, 4.6), layout="constrained")
    metrics, jitter = _by_metric(frame), np.random.default_rng(0)
    axes = figure.subplots(1, len(_KINDS), sharex=True, sharey=True)
    for ax, (kind, name), colour in zip(axes, _KINDS.items(), COLOURS, strict=False):
        for row, (_, own) in enumerate(metrics):
            heights = row + jitter.uniform(-0.28, 0.28, len(own))
            ax.plot(own[kind].to_numpy(), heights, ".", color=colour, alpha=0.45, markersize=4)
        ax.axvline(TARGET, color="#333333", linewidth=1, linestyle="--")
        ax.set(title=name, xlabel="Coverage of a 95% interval", xlim=(-0.02, 1.02))
        ax.xaxis.set_major_formatter("{x:.0%}")
        ax.spines[["top", "right"]].set_visible(False)
    axes[0].set_yticks(range(len(metrics)), [title for title, _ in metrics])
    axes[0].invert_yaxis()
    figure.savefig(DOCS / "images" / "coverage.png", dpi=130, metadata={"Software": None})


def rewrite_docs() -> None:
    """Replace the generated parts of the page."""
    plain, is_judged = _read("labels", "scores"), pl.col("complete") >= 0.5
    tables = {
        "coverage": _coverage_table(plain.filter(is_judged)),
        "incomplete": _coverage_table(plain.filter(~is_judged)),
        "groups": _coverage_table(_read("groups")),
        "rowwise": _rowwise_table(_read("groups")),
        "weights": _coverage_table(_read("weights")),
        "pairs": _coverage_table(_read("pairs", "equal")),
        "others": _coverage_table(_read("others")),
        "parameters": _coverage_table(_read("parameters")),
        "rejections": _rejections_table(_read("equal")),
    }
    for name, table in tables.items():
        rewrite_block("intervals.md", name, table)
    _plot(plain.filter(is_judged))
