"""A metric at every cut-off of a score, and how much of the best one is luck."""
