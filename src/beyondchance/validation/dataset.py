"""Read the whole input once, and check it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from beyondchance._utils.arrays import Label
from beyondchance.data.options import InputOptions
from beyondchance.data.roles import Role
from beyondchance.data.rows import Rows
from beyondchance.io.columns.column import RawBatch
from beyondchance.io.sources.batch_source import BatchSource
from beyondchance.validation.batch import Batch
from beyondchance.validation.column_summary import ColumnSummary
from beyondchance.validation.labels.declared import declared_labels
from beyondchance.validation.parsing import MissingWords, parse_selection
from beyondchance.validation.row_coder import RowCoder
from beyondchance.validation.rows.selection import Selection


@dataclass
class Dataset:
    """Parsed batches, with labels as they were given: a later row may change their meaning."""

    options: InputOptions
    summary: ColumnSummary
    batches: list[Batch]

    @classmethod
    def of(
        cls, options: InputOptions, words: MissingWords | None, raw: RawBatch, **more: Any
    ) -> Self:
        """Of one batch. With no `words` given, it judges by its own rows which are missing."""
        return cls.of_selection(options, words, Selection.of(raw, options), **more)

    @classmethod
    def of_selection(
        cls, options: InputOptions, words: MissingWords | None, selection: Selection, **more: Any
    ) -> Self:
        batch = parse_selection(selection, {}, options)
        summary = first_look = ColumnSummary.of(selection, batch, options)
        if words is None and summary.files:
            words = summary.missing_words(declared_labels(options.labels))
        if words:
            batch = parse_selection(selection, words, options)
            summary = ColumnSummary.of(selection, batch, options)
            lost = {role: x.keys() - summary.levels[role] for role, x in first_look.levels.items()}
            summary = replace(summary, words=_pairs(words), lost_with_words=_pairs(lost))
        return cls(options, summary, [batch], **more)

    @classmethod
    def read(
        cls,
        source: BatchSource,
        options: InputOptions,
        words: MissingWords | None = None,
        **more: Any,
    ) -> Self:
        """Of every batch. Raise if some rows are unusable, unless they may be dropped."""
        declared = declared_labels(options.labels)
        whole = source.fold(partial(cls.of, options, words, **more))
        words, levels = whole.summary.missing_words(declared), whole.summary.levels
        # Whether NA is a label depends on its whole column, which a batch can misjudge.
        if whole.summary.words - _pairs(words) or any(
            x in levels[role] for role, x in _pairs(words)
        ):
            whole = source.fold(partial(cls.of, options, words, **more))
        whole.summary.check_faults(options.drop_invalid)
        whole.summary = replace(whole.summary, source=source)
        return whole

    def __add__(self, other: Self) -> Self:
        """It uses `self` up."""
        self.summary += other.summary
        self.batches += other.batches
        return self

    @property
    def joined(self) -> Batch:
        return Batch.joined(self.batches) if self.batches[1:] else self.batches[0]

    def coded(self) -> tuple[RowCoder, Rows]:
        """What was decided about the input, and the rows of its lone model."""
        coder = RowCoder.of(self.summary, self.options)
        return coder, coder.rows(self.joined)[""]


def _pairs(levels: MissingWords) -> frozenset[tuple[Role, Label]]:
    return frozenset((role, level) for role, found in levels.items() for level in found)
