"""Two profiles become a relation, with the steps that led to it."""
