"""The report on one model."""

from beyondchance.analysis.evaluation import Evaluation
from beyondchance.report.document import Document, Section
from beyondchance.report.layouts.classes import class_sections
from beyondchance.report.layouts.methods import methods_section
from beyondchance.report.layouts.metrics import metric_sections
from beyondchance.report.layouts.scores import score_sections
from beyondchance.wording import plural, quote


def lay_out(result: Evaluation) -> Document:
    """The verdict first, then the figures, then where the model fails and why."""
    workings = result._workings
    sections = [
        *metric_sections(result),
        # A page is long, so it has the findings near the top; a terminal ends on them.
        Section("Findings", findings=result.findings, shown="page"),
        *class_sections(result),
        *score_sections(result),
        Section("Findings", findings=result.findings, shown="text"),
        methods_section(workings.problem, result.metrics, workings.metrics),
    ]
    return Document(titled("Evaluation", result), facts(result), workings.verdict, sections)


def titled(what: str, result: Evaluation) -> str:
    """A title that names the files, if the rows came from any."""
    source = result._workings.problem.source
    return f"{what} of {source}" if source else what


def facts(result: Evaluation) -> list[str]:
    """What was evaluated."""
    problem, scores = result._workings.problem, result._workings.tallies.scores
    found = [plural(result.n, "weighted row" if problem.weighted else "row")]
    if problem.groups:
        found[0] += f" in {plural(problem.groups, 'group')}"
    if result.dropped:
        found[0] += f" ({result.dropped:,} left out)"
    found.append(plural(len(result.labels), "class"))
    if result.positive is not None:
        found.append(f"positive class {quote(result.positive)}")
    if result.threshold is not None:
        test = "<=" if scores and scores.flipped else ">="
        found.append(f"predicted if score {test} {result.threshold:g}")
    return found
