"""The one reader behind every command: CSV, TSV, Parquet, Excel and standard input."""
