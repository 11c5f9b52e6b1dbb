"""The keys that describe a formula: checks and arithmetic that several functions share."""

from .nodes import Conditions, Expression, Line, Name, Node, PythonName


class FormulaSpec(Node):
    summary: Line = ""
    takes: dict[PythonName, Name]  # a class, `Layout` or `any`
    cached: bool = False
    let: dict[PythonName, Expression] = {}
    require: Conditions = {}
    value: Expression = "true"
