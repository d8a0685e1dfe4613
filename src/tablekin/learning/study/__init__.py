"""The correlation paper's study, on any measured pairs."""
