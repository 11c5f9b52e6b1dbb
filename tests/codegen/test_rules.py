"""Rules beside a spec, the types of helper calls, a spec's names, twins and counts."""

import re

import pytest
import yaml

from rocbind.codegen.generate import shipped_specs

from .support import Project, import_package

HEADER = """
    typedef struct Thing* Thing_t;
    typedef enum { RED, GREEN } Color;
    int create(Thing_t* thing);
    int destroy(Thing_t thing);
    int paint(Thing_t thing, Color color, int coats, const char* name);
"""
SOURCE = """
    #include <stdlib.h>
    int create(Thing_t* thing) { *thing = malloc(1); return 0; }
    int destroy(Thing_t thing) { free(thing); return 0; }
    int paint(Thing_t thing, Color color, int coats, const char* name) { return 0; }
"""
RULES = """
    from rocbind.runtime.packages import require

    from . import Color


    def covers(color: Color, coats: int) -> bool:
        require(coats < 10, "It would never dry", coats=coats)
        return coats >= (3 if color == Color.RED else 1)
"""


@pytest.fixture
def project(project):
    project.write("demo.h", HEADER)
    project.compile(SOURCE)
    return project


def write(project, condition, facts="{}"):
    project.write_spec(
        f"""
        enums:
          Color: {{type: Color}}
        classes:
          Thing:
            {{type: Thing_t, create: create, destroy: destroy, facts: {facts},
             methods: {{paint: {{require: {{It must cover: "{condition}"}}}}}}}}
        """,
        "status: {type: int, success: [RED]}",
    )


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_rule_is_copied_and_called(project, saved):
    rules = project.write("rules.py", RULES)
    rules.write_bytes(saved(rules.read_text()).encode())
    write(project, "covers(color, coats)")
    demo = project.bind()
    thing = demo.Thing()
    thing.paint(demo.Color.GREEN, 1, "")
    with pytest.raises(ValueError, match=r"It must cover \(color is RED; coats is 2\)"):
        thing.paint(demo.Color.RED, 2, "")
    with pytest.raises(ValueError, match=r"It would never dry \(coats is 12\)"):
        thing.paint(demo.Color.RED, 12, "")


def test_rules_that_are_no_longer_used_leave_the_package(project):
    project.write("rules.py", RULES)
    for condition, count in ("covers(color, coats)", 1), ("coats > 0", 0):
        write(project, condition)
        assert project.generate().status == 0
        assert len([*project.folder.rglob("_rules.py")]) == count


def test_the_generator_never_runs_a_rule(project):
    project.write("rules.py", f"{RULES}\n    open({str(project.folder / 'ran')!r}, 'w').close()")
    write(project, "covers(color, coats)")
    assert project.generate().status == 0
    assert not (project.folder / "ran").exists()


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("ceil_div(color)", r"ceil_div takes \(number, divisor\)"),
        ("ceil_div(coats, name)", "the divisor of ceil_div must be a number, not text"),
        ("prod(coats)", "the numbers of prod must be a sequence .*, not a number"),
        ("len(self)", "the items of len must be a sequence, not a Thing"),
        ("covers(color)", r"covers takes \(color, coats\)"),
        ("covers(self, coats)", "the color of covers must be a number, not a Thing"),
        ("cover(color, coats)", "unknown helper .* did you mean 'covers'"),
    ],
)
def test_a_call_with_the_wrong_arguments_is_an_error_of_the_spec(project, condition, message):
    project.write("rules.py", RULES)
    write(project, condition)
    [line] = project.refusal()
    assert re.match(rf"demo\.yaml:13: {message}", line)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("def covers(color, coats): ...", "rules.py:1: covers needs all its type annotations"),
        ("pass\ndef covers(:", "rules.py:2: not Python"),
        (RULES.replace("import Color", "import Colour"), "rules.py:3: unknown name of the package"),
        (f"{RULES}\n    def prod() -> int: ...", "rules.py:10: expressions already know"),
    ],
)
def test_a_mistake_in_rules_is_reported_with_its_line(project, rules, message):
    project.write("rules.py", rules)
    write(project, "covers(color, coats)")
    assert project.refusal()[0].startswith(message)


