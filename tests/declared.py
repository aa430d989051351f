"""Every declared metric, with any parameter at the example that it declares."""

from beyondchance.metrics import declaration

METRICS = [
    declaration.declared(f"{x.name}@{x.parameter.example}", x.tally) if x.parameter else x
    for x in declaration.METRICS
]
