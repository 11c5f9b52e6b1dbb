"""Releases that have no model. The libraries are fakes that export names and tell a version."""

import json
import subprocess

import pytest

from rocbind import hipblaslt, miopen
from rocbind.runtime.native.library import Function
from tests.codegen.support import import_package
from tests.support import run_python

from . import shifting
from .support import assert_refused

VERSION_CALLS = {
    "miopen": "int miopenGetVersion(long* a, long* b, long* c) {{*a={}; *b={}; *c={}; return 0;}}",
    "hipblaslt": "int hipblasLtGetVersion(void* h, int* v) {{*v={}*100000+{}*100+{}; return 0;}}\n"
    "int hipblasLtCreate(void** handle) {{ *handle = handle; return 0; }}",
}
PROBE = """
import json, sys, warnings, rocbind
from rocbind.runtime.values import check
warnings.simplefilter("error")
package = __import__("rocbind." + sys.argv[1], fromlist=["raw"])
package.Handle._library_.platform.device_count = 1
def outcome(name):
    try:
        if "." not in name:
            return bool(getattr(package.raw, name).call)
        enum, member = name.split(".")
        member = getattr(package, enum)[member]
        return check.enum(member, type(member), "member")._to_c()
    except rocbind.UnsupportedError:
        return None
print(json.dumps({name: outcome(name) for name in sys.argv[2:]}))
"""


def gates(folder, package, version, names, lacking=()):
    """What each name gives on such a library: its number, True for a function, or None."""
    name = package.__name__.rpartition(".")[2]
    source = VERSION_CALLS[name].format(*version.split("."))
    functions = [key for key, each in vars(package.raw).items() if isinstance(each, Function)]
    symbols = [each for each in functions if f" {each}(" not in source]
    source += "".join(f"int {e}() {{ return 0; }}\n" for e in symbols if not e.startswith(lacking))
    command = ["gcc", "-shared", "-fPIC", "-w", "-xc", "-o", folder / "fake.so", "-"]
    subprocess.run(command, input=source, text=True, check=True)
    child = run_python(
        PROBE, name, *names, **{f"ROCBIND_{name.upper()}_LIBRARY": f"{folder}/fake.so"}
    )
    assert child.returncode == 0, child.stderr
    return list(json.loads(child.stdout).values())


GRAPH, NORM = "miopenBackendExecute", "miopenLayerNormBackward"


@pytest.mark.parametrize(
    ("version", "lacking", "expected"),
    [
        ("3.5.0", (NORM,), [True, True, None, True, None]),
        ("3.5.1", (NORM,), [True, True, None, True, 6]),
        ("3.5.1", (), [True, True, True, True, 6]),
        ("3.5.2", ("miopenBackend",), [None, None, True, True, 6]),
        ("3.6.0", ("miopenBackend",), [None, None, True, True, 6]),
    ],
)
def test_miopen(tmp_path, version, lacking, expected):
    names = GRAPH, "miopenConvolutionBackwardBias", NORM, "miopenExecuteFusionPlan_v2"
    names += ("ConvolutionFindMode.TRUST_VERIFY",)
    assert gates(tmp_path, miopen, version, names, lacking) == expected


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("1.0.0", [None, None, None]),
        ("1.1.0", [131072, None, None]),
        ("1.2.0", [131072, 262144, 262148]),
        ("1.2.1", [131072, 262144, 262148]),
        ("1.2.2", [131072, 262144, 262148]),
        ("1.4.1", [131072, None, None]),
        ("1.5.0", [131072, 1024, None]),
    ],
)
def test_hipblaslt(tmp_path, version, expected):
    names = [f"Epilogue.{each}_EXT" for each in ("CLAMP", "SIGMOID", "SIGMOID_BIAS")]
    for_linalg = "hipblasLtMatmul", "hipblasLtMatmulAlgoGetHeuristic", "Epilogue.GELU_BIAS"
    assert gates(tmp_path, hipblaslt, version, [*names, *for_linalg]) == [*expected, True, True, 36]


def with_note(demo, note):
    library = shifting.LIBRARY.replace("names_release", f"noted: {note}, names_release")
    demo.write_spec(shifting.FIRST_SPEC + shifting.LATER_SPEC, library)


def test_a_note_is_never_stored_and_gives_way_to_a_model(tmp_path, monkeypatch):
    demo = shifting.build(tmp_path)
    with_note(demo, "{4.0: {reports: [4.0], numbers: {DEMO_GREEN: 7}, source: the notes}}")
    monkeypatch.setenv("ROCBIND_DEMO_LIBRARY", str(tmp_path / "3.0/libdemo.so"))
    monkeypatch.setenv("DEMO_REPORTS", "4.0")
    package = demo.bind()
    package.paint(package.Color.GREEN)
    assert (package.seen(), package.color_of(7), package.raw.DEMO_GREEN) == (7, 1, 3)
    assert sorted(each.stem for each in demo.models.iterdir()) == ["1.0", "2.0", "3.0"]
    demo.store("4.0.1", shifting.header("4.0"))
    package = import_package(demo.package)
    package.paint(package.Color.GREEN)
    assert package.seen() == 3
    for note, cause in [
        ("lacks: [demoFrish], source: x", "did you mean 'demoFresh'"),
        ("like: 2.1, source: x", "unknown model '2.1'"),
        ("lacks: [demoFresh]", "the key 'source' is missing"),
    ]:
        with_note(demo, f"{{5.0: {{reports: [5.0], {note}}}}}")
        assert_refused(demo.generate(), cause)
