"""Specs: what a header cannot say about a library."""
