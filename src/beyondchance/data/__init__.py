"""Value types that every layer shares: classes, coded rows, strata and options."""
