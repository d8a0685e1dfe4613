"""Correlation across joins: shortlist from the index's sketches, then verify on the real join."""
