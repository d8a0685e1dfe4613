"""Joins, keys and the paths between tables."""
