"""The public tasks, a file each: evaluate, compare, threshold and the accumulator."""
