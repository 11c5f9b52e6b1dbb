"""Strategies that damage a valid spec, in its data or in its text."""

import copy
import re

from hypothesis import strategies as st

from rocbind.codegen.spec.nodes import Node

ODD_VALUES = [
    *("", "none", "null", "true", "0", "-1", "1e999", "9" * 30, "0.5", "class", "self", "None"),
    *("__init__", "_", "int", "close", "raw", "{}", "{0}", "'", '"""', "\\", "é", "x.y", "x[0]"),
    *("len()", "f(...)", "(*self,)", "*", "self.self", "1 if 1 else self", "'a' + 1", "..", "a b"),
    *(None, [], {}, ["x"], {"x": "x"}, [[]], [{}]),
]


def _paths(part, path=()):
    keys = part if isinstance(part, dict) else range(len(part)) if isinstance(part, list) else ()
    for key in keys:
        yield (*path, key)
        yield from _paths(part[key], (*path, key))


def _at(data, path):
    for key in path:
        data = data[key]
    return data


def mutate(data, random):
    """A copy of a spec's data with one to three changes, mostly made of its own parts."""
    data = copy.deepcopy(data)
    keys = sorted({key for each in Node.__subclasses__() for key in each.model_fields})
    for _ in range(random.choice([1, 1, 2, 3])):
        if not (paths := list(_paths(data))):
            break
        path = random.choice(paths)
        holder, key = _at(data, path[:-1]), path[-1]
        names = [each[-1] for each in paths if isinstance(each[-1], str) and each[-1] not in keys]
        names.append("self")
        # What stands under the same key elsewhere passes the schema, and so tests the later stages.
        alike = [e for e in paths if e[-1] == key or e[-2:-1] == path[-2:-1]]
        other = random.choice(random.choice([alike, alike, paths]))
        borrowed = copy.deepcopy(_at(data, other))
        value = random.choice(
            [borrowed, random.choice(names), copy.copy(random.choice(ODD_VALUES))]
        )
        match random.choice(["delete", "replace", "replace", "graft", "add", "rename", "word"]):
            case "delete":
                del holder[key]
            case "graft" if isinstance(holder, dict):
                cousins = [each for each in paths if each[-3:-2] == path[-3:-2]]
                cousin = random.choice(cousins)
                holder[str(cousin[-1])] = copy.deepcopy(_at(data, cousin))
            case "add" if isinstance(holder, dict):
                holder[random.choice(keys)] = value
            case "rename" if isinstance(holder, dict):
                holder[random.choice([*names, *ODD_VALUES[:20]])] = holder.pop(key)
            case "word" if isinstance(holder[key], str):
                word = random.choice(re.findall(r"\w+", holder[key]) or [""])
                holder[key] = holder[key].replace(word, random.choice(names), 1)
            case _:
                holder[key] = value
    return data


@st.composite
def damaged(draw, content):
    """The bytes of a file with a few spans cut out, repeated or overwritten."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.integers(0, 40))
        marks = st.text(" \t\n\r:-#&*!|>'\"%@`[]{},?<\\\0\x85\ufeff", max_size=4).map(str.encode)
        middle = draw(marks | st.binary(max_size=3) | st.just(content[start:end] * 2))
        content = content[:start] + middle + content[end:]
    return content
