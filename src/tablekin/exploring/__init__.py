"""Overviews, descriptions, lookups and reports: the public calls, each importing only what it needs."""
