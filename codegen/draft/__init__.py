"""Drafts a spec from a header."""
