"""The input rules, which turn raw columns into coded rows."""
