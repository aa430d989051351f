"""Arrays, frames and files become checked, label-coded batches of rows."""
