"""The report on one model."""

from collections.abc import Iterator, Sequence

from beyondchance.evaluation.results.evaluation import Basis, Evaluation
from beyondchance.evaluation.verdicts.requirements import shown_limit
from beyondchance.report.document import Cell, Document, ReportTable, Section, Text
from beyondchance.report.sections import land_cover
from beyondchance.report.sections.cells import interval_title, number
from beyondchance.report.sections.classes import class_sections
from beyondchance.report.sections.facts import facts, findings_around, titled
from beyondchance.report.sections.methods import methods_section
from beyondchance.report.sections.metrics import metric_sections
from beyondchance.report.sections.scores import gains_sections, score_sections
from beyondchance.report.sections.segments import segment_sections


def lay_out(
    result: Evaluation, basis: Basis, added: Sequence[Section] = (), *methods: str
) -> Document:
    """The verdict first, then the figures, then where the model fails and why.

    A result that extends an evaluation brings `added` sections, and paragraphs on `methods`.
    """
    sections = [
        *_requirements(result, basis.problem.intervals.level),
        *findings_around(
            result.findings,
            *metric_sections(result, basis),
            *added,
            *land_cover.area_sections(result, basis.problem),
            *land_cover.multinomial_sections(result, basis),
            *land_cover.disagreement_sections(result),
            *class_sections(result, basis.problem),
            *segment_sections(result, basis.metrics),
            *score_sections(result, basis),
            *gains_sections(result, basis),
        ),
        methods_section(basis.problem, result.metrics, basis.metrics, *methods),
    ]
    title = titled("Evaluation", basis.problem.source)
    return Document(
        title, facts(result, basis), basis.verdict.in_light_of(result.findings), sections
    )


def _requirements(result: Evaluation, level: float) -> Iterator[Section]:
    rows: list[list[Cell]] = []
    for requirement in result.requirements:
        outcome = Text("met" if requirement.met else "NOT MET", strong=not requirement.met)
        value = number(result[requirement.metric].value)
        rows.append([str(requirement), outcome, value, shown_limit(requirement)])
    note = f"Each is tested on the cautious end of the {interval_title(level)}, not on the value."
    header = ["Requirement", "Outcome", "Value", "Cautious end"]
    if rows:
        yield Section("Requirements", [ReportTable(header, rows, [note], text_columns=2)])
