"""Says in plain words what has usually gone wrong where YAML refuses a line."""

import re

_COLON_IN_VALUE = re.compile(r"""(\w+): +[^\s"'{\[|>&*#][^#{}]*?:(\s|$)""")


def explain(problem: str, lines: list[str], line: int) -> str:
    """`problem` is YAML's own message, and `line` counts from 1."""
    text = lines[line - 1] if line <= len(lines) else ""
    if "\t" in text:
        return f"{problem} (this line has a tab; YAML is indented with spaces)"
    if any(":\N{NO-BREAK SPACE}" in each for each in lines[max(line - 2, 0) : line]):
        return "a no-break space follows a colon here or on the line above; YAML needs a plain one"
    is_in_braces = "','" in problem or "flow" in problem
    last_value = text.rpartition("{")[2].rpartition(", ")[2] if is_in_braces else text
    if ("mapping values" in problem or is_in_braces) and (
        found := _COLON_IN_VALUE.search(last_value)
    ):
        return f"the value of {found[1]} has a colon in it: put the value in quotes"
    if is_in_braces:
        return f"{problem}: close the bracket, or quote a value that has any of , : [ ] {{ }} in it"
    if "mapping values" in problem or "expected key" in problem or "'-' indicator" in problem:
        depth = len(text) - len(text.lstrip(" "))
        return (
            f"this line is indented by {depth} spaces, which does not fit the lines above it; "
            "keys of one mapping must line up"
        )
    return problem
