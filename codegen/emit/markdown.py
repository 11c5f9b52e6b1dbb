"""Keeps text from a header or a spec as text in a Markdown report."""

import re


def escape(text: object) -> str:
    one_line = " ".join(str(text).split())
    # An underscore inside a word is no markup, and C names are full of them.
    return re.sub(
        r"[\\`*\[\]<>|&~!#$@]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//)", r"\\\g<0>", one_line
    )
