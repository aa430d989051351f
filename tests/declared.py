"""Every declared metric of quality, with any parameter at the example that it declares."""

from beyondchance.metrics import declaration

METRICS = [
    declaration.declared(f"{x.name}@{x.parameter.example}", x.tally) if x.parameter else x
    for x in declaration.METRICS
    if x.name != "answer_rate"  # it is of whether there are predictions, not of how good they are
]
