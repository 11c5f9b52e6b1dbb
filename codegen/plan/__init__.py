"""Model and spec to a plan: every decision is made here, and templates only lay it out."""
