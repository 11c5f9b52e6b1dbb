"""Breaks long lines of Python at their brackets, as a person would."""

import re
from collections.abc import Iterator

WIDTH = 100
_INDENT = "    "
_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_STRINGS = re.compile(_STRING)
# Only what decides where a line may break.
_TOKEN = re.compile(rf"{_STRING}|[][(){{}},+|]|\b(?:for|if|else|or|and|lambda)\b")
_OPENING, _CLOSING = "([{", ")]}"
_JOINS = ("for", "if", "or", "and", "+", "|")
_CLAUSE = re.compile(r"(if not |if |return |[\w., ]+ = )(.*?)(:?)")


def wrap(line: str, indent: int = 0) -> str:
    """Lay out one statement. `indent` is the number of levels that it is to stand at."""
    text = line.lstrip(" ")
    margin = _INDENT * indent + line[: len(line) - len(text)]
    if len(margin + text) > WIDTH and (clause := _CLAUSE.fullmatch(text)):
        start, expression, end = clause.groups()
        if len(_split_at_joins(expression)) > 1:
            text = f"{start}({expression}){end}"
    return "\n".join(_lines(text, margin))


def double_quoted(code: str) -> str:
    """Give strings the quotes that the rest of the code has."""

    def requote(match: re.Match[str]) -> str:
        text = match[0]
        plain = text[0] == "'" and '"' not in text and "\\'" not in text
        return f'"{text[1:-1]}"' if plain else text

    return _STRINGS.sub(requote, code)


def bare_generators(code: str) -> str:
    """Drop the brackets around a generator that is the only argument of a call."""
    if " for " not in code:
        return code
    doubled = [each.end() for each in _TOKEN.finditer(code) if each[0] == "("]
    for start in reversed([at for at in doubled if code[at - 1 : at + 1] == "(("]):
        end = start + next(at for at, token in _outermost(code[start:]) if token in _CLOSING)
        inner = code[start + 1 : end]
        if code[end + 1] == ")" and any(token == "for" for _, token in _outermost(inner)):
            code = code[:start] + inner + code[end + 1 :]
    return code


def _lines(text: str, margin: str) -> list[str]:
    span = _bracket_to_open(text) if len(margin + text) > WIDTH else None
    if span is None:
        return [margin + text]
    start, end = span
    inner, body = margin + _INDENT, text[start + 1 : end]
    parts = [body]
    if len(inner + body) > WIDTH:
        tokens = list(_outermost(body))
        commas = [at for at, token in tokens if token == ","]
        if commas and not any(token in ("for", "lambda") for _, token in tokens):
            bounds = zip([-1, *commas], [*commas, len(body)], strict=True)
            parts = [f"{item}," for a, b in bounds if (item := body[a + 1 : b].strip())]
        else:
            parts = _split_at_joins(body)
    middle = [line for part in parts for line in _operand_lines(part, inner)]
    return [*_lines(text[: start + 1], margin), *middle, margin + text[end:]]


def _operand_lines(text: str, margin: str) -> list[str]:
    parts = _split_at_joins(text) if len(margin + text) > WIDTH else [text]
    if len(parts) == 1:
        return _lines(text, margin)
    return [line for part in parts for line in _operand_lines(part, margin)]


def _outermost(text: str) -> Iterator[tuple[int, str]]:
    depth = 0
    for match in _TOKEN.finditer(text):
        token = match[0]
        depth -= token in _CLOSING
        if depth == 0:
            yield match.start(), token
        depth += token in _OPENING


def _split_at_joins(text: str) -> list[str]:
    tokens = list(_outermost(text))
    for join in _JOINS:
        words = (join, "else") if join == "if" else (join,)
        if cuts := [at for at, token in tokens if token in words and at]:
            return [text[a:b].strip() for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    return [text]


def _bracket_to_open(text: str) -> tuple[int, int] | None:
    """The outermost pair of brackets that holds most; in a signature, the parameters."""
    tokens = list(_outermost(text))
    opening = [at for at, token in tokens if token in _OPENING]
    closing = [at for at, token in tokens if token in _CLOSING]
    spans = [(a, b) for a, b in zip(opening, closing, strict=False) if b > a + 1]
    if text.startswith("def "):
        return spans[0]
    return max(spans, key=lambda span: span[1] - span[0], default=None)