@pytest.mark.parametrize("name", ["use_as", "use_", "resource", "resource_", "owned_", "library"])
def test_a_fact_may_have_any_name(project, name):
    write(project, f"coats == self.{name}", f"{{{name}: 7}}")
    demo = project.bind()
    with demo.Thing() as thing:
        thing.paint(demo.Color.RED, 7, "")
        with pytest.raises(ValueError, match="It must cover"):
            thing.paint(demo.Color.RED, 6, "")
    assert thing.closed


def test_a_package_of_another_contract_says_to_regenerate(project):
    write(project, "true")
    project.bind()
    start = project.package / "__init__.py"
    current = start.read_text()
    for given, age in ("", "an earlier"), ("contract=99", "a later"):
        start.write_text(re.sub(r"contract=\d+", given, current))
        with pytest.raises(ImportError, match=f"demo was generated for {age} .*; regenerate it"):
            import_package(project.package)


def test_a_twin_gives_what_is_asked_for_in_our_words(tmp_path):
    first, second = Project(tmp_path / "first"), Project(tmp_path / "second")
    for project, word in (first, "cat"), (second, "dog"):
        project.write("demo.h", f"int {word}_age(int years); int {word}_legs(int count);")
        project.compile(f"int {word}_age(int years) {{ return 7 * years; }}")
    first.write_spec("functions: {cat_legs: , cat_age: {name: age, parameters: {years: {min: 0}}}}")
    first.spec.rename(first.folder / "library.yaml")
    second.write_spec(
        "functions: {<twin: '*_age', dog_age: {parameters: {years: {max: 20}}}}",
        "twin: {spec: first, words: {cat: dog}}",
    )
    second.spec = second.spec.rename(second.folder / "library.yaml")
    demo = second.bind()
    assert (demo.__all__, demo.age(2)) == (["age", "raw"], 14)
    for years in -1, 21:
        with pytest.raises(ValueError, match="years must be at"):
            demo.age(years)
    second.spec.write_text(second.spec.read_text().replace("*_age", "*_tail"))
    assert "library.yaml:8: unknown key of the twin" in second.generate().stderr


@pytest.mark.parametrize(
    ("counts", "count"), [("all", "4"), ("written", "!items || room > 4 ? 4 : room")]
)
def test_the_spec_says_what_a_getter_counts(project, counts, count):
    """A fake of each kind: MIOpen gives the whole count, and cuDNN that of the items it wrote."""
    getter = "int get(Thing_t thing, Key key, Tag tag, long room, long* count, void* items)"
    project.write(
        "demo.h", f"{HEADER}typedef enum {{DIMS}} Key; typedef enum {{LONG}} Tag;{getter};"
    )
    project.compile(f"""{SOURCE}{getter} {{
        for (long at = 0; at < room && at < 4; at++) ((long*)items)[at] = at + 2;
        *count = {count};
        return 0;
    }}""")
    family = "{get: get, tags: {long: LONG}, %s members: {DIMS: {type: long, many: true}}}"
    spec = f"""
        enums: {{Key: {{type: Key}}, Tag: {{type: Tag}}}}
        classes:
          Thing: {{type: Thing_t, create: create, destroy: destroy, attributes: [{family}]}}
    """
    project.write_spec(spec % "", "status: {type: int, success: [RED]}")
    assert "counts" in project.refusal()[0]
    project.write_spec(spec % f"counts: {counts},", "status: {type: int, success: [RED]}")
    assert project.bind().Thing().dims == (2, 3, 4, 5)


def texts_in(data):
    if isinstance(data, str):
        yield " ".join(data.split())
    elif isinstance(data, list):
        yield from (text for each in data for text in texts_in(each))
    else:
        yield from texts_in([each for key, each in data.items() if key != "summary"])


def test_the_shipped_specs_hold_no_expression_of_over_two_lines():
    files = [file for folder in shipped_specs().values() for file in folder.glob("*.yaml")]
    texts = [*texts_in([yaml.load(file.read_bytes(), yaml.CBaseLoader) for file in files])]
    assert len(texts) > 3000
    assert [text for text in texts if len(text) > 200] == []
