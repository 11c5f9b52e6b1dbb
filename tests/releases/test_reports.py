"""What a report says of a change: the spec entries and Python names, in three formats."""

import json

import pytest

from .support import assert_refused, changes

HEADER = """
    typedef enum { DEMO_OK } demoStatus_t;
    typedef enum { DEMO_FAST, DEMO_EXACT } demoMode_t;
    typedef struct { int width; } demoSize_t;
    typedef struct Plan* demoPlan_t;
    demoStatus_t demoPlanCreate(demoPlan_t* plan);
    demoStatus_t demoPlanDestroy(demoPlan_t plan);
    demoStatus_t demoPlanRun(demoPlan_t plan, demoMode_t mode, int steps);
    demoStatus_t demoMeasure(demoSize_t* size);
"""

LIBRARY = "prefixes: [demo]\n  status: {type: demoStatus_t, success: [DEMO_OK]}"

SPEC = """
    enums:
      Mode: {type: demoMode_t, prefix: DEMO_}
    records:
      Size: {type: demoSize_t, fields: [width]}
    classes:
      Plan:
        type: demoPlan_t
        create: demoPlanCreate
        destroy: demoPlanDestroy
        methods:
          demoPlanRun:
            parameters:
              steps: {min: 1}
    functions:
      demoMeasure: {out: [size]}
"""


@pytest.fixture
def diff(demo):
    demo.write_spec(SPEC, LIBRARY)
    demo.store("1.0", HEADER)

    def diff(old, new, *options):
        assert old in HEADER
        demo.release("next", HEADER.replace(old, new))
        return demo.diff("--new", "next", *options)

    return diff


@pytest.mark.parametrize(
    ("old", "new", "entries", "python"),
    [
        ("int steps", "long steps", ["demoPlanRun:", "steps:"], ["Plan.run"]),
        ("int steps", "int count", ["demoPlanRun:", "steps:"], ["Plan.run"]),
        ("demoPlanDestroy", "demoPlanFree", ["destroy:"], ["Plan.close"]),
        ("demoPlanCreate", "demoPlanNew", ["create:"], ["Plan"]),
        ("DEMO_EXACT", "DEMO_EXACT = 7", ["Mode:"], ["Mode.EXACT"]),
        ("DEMO_EXACT", "DEMO_EXACT, DEMO_LAZY", ["Mode:"], ["Mode"]),
        ("int width", "float width", ["Size:", "demoMeasure:"], ["Size", "measure"]),
        ("* size);", "* size); int unrelated(void);", [], []),
    ],
)
def test_a_finding_names_what_it_touches(demo, diff, old, new, entries, python):
    finding = changes(diff(old, new, "--format", "json"))[0]
    lines = demo.spec.read_text().splitlines()
    assert {each["file"] for each in finding["spec"]} <= {"demo.yaml"}
    assert [lines[each["line"] - 1].split()[0] for each in finding["spec"]] == entries
    assert finding["python"] == [f"demo.{each}" for each in python]


def test_text(diff):
    outcome = diff("DEMO_EXACT", "DEMO_LAZY, DEMO_EXACT")
    assert outcome.stdout == (
        "Demo: 1.0 to next\n"
        "\n"
        "breaking\n"
        "  enumerator-renumbered  DEMO_EXACT: 1 -> 2\n"
        "      spec: demo.yaml:10\n"
        "      python: demo.Mode.EXACT\n"
        "\n"
        "compatible\n"
        "  enumerator-added  DEMO_LAZY: 1\n"
        "      spec: demo.yaml:10\n"
        "      python: demo.Mode\n"
        "\n"
        "1 breaking, 1 compatible\n"
    )
    assert outcome.stderr == "old: read the newest stored model\nnew: read next/demo.h\n"


