"""C objects: their lifetime, their locks and their changes."""
