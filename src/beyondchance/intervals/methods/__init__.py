"""Ways to make an interval. Each is an object, which a metric names in its declaration."""
