"""Neural taggers: shared parts, and one network that joins them."""
