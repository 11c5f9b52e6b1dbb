"""The statements of a wrapped function: every check, then the call, then its effects."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..problems import Problems
from .arguments import device, host, objects
from .signatures import Signature
from .site import block


@dataclass(eq=False)
class _Step:
    lines: list[str]
    needs: list[str]  # the names that its expressions read


class Body:
    def __init__(self, signature: Signature) -> None:
        self._signature, self._site = signature, signature.site
        self._spec, self._at = signature.wrapped.spec, signature.wrapped.at
        self._arguments = list(signature.arguments.values())
        self._problems = Problems()
        self._steps: dict[str, _Step] = {}  # by the name that each gives a value

    def lines(self) -> list[str]:
        guard = self._guard()
        self._declare(outputs=False)
        before = self._ordered(self._checks())
        self._declare(outputs=True)
        after: list[str] = []
        with self._problems.collecting():
            before += self._scratch()
            handles = (each for each in self._arguments if isinstance(each, objects.LaunchHandle))
            before += [line for each in handles for line in each.notes()]
            before += [f"environ.setdefault{each!r}" for each in self._spec.environment.items()]
            after = [*self._call(), *self._effects(), *self._return()]
        self._problems.raise_any()
        start = ["self = cls.__new__(cls)"] if self._signature.role == "constructor" else []
        context = self._site.owner.spec.context if self._site.owner else None
        if self._signature.creates and context and context.needs_device:
            start.append("self._require_device()")
        return start + (block(guard, before + after) if guard else before + after)

    def _guard(self) -> str:
        """The `with` under which nothing that the call uses can be closed or changed."""
        arguments, site = self._arguments, self._site
        handle = next((each for each in arguments if isinstance(each, objects.LaunchHandle)), None)
        site.has_call = handle is not None or any(each.uses_device for each in arguments)
        if site.has_call and site.catalog.library.platform is None:
            raise self._at.error("a library with device memory needs a `platform`")
        if handle is not None:
            streams = "".join(f", {e.name}" for e in arguments if isinstance(e, host.Stream))
            return (
                f"with Launch({handle.info.name}, {handle.name}, {handle.name!r}{streams}) as call:"
            )
        if any(each.spec.scratch or each.spec.zeros for each in arguments):
            raise self._at.error("scratch belongs to a handle, and this function takes none")
        if site.has_call:
            return "with Call(library) as call:"
        return "with library.lock:" if any(each.uses_objects for each in arguments) else ""

    def _declare(self, *, outputs: bool) -> None:
        for each in self._arguments:
            is_output = self._signature.arguments[each.provider].is_output
            if is_output == outputs and (value := each.value) is not None:
                self._site.scope[each.c_name] = value

    def _step(self, make: Callable[[], list[str]]) -> _Step:
        self._site.reads.clear()
        with self._problems.collecting():
            return _Step(make(), list(self._site.reads))
        return _Step([], [])

    def _checks(self) -> list[_Step]:
        """The steps in the order wanted. Each is later moved behind those that it needs."""
        site, spec, at = self._site, self._spec, self._at
        for name, text in spec.let.items():
            self._steps[name] = self._step(partial(site.let, name, text, at / "let" / name))
        self._problems.raise_any()
        inputs, outputs, own, related = (list[_Step]() for _ in range(4))
        for each in self._arguments:
            self._steps[each.c_name] = step = self._step(each.prepare)
            if each.provider != each.c_name:
                step.needs.append(each.provider)
            if not each.spec.probe:
                (outputs if each.is_output or step.needs else inputs).append(step)
            if isinstance(each, objects.This):
                self._steps["self"] = step
                inputs.insert(0, step)
            with self._problems.collecting():
                for check in map(self._step, each.checks()):
                    (own if set(check.needs) <= {each.c_name} else related).append(check)
        sized = [each for each in own if each.lines and " = " in each.lines[0]]
        required = [
            self._step(partial(site.refusal, message, text, at / "require" / message))
            for message, text in spec.require.items()
        ]
        early = [each for each in own if each not in sized]
        named = [self._steps[name] for name in spec.let]  # some are read only after the call
        return [*inputs, *early, *required, *related, *sized, *outputs, *named]

    def _ordered(self, wanted: list[_Step]) -> list[str]:
        lines: list[str] = []
        started: dict[_Step, bool] = {}

        def place(step: _Step) -> None:
            if started.get(step) is False:
                self._problems.add(
                    self._at.place, "its parameters depend on each other in a circle"
                )
            if step not in started:
                started[step] = False
                for name in step.needs:
                    if self._steps.get(name, step) is not step:
                        place(self._steps[name])
                lines.extend(step.lines)
                started[step] = True

        for probed in (self._steps[each.c_name] for each in self._arguments if each.spec.probe):
            started[probed] = True  # placed with the call
        for step in wanted:
            place(step)
        return lines

    def _scratch(self) -> list[str]:
        buffers = [each for each in self._arguments if isinstance(each, device.Flat | device.Zeros)]
        own = [each for each in buffers if each.spec.scratch or each.spec.zeros]
        return [line for each in own for line in each.allocate()]

    def _call(self) -> list[str]:
        signature, raw = self._signature, self._site.raw
        passed = ", ".join(each.passed for each in self._arguments)
        if signature.creates and not signature.created:
            call = f"returned = {raw}.call({passed})"
        elif not signature.checks_status:
            call = f"{'returned = ' * bool(signature.returned)}{raw}.call({passed})"
        elif any(isinstance(each, objects.LaunchHandle) for each in self._arguments):
            call = f"call.run({raw}, {passed})"
        else:
            call = f"{raw}.check({passed})"
        probed = [self._steps[each.c_name] for each in self._arguments if each.spec.probe]
        if not probed:
            return [call]
        rooms = [line for step in probed for line in step.lines]
        return block("for _ in range(2):  # the first call tells the length", [*rooms, call])

    def _effects(self) -> list[str]:
        signature, site, spec, at = self._signature, self._site, self._spec, self._at
        lines = []
        if signature.created:
            lines.append(signature.created.adoption(ready=bool(signature.visible)))
        elif signature.creates and site.owner:
            ready = ", ready=True" * bool(signature.visible and site.owner.has_setter)
            lines.append(f"self._adopt(marshal.address(returned), {site.raw}{ready})")
        if spec.effect in ("set", "change"):
            lines.append("self._changed()")
        lines += [line for each in self._arguments for line in each.finish()]
        if (spec.remember or spec.assign) and "self" not in site.scope:
            raise at.error("`remember` and `assign` need an object, and this function takes none")
        lines += site.notes("self", site.owner, spec.remember, at / "remember")
        lines += site.assignments(spec.assign, at / "assign")
        for status, text in spec.fails.items():
            name, code = signature.wrapped.function.name, site.constant(status, at / "fails")
            condition = site.code(text, at / "fails" / status)
            lines += block(f"if {condition}:", [f"raise library.status_error({name!r}, {code})"])
        for message, text in spec.ensure.items():
            broken = site.compile(text, at / "ensure" / message).negated
            failure = f"{signature.wrapped.function.name}: {message}"
            lines += block(f"if {broken}:", [f"raise Error({failure!r})"])
        return lines

    def _return(self) -> list[str]:
        signature = self._signature
        codes = ", ".join(each.code for each in signature.results)
        if len(signature.results) > 1:
            return [f"return {signature.result_class}({codes})"]
        if signature.role == "constructor":
            return ["return self"]
        return [f"return {codes}"] if codes else []
