"""How the rows were sampled, which decides how much a tally could have come out otherwise."""
