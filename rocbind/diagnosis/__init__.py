"""What `python -m rocbind` finds out about a machine."""
