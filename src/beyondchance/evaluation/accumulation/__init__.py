"""What is kept of the rows as batches arrive."""
