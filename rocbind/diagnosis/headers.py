"""Compares the headers that are installed here with the stored models."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from ..codegen import headers
from ..codegen.diff.impact import findings
from ..codegen.diff.report import Report
from ..codegen.generate import shipped_specs
from ..codegen.model import releases
from ..codegen.problems import InputError, Problems
from ..codegen.spec.load import Spec, load
from ..runtime.native.library import Library
from .libraries import file_of


def describe(library: Library) -> Iterator[tuple[str, str]]:
    """The header beside the library, and the one that `--headers installed` means."""
    spec = load(shipped_specs()[library.package.rpartition(".")[2]], Problems())
    roots = Path(loaded).parents[1:3] if (loaded := file_of(library)) else ()
    beside = [str(root / "include") for root in roots if (root / "include").is_dir()]
    found = [headers.locate(spec, sources) for sources in (beside, [headers.INSTALLED])]
    for file in dict.fromkeys(each.header.resolve() for each in found if each):
        yield "header", str(file)
        try:
            yield from _compare(spec, file)
        except InputError as failure:
            yield "compared", f"it cannot be read: {str(failure).splitlines()[0]}"


def _compare(spec: Spec, file: Path) -> Iterator[tuple[str, str]]:
    known = releases.stored(spec.models)
    read = headers.read(spec, headers.require(spec, [str(file)], [headers.INSTALLED]))
    earlier = [each for each in known if not read.version or each.version <= read.version]
    nearest = releases.matching(read, known) or (earlier or known[:1])[-1]
    changes = findings(spec, nearest, read, known)
    if not (changes := [each for each in changes if each.change.rule != "version-changed"]):
        yield "compared", f"equal to the model of {nearest.name}"
        return
    totals = Report(spec.library.title, nearest.name, read.name, changes).totals
    yield "compared", f"differs from the model of {nearest.name}: {totals}"
    command = ["regenerate-bindings", "adopt", "--lib", spec.library.name, "--new", str(file)]
    command += ["--headers", headers.INSTALLED]
    if read.name == headers.UNSTORED:
        command += ["--as", _rocm_release(file)]
    yield "adopt", shlex.join(command)


def _rocm_release(header: Path) -> str:
    """As an install of ROCm states it, or else a word for the user to replace."""
    for file in (folder / ".info/version" for folder in header.parents):
        if file.is_file() and (stated := re.search(rb"\d+(\.\d+)+", file.read_bytes())):
            return stated[0].decode()
    return "RELEASE"