def test_markdown(diff):
    assert diff("DEMO_EXACT", "DEMO_EXACT = 7", "--format", "markdown").stdout == (
        "# Demo: 1.0 to next\n"
        "\n"
        "1 breaking.\n"
        "\n"
        "## Breaking\n"
        "\n"
        "| Rule | C name | Old | New | Spec | Python |\n"
        "|---|---|---|---|---|---|\n"
        "| enumerator-renumbered | DEMO_EXACT | 1 | 7 | demo.yaml:10 | demo.Mode.EXACT |\n"
    )


def test_json(diff):
    assert json.loads(diff("DEMO_EXACT", "DEMO_EXACT = 7", "--format", "json").stdout) == {
        "old": "1.0",
        "new": "next",
        "changes": [
            {
                "rule": "enumerator-renumbered",
                "severity": "breaking",
                "name": "DEMO_EXACT",
                "old": 1,
                "new": 7,
                "part": None,
                "beta": False,
                "enum": "demoMode_t",
                "spec": [{"file": "demo.yaml", "line": 10}],
                "python": ["demo.Mode.EXACT"],
            }
        ],
    }


@pytest.mark.parametrize(
    ("old", "new", "status", "lenient"),
    [
        ("int steps", "int  steps", 0, 0),
        ("DEMO_EXACT", "DEMO_EXACT, DEMO_LAZY", 1, 0),
        ("int steps", "int count", 1, 0),
        ("int steps", "long steps", 3, 3),
        ("int steps", "missing_t steps", 2, 2),
    ],
)
def test_exit_codes(diff, old, new, status, lenient):
    assert diff(old, new).status == status
    assert diff(old, new, "--fail-on", "breaking").status == lenient


def test_a_header_that_the_spec_does_not_fit_at_all_is_still_compared(diff):
    outcome = diff(HEADER, "int other(void);", "--format", "json")
    removed = {each["name"]: each for each in changes(outcome) if each["new"] is None}
    assert outcome.status == 3
    assert removed["demoPlanRun"]["python"] == ["demo.Plan.run"]


def test_a_spec_that_was_already_edited_for_the_new_header_does_not_stop_the_diff(demo, diff):
    demo.write_spec(SPEC.replace("steps", "count") + "      demoReset:\n", LIBRARY)
    outcome = diff("int steps);", "int count); demoStatus_t demoReset(void);", "--format", "json")
    assert [each["rule"] for each in changes(outcome)] == ["parameter-renamed", "function-added"]


def test_a_named_function_that_has_gone_is_reported_where_only_named_ones_are_read(demo):
    demo.write_spec("functions: {f: , g: }", header="only_named: true, also: [LIMIT]")
    old = "#define LIMIT 1\nint f(int a); int g(void); int h(void);"
    found = changes(demo.compare(old, "int f(int a);", "--format", "json"))
    assert [each["name"] for each in found] == ["g", "LIMIT"]


def test_a_spec_with_an_unknown_key_is_refused(demo, diff):
    demo.write_spec(SPEC.replace("records", "recrods"), LIBRARY)
    assert_refused(diff("steps", "count"), "demo.yaml:11: unknown key 'recrods'")


MARKUP = r"<img src=x> | [a](http://b) `c` *d* @e #1\n# f\033[2J"


def test_text_from_a_header_stays_text(demo):
    pair = '#define NOTE "plain"', f'#define NOTE "{MARKUP}"'
    assert demo.compare(*pair, "--format", "markdown").stdout.splitlines()[-1] == (
        r"| macro-changed | NOTE | plain | \<img src=x\> \| \[a\](http\://b) \`c\` \*d\* \@e \#1"
        r"\\n\# f\\x1b\[2J |  |  |"
    )
    assert demo.compare(*pair).stdout.splitlines()[3].endswith(r"#1\n# f\x1b[2J")
    assert changes(demo.compare(*pair, "--format", "json"))[0]["new"].endswith("#1\n# f\033[2J")


def test_json_has_no_number_that_json_lacks(demo):
    outcome = demo.compare("#define M 1.0", "#define M (1.0 / 0.0)", "--format", "json")
    assert json.loads(outcome.stdout, parse_constant=pytest.fail)["changes"][0]["new"] == "inf"
