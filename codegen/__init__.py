"""The generator: headers to a model, model and spec to a plan, plan to text."""
