"""Find the extended statistics that would mend PostgreSQL's row estimates."""
