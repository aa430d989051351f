"""The report on folds that no model has been trained on."""

from beyondchance._utils.arrays import Ints
from beyondchance._utils.messages import plural
from beyondchance.evaluation.verdicts.against_chance import Verdict
from beyondchance.report.document import Document
from beyondchance.report.sections.facts import findings_around
from beyondchance.report.sections.folds import counts_section
from beyondchance.training.model_selection.fold_inspection import FoldInspection


def lay_out(result: FoldInspection, verdict: Verdict, truth: Ints, splitting: str) -> Document:
    """The counts, and what is wrong with them."""
    facts = [plural(len(truth), "row"), plural(len(result.labels), "class"), splitting]
    sections = findings_around(result.findings, counts_section(result, truth))
    return Document("Folds", facts, verdict, sections)
