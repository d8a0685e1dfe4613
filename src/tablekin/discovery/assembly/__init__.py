"""Assemble one table from many: plan the steps, run them, and give them as SQL."""
