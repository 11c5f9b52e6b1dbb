"""Entries for the functions that a spec does not name yet."""

from collections.abc import Sequence
from dataclasses import replace

from ..model import prototype
from ..model.history import History
from ..model.releases import Release
from ..plan.package import plan_package
from ..problems import Problems
from ..spec.load import Spec
from . import parameters
from .entries import Entry
from .writing import section


def stubs(spec: Spec, known: Sequence[Release], problems: Problems) -> tuple[str, int]:
    """All are in comments: only a person knows what a new function needs to be checked for."""
    plan = plan_package(spec, History(known), problems)
    catalog, named = plan.catalog, spec.named_functions()
    model, entries = catalog.model, []
    classes = {model.resolve(each.c_type) for each in catalog.classes.values()}
    for name in (e.name for e in plan.coverage if e.state == "raw only" and e.name not in named):
        entries.append(entry := Entry(name, questions=[prototype(model.function[name])]))
        for each in model.function[name].parameters:
            is_object = replace(model.resolve(each.type), const=False) in classes
            if not (is_object or parameters.is_plain_input(model, each)):
                entry.parameter_questions[each.name] = parameters.question(model, each.type)
    lines = section("functions", entries)[1:]
    return "".join(f"{each.text}\n" for each in lines), len(entries)
