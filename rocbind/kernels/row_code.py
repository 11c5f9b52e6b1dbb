"""Turns stages and outputs into the C++ that `rows.cpp` runs."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..runtime.launch.series import Part
from .elements import TYPES
from .stages import Reduction, Stages, in_passes, in_terms


class RowCode:
    def __init__(
        self,
        sources: Mapping[str, Part],
        numbers: Mapping[str, Any],
        lanes: Sequence[int],
        held: Collection[str],
        stages: Stages,
    ) -> None:
        """`lanes` has a count for each source and then each output: 0 for one value in a row."""
        self._lanes, self._stages, self._first_output = lanes, stages, len(sources)
        self._fields, self._loads, self._constants = list[str](), list[str](), list[str]()
        terms = {"length": "Real(walk.length)", "position": "(long long)(start + lane - skipped)"}
        terms |= {name: f"stage{at}" for at, name in enumerate(stages)}
        for at, (name, each) in enumerate(numbers.items()):
            terms[name] = f"({'long long' if isinstance(each, int) else 'Real'})walk.numbers[{at}]"
        for at, (name, each) in enumerate(sources.items()):
            kind, count = "long long" if "int" in each.dtype else "Real", lanes[at]
            if count:
                pack = f"Pack<{TYPES[each.dtype]}, {count}>"
                self._fields.append(f"{pack} pack{at};")
                self._loads.append(f"load({pack}{{}}, array{at} + at[{at}], start)")
                item = "held" if name in held else "item"
                terms[name] = f"({kind}){item}.pack{at}.lanes[lane % {count}]"
            else:
                self._constants.append(f"const {kind} value{at} = array{at}[at[{at}]];")
                terms[name] = f"value{at}"
            step = f"(walk.reduced.strides[{at}][0] / WIDTH)"
            element = f"array{at}[at[{at}] + (place + skipped) * {step}]"
            terms[f"{name}_at"] = f"[&](long long place) {{ return Real({element}); }}"
        self._terms = terms

    def macros(self, targets: Sequence[tuple[Part, str]], is_by_chunk: bool) -> dict[str, str]:
        body = [
            self._pass(each)
            if isinstance(each, dict)
            else f"const Real {self._terms[each]} = {self._value(str(self._stages[each]))};"
            for each in in_passes(self._stages)
        ]
        of_elements = []
        for at, (part, formula) in enumerate(targets, self._first_output):
            value = in_terms(formula, self._terms)  # which may be too long an integer for a Real
            if self._lanes[at]:
                of_elements.append(
                    f"store(array{at} + at[{at}], start, [&](int lane) {{ return {value}; }});"
                )
                continue
            when, shift = ("", " + chunk * walk.rows.size") if is_by_chunk else (" && !chunk", "")
            store = f"array{at}[at[{at}]{shift}] = static_cast<{TYPES[part.dtype]}>({value});"
            body.append(f"if (is_leader{when}) {{ Index start = 0, lane = 0; {store} }}")
        body += [f"EACH({' '.join(of_elements)})"] * bool(of_elements)
        return {
            **{"ITEM_FIELDS": " ".join(self._fields), "ITEM_VALUES": ", ".join(self._loads)},
            **{"ROW_VALUES": " ".join(self._constants), "BODY": " ".join(body)},
        }

    def _value(self, formula: str) -> str:
        return f"Real({in_terms(formula, self._terms)})"

    def _pass(self, stages: Mapping[str, Reduction]) -> str:
        named = [(self._terms[name], e.kind, self._value(e.formula)) for name, e in stages.items()]
        starts = " ".join(f"Real {name} = {kind}::of_nothing();" for name, kind, _ in named)
        terms = " ".join(f"{name} = {kind}::of({name}, {term});" for name, kind, term in named)
        ends = " ".join(f"{name} = gathered({kind}(), {name});" for name, kind, _ in named)
        return f"{starts} EACH(OWN_LANES({terms})) {ends}"
