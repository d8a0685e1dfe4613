"""Profiles become answers: the tables that can fill a target, and the columns that match."""
