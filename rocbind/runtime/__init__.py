"""What generated packages are built on. They import `packages`, and nothing else here."""
