"""Columns become measured pairs, and those that stand out from chance become findings."""
