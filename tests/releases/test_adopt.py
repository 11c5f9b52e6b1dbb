"""`adopt`: what it stores, what it lists, and that a failure changes nothing."""

from pathlib import Path

import pytest

from rocbind.codegen.model import releases

from . import shifting
from .support import VERSIONED, assert_refused, snapshot

HEADER = "enum Mode { FAST, EXACT };\nint run(enum Mode mode, int steps);\nint stop(void);\n"
SPEC = """
    enums:
      Mode: {type: Mode}
    functions:
      run: {parameters: {steps: {min: 1}}}
      stop:
"""


@pytest.fixture
def demo(demo):
    demo.write_spec(SPEC, VERSIONED)
    demo.store("1.0", HEADER)
    return demo


def test_it_stores_regenerates_and_lists_what_is_left(demo):
    header = HEADER.replace("EXACT", "LAZY, EXACT").replace("int stop(void)", "int pause(int ms)")
    header = header.replace("Mode mode", "Mode how")
    assert demo.store("2.0", header) == (
        "New functions, still raw only:\n"
        "  pause\n"
        "\n"
        "Spec entries that need a person:\n"
        "  parameter-renamed  run (mode): mode -> how\n"
        "      spec: demo.yaml:11\n"
        "      python: demo.run\n"
        "\n"
        "`draft` with the same --lib or --spec prints entries for the new functions.\n"
        "\n"
        "library  release  wrapped  raw only  skipped  files changed\n"
        "demo     2.0      2        1         0        7\n"
    )
    assert sorted(each.name for each in demo.models.iterdir()) == ["1.0.json", "2.0.json"]
    assert demo.diff("--new", "2.0/demo.h").status == 0
    assert demo.generate("--check").status == 0
    assert demo.generate("--check", "--headers", "2.0").status == 0


def test_a_new_attribute_is_listed(demo):
    (demo.models / "1.0.json").unlink()
    without = (shifting.FIRST_SPEC + shifting.LATER_SPEC).replace("demoFresh:", "")
    demo.write_spec(without.replace("DEMO_PEN_WIDTH: {type: int32_t}", ""), shifting.LIBRARY)
    demo.store("1.0", shifting.header("1.0"))
    listed = demo.store("2.0", shifting.header("2.0"))
    assert "attribute-not-wrapped  DEMO_PEN_WIDTH\n" in listed
    assert "parameters-changed  demoScale" in listed


def test_adopting_again_changes_nothing(demo):
    before = snapshot(demo.folder)
    assert demo.store("1.0", HEADER).split()[-1] == "0"
    assert snapshot(demo.folder) == before


def test_headers_may_name_their_release(demo):
    demo.release("next", f"#define DEMO_MAJOR 2\n#define DEMO_MINOR 5\n{HEADER}")
    assert demo.adopt("--new", "next").status == 0
    assert releases.read(demo.models / "2.5.json").version == (2, 5)


def test_a_model_can_be_adopted(demo):
    assert demo.adopt("--new", demo.models / "1.0.json", "--as", "1.1").status == 0
    first, second = releases.stored(demo.models)
    assert (second.name, second.model) == ("1.1", first.model)


def test_only_adopt_stores_a_model(demo):
    demo.release("next", f"{HEADER}int pause(void);")
    before = snapshot(demo.models)
    assert demo.diff("--new", "next").status == 1
    assert demo.generate("--headers", "next").status == 0
    assert snapshot(demo.models) == before


def test_a_release_that_cannot_be_told_from_the_others_is_pointed_out(demo):
    demo.write_spec(SPEC, "version: {function: stop}")
    header = f"{HEADER}int pause(void);"
    assert "adopt it again with --library-version" in demo.store("2.0", header)
    demo.store("1.0", HEADER, "--library-version", "5")
    assert "1.0 also reports 5" in demo.store("2.0", header, "--library-version", "5")
    assert "out of order" in demo.store("2.0", header, "--library-version", "4")
    assert "Telling" not in demo.store("2.0", header, "--library-version", "6")


def test_a_python_integer_that_would_move_is_pointed_out(demo):
    listed = demo.store("0.9", HEADER.replace("EXACT", "EXACT = 4"))
    assert "python-integer-changed  Mode.EXACT: 1 -> 4" in listed


@pytest.mark.parametrize(
    ("header", "options", "cause"),
    [
        (HEADER.replace("steps", "count"), ["--as", "2.0"], "demo.yaml:11: unknown parameter"),
        (HEADER.replace("int steps", "missing_t steps"), ["--as", "1.0"], "demo.h:2:"),
        ("int other(void);", ["--as", "2.0"], "this is another library"),
        (f"{HEADER}int pause(void);", [], "give it with --as"),
        (HEADER, ["--as", "../2.0"], "is not a release"),
        (HEADER, ["--as", "2.0", "--library-version", "new"], "should look like 3.5.1"),
        (HEADER, ["--as", "2.0", "--out", "demo.yaml/out"], "cannot write here"),
    ],
)
def test_a_failure_leaves_models_and_output_as_they_were(demo, header, options, cause):
    demo.release("next", header)
    before = snapshot(demo.folder)
    assert_refused(demo.adopt("--new", "next", *options), cause)
    assert snapshot(demo.folder) == before


@pytest.mark.parametrize("failing", range(3))
def test_model_and_output_change_together_or_not_at_all(demo, monkeypatch, failing):
    demo.release("next", f"{HEADER}int pause(void);")
    before, rename, calls = snapshot(demo.folder), Path.rename, iter(range(99))

    def faulty(source, target):  # a fake: a disk that fails between two renames
        if next(calls) == failing:
            raise OSError(5, "Input/output error", str(target))
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", faulty)
    assert_refused(demo.adopt("--new", "next", "--as", "2.0"), "Input/output error")
    assert snapshot(demo.folder) == before
