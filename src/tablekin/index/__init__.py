"""A table becomes column profiles, which are stored and kept fresh."""
