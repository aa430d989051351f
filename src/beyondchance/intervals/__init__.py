"""How sure a value is: posterior draws, classical standard errors and sampling designs."""
