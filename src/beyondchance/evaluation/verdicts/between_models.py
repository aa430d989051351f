"""Say in plain words which model is better, or that the data can't tell."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from beyondchance._utils.messages import in_sentence, join, listing, p_value, quote
from beyondchance.evaluation.results.evaluation import Evaluation
from beyondchance.evaluation.verdicts.against_chance import Verdict, deciding_metrics
from beyondchance.intervals.estimate import Difference
from beyondchance.intervals.significance import CORRECTED

Differences: TypeAlias = Callable[[str, str], Mapping[str, Difference]]

_NO_COMPARISON = "These rows can't compare the models."


def is_clear(difference: Difference) -> bool:
    """Do the adjusted test and the interval, if there is one, both rule out no difference?"""
    return difference.p_holm < 1 - difference.level and not difference.low <= 0 <= difference.high


def has_two_classes(result: Evaluation) -> bool:
    """Without two in the truth, kappa is 0 for every model that makes a mistake, however few."""
    return sum(own["support"] > 0 for own in result.per_class.values()) > 1


def shared_deciding_metrics(models: Mapping[str, Evaluation]) -> list[str]:
    """The metrics that settle a comparison, among those that every model has."""
    return deciding_metrics(set.intersection(*(set(own.metrics) for own in models.values())))


@dataclass(frozen=True)
class _Standing:
    """The model that leads on one metric, and its lead over each other one, the closest first."""

    title: str
    leader: str
    values: Mapping[str, float]
    leads: Mapping[str, Difference]

    @property
    def beaten(self) -> list[str]:
        return [name for name, lead in self.leads.items() if lead.value > 0 and is_clear(lead)]

    @property
    def level_with(self) -> list[str]:
        return [name for name in self.leads if name not in self.beaten]

    def __str__(self) -> str:
        runner_up, lead = next(iter(self.leads.items()))
        values = (f"{self.values[x]:z.3f} for {quote(x)}" for x in (self.leader, runner_up))
        told = f"{self.title} is {join(values)}{', the runner-up' * (len(self.leads) > 1)}"
        told += f": a {'mean fold ' * (lead.method == CORRECTED)}difference of {lead}"
        if math.isnan(lead.p):
            return f"{told}."
        name = "adjusted p" if len(self.leads) > 1 else "p"
        return f"{told}, {name} {p_value(lead.p_holm, '= ')}."


def judge_models(models: Mapping[str, Evaluation], differences: Differences) -> Verdict:
    """The verdict on two or more models."""
    if not has_two_classes(next(iter(models.values()))):
        why = "The truth has fewer than two classes, so no model can do better than chance."
        return Verdict("unsure", _NO_COMPARISON, [why])
    standings = []
    for name in shared_deciding_metrics(models):
        values = {m: x for m, own in models.items() if not math.isnan(x := own[name].value)}
        if len(values) > 1:
            leader, *others = sorted(values, key=lambda model: -values[model])
            title = models[leader]._basis.metrics[name].title
            leads = {other: differences(leader, other)[name] for other in others}
            standings.append(_Standing(title, leader, values, leads))
    if not standings:
        return Verdict("unsure", _NO_COMPARISON, _why_undefined(models))
    reasons = list(map(str, standings))
    if decided := [standing for standing in standings if standing.beaten]:
        return _conclusion(decided, standings, reasons)
    if all(math.isnan(lead.p) for own in standings for lead in own.leads.values()):
        return Verdict("unsure", "With no test, there is no verdict.", reasons)
    headline = f"The data can't tell {listing(models)} apart."
    if len(models) > 2:
        headline = f"The data can't tell which of the {len(models)} models is best."
    return Verdict("unsure", headline, [*reasons, "That does not show that they are equally good."])


def _conclusion(decided: list[_Standing], every: list[_Standing], reasons: list[str]) -> Verdict:
    # Leading by a hair on one metric does not make up for being beaten on the other.
    losers = {name for standing in decided for name in standing.beaten}
    unbeaten = [standing for standing in decided if standing.leader not in losers]
    if len(leaders := dict.fromkeys(standing.leader for standing in unbeaten)) > 1:
        headline = f"The data can't tell whether {listing(leaders, last='or')} is best."
        return Verdict("unsure", headline, reasons)
    if not unbeaten:
        leads = (f"{quote(own.leader)} leads on {in_sentence(own.title)}" for own in decided)
        return Verdict("unsure", f"It depends on the metric: {join(leads)}.", reasons)
    best = max(unbeaten, key=lambda standing: len(standing.beaten))
    agreeing = [own for own in decided if set(own.beaten) == set(best.beaten)]
    on = f" on {in_sentence(best.title)}" if len(agreeing) < len(every) else ""
    beaten = "all the others" if len(best.beaten) > 1 and not best.level_with else None
    headline = f"{quote(best.leader)} is better than {beaten or listing(best.beaten, 4)}{on}."
    if best.level_with:
        reasons.append(f"The data can't tell it from {listing(best.level_with, 4, 'or')}{on}.")
    if undecided := [in_sentence(own.title) for own in every if not own.beaten]:
        reasons.append(f"On {join(undecided)}, the data can't tell.")
    return Verdict("good", headline, reasons)


def _why_undefined(models: Mapping[str, Evaluation]) -> list[str]:
    notes = {
        f"{own._basis.metrics[name].title}. {own[name].note}": None
        for name in shared_deciding_metrics(models)
        for own in models.values()
        if math.isnan(own[name].value)
    }
    return list(notes)
