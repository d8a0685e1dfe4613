"""Guess from a table's column names which pairs are correlated."""
