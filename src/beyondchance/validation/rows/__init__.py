"""The options that choose rows, or change what a column holds, before the input rules apply."""
