"""What has changed between two releases, and what it touches."""
