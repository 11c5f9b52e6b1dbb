"""Shared libraries and their C functions."""
