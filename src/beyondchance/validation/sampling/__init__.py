"""Columns that divide the rows: groups, segments and strata."""
