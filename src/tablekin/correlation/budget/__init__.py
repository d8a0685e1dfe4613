"""Spend a budget of time or of pairs where it pays: names order the work, samples thin it, and the rest is exact."""
