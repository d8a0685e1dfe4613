"""A name becomes tokens, phrases, senses and a vector."""
