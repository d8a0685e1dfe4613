"""A source becomes typed tables."""
