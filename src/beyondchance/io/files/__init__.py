"""The one reader behind every command: text, JSON Lines, Parquet, Excel and standard input."""
