"""The report on one model."""

from collections.abc import Iterator, Sequence

from beyondchance.evaluation.results.evaluation import Evaluation
from beyondchance.evaluation.verdicts.requirements import Requirement
from beyondchance.report.document import Cell, Document, ReportTable, Section, Text
from beyondchance.report.layouts.threshold_choice import gains_sections
from beyondchance.report.sections.cells import interval_title, number
from beyondchance.report.sections.classes import class_sections
from beyondchance.report.sections.facts import facts, findings_around, titled
from beyondchance.report.sections.land_cover import (
    area_sections,
    disagreement_sections,
    multinomial_sections,
)
from beyondchance.report.sections.methods import methods_section
from beyondchance.report.sections.metrics import metric_section
from beyondchance.report.sections.scores import score_sections
from beyondchance.report.sections.segments import segment_sections


def lay_out(result: Evaluation, added: Sequence[Section] = (), *methods: str) -> Document:
    """The verdict first, then the figures, then where the model fails and why.

    A result that extends an evaluation brings `added` sections, and paragraphs on `methods`.
    """
    basis = result._basis
    sections = [
        *_requirements(result),
        *findings_around(
            result.findings,
            metric_section(result, headline=True),
            metric_section(result, headline=False),
            *added,
            *area_sections(result),
            *multinomial_sections(result),
            *disagreement_sections(result),
            *class_sections(result),
            *segment_sections(result),
            *score_sections(result),
            *gains_sections(result),
        ),
        methods_section(basis.problem, result.metrics, basis.metrics, *methods),
    ]
    return Document(titled("Evaluation", result), facts(result), basis.verdict, sections)


def _requirements(result: Evaluation) -> Iterator[Section]:
    def row(requirement: Requirement) -> list[Cell]:
        outcome = Text("met" if requirement.met else "NOT MET", strong=not requirement.met)
        return [
            str(requirement),
            outcome,
            number(result[requirement.metric].value),
            requirement._shown_limit(),
        ]

    if result.requirements:
        level = interval_title(result._basis.problem.settings.level)
        note = f"Each is tested on the cautious end of the {level}, not on the value."
        header = ["Requirement", "Outcome", "Value", "Cautious end"]
        table = ReportTable(header, list(map(row, result.requirements)), [note], text_columns=2)
        yield Section("Requirements", [table])
