"""The explorer's addresses."""
