"""What cross-validation and tuning return."""
