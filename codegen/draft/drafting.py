"""Drafts a spec, and makes sure that it generates."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from ..model.history import History
from ..model.releases import Release
from ..plan.package import Package, plan_package
from ..problems import InputError, Place, Problem, Problems
from ..spec.load import load
from .outlining import Outliner
from .reading import Api
from .writing import write


class Draft(NamedTuple):
    text: str
    wrapped: int
    undecided: int


def draft_spec(api: Api, name: str, soname: str) -> Draft:
    """An entry that the generator refuses, as for a name that two want, becomes a question."""
    outline = Outliner(api, name, soname).outline()
    while True:
        lines = write(outline)
        text = "".join(f"{each.text}\n" for each in lines)
        try:
            states = [each.state for each in _generate(text, api).coverage]
        except InputError as failure:
            entries = [lines[each.place.line - 1].entry for each in failure.problems]
            refused = [(a, b) for a, b in zip(entries, failure.problems, strict=True) if a]
            if not refused:
                place = Place(str(api.header), 1)
                raise InputError(Problem(place, e.message) for e in failure.problems) from None
            for entry, problem in refused:
                entry.ask(problem.message)
        else:
            return Draft(text, states.count("wrapped"), states.count("raw only"))


def _generate(text: str, api: Api) -> Package:
    with tempfile.TemporaryDirectory() as folder, Problems().reported() as problems:
        file = Path(folder, "draft.yaml")
        file.write_bytes(text.encode())
        history = History([Release("0", (), api.model)])
        plan = plan_package(load(file, problems), history, problems)
    return plan
