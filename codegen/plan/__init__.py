"""Model and spec to a plan, in three passes: declarations, signatures, steps.

A plan is frozen nodes. It holds names and expression trees, and no Python text.
"""
