"""Where batches of rows come from: arguments, frames, files or Dask."""
