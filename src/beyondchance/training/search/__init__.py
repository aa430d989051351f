"""The search for a model's best settings: what to try, the trials, and their file."""
