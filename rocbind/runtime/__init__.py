"""What generated packages are built on: loading, argument checks, lifetime and launches."""
