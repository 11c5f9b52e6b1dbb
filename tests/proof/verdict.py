"""The body of each library's `test_proofs_are_true`."""

from tests.sweep.interface import is_available, library_named

from . import claims
from .scope import group_of


def assert_proofs_are_true(package, request):
    """Compare the claims with what the tests beside this one have done."""
    witness, scope = map(request.config.pluginmanager.get_plugin, ("witness", "scope"))
    folder, gpu = group_of(request.node)
    wrapped, claimed = claims.wrapped(package), claims.read(package)
    seen = witness.shown[package, folder, gpu]
    shown = {name: level for name, level in seen.items() if name in wrapped}
    judged = _judged(package, wrapped, gpu) if scope.has_run_all(folder, gpu) else set()
    true = claims.corrected(claimed, shown, gpu=gpu, judged=judged)
    true = {name: each for name, each in true.items() if name in wrapped}
    if request.config.getoption("refresh_proofs") and true != claimed:
        claims.write(package, true)
        claimed = true
    faults = [
        f"{name}: claimed {claimed.get(name)!r}, but this run shows {true.get(name)!r}"
        for name in sorted({*claimed, *true})
        if claimed.get(name) != true.get(name)
    ]
    if judged and not gpu:
        faults += [
            f'{name}: give it a test, or write "{claims.NOT_RUN}: <the reason>" for it'
            for name in sorted(wrapped)
            if true.get(name, claims.NOT_RUN) == claims.NOT_RUN
        ]
    if faults:
        hint = f"specs/{package}/proof.json is not true; `tests/run --refresh-proofs` rewrites it."
        raise AssertionError("\n".join([hint, *faults]))


def _judged(package, wrapped, gpu):
    """Claims are for the newest release, or for what a GPU's machine has."""
    library = library_named(package)
    if gpu:
        return {name for name in wrapped if is_available(library.functions[name])}
    return wrapped if library.release == library.models[-1] else set()
