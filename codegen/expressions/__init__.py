"""The small expressions of specs: a checked subset of Python, as trees with types."""
