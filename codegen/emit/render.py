"""Lays a plan out as the text of a package, in memory."""

import re
import textwrap
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib import resources

from jinja2 import Environment, FunctionLoader, StrictUndefined

from ..plan.imports import HOMES, export_order, import_groups, used_names
from ..plan.package import PackagePlan
from ..problems import InputError, Problem
from . import MARK, markdown, wrapping
from .interface import interface_json
from .reference import plan_reference

REPORT = "coverage.md"
_IN_REGISTERS = "from rocbind.runtime.registers import in_registers as _in_registers"


def render(plan: PackagePlan) -> dict[str, str]:
    """The files of the package, by name."""
    if plan.raw.clashes:
        place = (plan.catalog.spec.at / "header" / "include").place
        raise InputError(Problem(place, message) for message in plan.raw.clashes)
    exports = {module.name: module.exports for module in plan.modules if module.exports}
    homes = HOMES | {name: f".{module}" for module, names in exports.items() for name in names}
    homes |= {name: f".{module.name}" for module in plan.modules for name in module.private_names}
    names = {name for each in exports.values() for name in each}
    lazy, public = import_groups(names, homes, 1), sorted({*names, "raw"}, key=export_order)
    files = {
        "__init__.py": _fill("package.py", plan=plan, exports=exports, imports=lazy, public=public),
        "_library.py": _fill("library.py", plan=plan),
        "py.typed": "",
        REPORT: _fill("coverage.md", plan=plan),
        "reference.md": _fill("reference.md", plan=plan, reference=plan_reference(plan)),
        "interface.json": interface_json(plan.catalog),
    }
    raw = _fill("raw.py", raw=plan.raw)
    ctypes_homes = {name: home for name, home in HOMES.items() if home == "ctypes"}
    used = used_names(raw, {*ctypes_homes, "_in_registers"})
    groups = import_groups(used, ctypes_homes)
    groups += [[_IN_REGISTERS]] * ("_in_registers" in used)
    groups += [["from ._library import library as _library"]] * bool(plan.raw.functions)
    summary = f"All of {plan.title}'s header under its C names. Nothing is checked but types."
    files["raw.py"] = _fill("module.py", summary=summary, imports=groups, body=raw)
    needs = {}
    for module in plan.modules:
        name, body = module.name, _fill("enums.py" if module.enums else "topic.py", module=module)
        used = used_names(body, homes)
        needs[name] = {homes[each][1:] for each in used}
        groups = import_groups(used, homes)
        if not module.enums:
            groups.insert(0, ["from __future__ import annotations"])
        files[f"{name}.py"] = _fill("module.py", summary=module.summary, imports=groups, body=body)
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as cycle:
        topics = " and ".join(sorted({name.lstrip("_") for name in cycle.args[1]}))
        raise plan.catalog.spec.at.error(
            f"the topics {topics} need each other; join them"
        ) from None
    return dict(sorted(files.items()))


def _fill(template: str, **values: object) -> str:
    text = _environment().get_template(f"{template}.j2").render(mark=MARK, **values)
    return text.strip("\n") + "\n"


@cache
def _environment() -> Environment:
    folder = resources.files("rocbind") / "templates"
    environment = Environment(
        loader=FunctionLoader(lambda name: (folder / name).read_text("utf-8")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"code": _code, "doc": _doc, "c": _c, "md": markdown.escape}
    return environment


def _code(statement: str, indent: int = 0) -> str:
    return wrapping.wrap(wrapping.bare_generators(wrapping.double_quoted(statement)), indent)


def _doc(text: str, indent: int = 0, hanging: int = 0) -> str:
    """Text for a docstring, whatever it holds. Its first line is left for the caller to indent."""
    text = re.sub(r'\\|"(?="|$)|^"', r"\\\g<0>", text)
    margin = "    " * (indent + hanging)
    width = wrapping.WIDTH - len(margin) - 6
    lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    return f"\n{margin}".join(lines)


def _c(prototype: str, indent: int) -> str:
    """A C prototype for a docstring, broken only between parameters."""
    glued = re.sub(r"(?<!,) ", "\0", prototype)
    return _doc(glued, indent, hanging=1).replace("\0", " ")
