"""One summary of each result, rendered as text, HTML, JSON or CSV."""
