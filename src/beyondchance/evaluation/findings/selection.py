"""Checks and findings on the options that choose rows and derive columns."""

from collections.abc import Iterator

from beyondchance._utils import Finding, InputError, join, listing, option, plural, quote
from beyondchance.data.roles import STRATUM, TRUTH, Role
from beyondchance.data.spelling import Spelling
from beyondchance.validation.column_summary import ColumnSummary


def check_selection(summary: ColumnSummary) -> None:
    """Refuse labels that the derived columns can't go with."""
    read, options = Spelling(True, summary.decimal_comma, as_numbers=True).read, summary.options
    predictions = [role for role in summary.levels if role.keyword == "y_pred"]
    for role in predictions if options.positive_if else ():
        if others := [level for level in summary.levels[role] if level not in (False, True)]:
            raise InputError(
                f"{option('positive_if')} makes the classes false and true, but "
                f"{summary.names[role]} has {listing(others, 3)}. Pass a predicted measurement as "
                f"{option('y_score')} with {option('threshold')}, or {option('recode')} the labels."
            )
    if summary.has_confidence:
        classes = {read(x): x for role in (TRUTH, *predictions) for x in summary.levels[role]}
        if len(classes) > 2:
            raise InputError(
                f"{option('pred_probability')} gives a score only with two classes, and there are "
                f"{listing(classes.values(), 4)}. Pass a probability for each class as "
                f"{option('y_score')}, or leave it out."
            )


def selection_findings(summary: ColumnSummary, model: str) -> Iterator[Finding]:
    yield from summary.source.findings if summary.source else ()
    if total := summary.excluded.total():
        causes = join(f"{n:,} by {option(keyword)}" for keyword, n in summary.excluded.items() if n)
        message = (
            f"Left out {total:,} of {plural(summary.n + summary.dropped + total, 'row')} on "
            f"request: {causes}. The figures are for the rest."
        )
        if summary.excluded["abstain"] and len(summary.models) > 1:
            message += " The models are compared on the rows that all of them answered."
        if STRATUM in summary.names:
            message += (
                f" Those stand for their whole strata; for a part of them, use {option('by')}."
            )
        yield Finding("rows_excluded", message)
    if absent := [f"{option(key)} {quote(x)}" for (key, x), n in summary.sought.items() if not n]:
        yield Finding(
            "value_not_found",
            f"No row has the value in {join(absent)}, so that changed nothing. If it should have, "
            "check its spelling and letter case.",
        )
    role = Role("y_score", model)
    if summary.options.logits and not summary.has_logits and role in summary.names:
        yield Finding(
            "logits_like_probabilities",
            f"Every value of {summary.names[role]} lies from 0 to 1, as logits seldom do. If they "
            f"are probabilities already, leave {option('logits')} out.",
        )
