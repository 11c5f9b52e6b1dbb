"""Entries that name functions by pattern, and messages for the usual slips in a spec."""

import pytest

HEADER = """
    typedef struct box* box;
    box box_new(void);
    void box_free(box b);
    int box_width(box b), box_height(box b);
    int s_add(int a), d_add(int a), z_add(int a), d_sub(int a), d_log(const char* format, ...);
    int d_odd(int* p), d_odder(int* p);
"""
BOX = "classes: {Box: {type: box, create: box_new, destroy: box_free, methods: {'box_*': {}}}}\n"


def test_a_pattern_takes_what_no_name_and_no_earlier_pattern_has(project):
    project.write("demo.h", HEADER)
    project.compile("int s_add(int a) { return a; } int d_sub(int a) { return -a; }")
    project.write_spec(
        BOX + "raw_only: {'*_odd*': Nobody knows., z_add: Not now.}\n"
        "functions:\n"
        "  '[sd]_add|z_*': {parameters: {a: {min: 1}}}\n"
        "  d_*: {parameters: {a: {default: 4}}}\n"
        "  d_add: {name: special}\n"
    )
    demo = project.bind()
    assert sorted(demo.__all__) == ["Box", "d_sub", "raw", "s_add", "special"]
    assert {each for each in vars(demo.Box) if each[0] != "_"} == {"width", "height"}
    assert (demo.s_add(1), demo.d_sub()) == (1, -4)
    with pytest.raises(ValueError, match="at least 1"):
        demo.s_add(0)
    assert (project.package / "coverage.md").read_text().count("Nobody knows.") == 2


def test_a_fault_of_a_family_is_told_once(project):
    project.write("demo.h", HEADER)
    project.write_spec("functions:\n  d_odd*: {}\n  s_add|q_*: {}")
    first, second = project.refusal()
    assert first.startswith("demo.yaml:9: in d_odd: say what `int* p` is")
    assert second.startswith("demo.yaml:10: unknown function 'q_*'")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("  add:\n    summary: a\n   name: b", 11, "indented by 3 spaces, which does not fit"),
        ("  add:\n    summary: a\n     name: b", 11, "indented by 5 spaces, which does not fit"),
        ("  add:\n  summary: a", 10, "or is this line indented wrongly?"),
        ("add:\n  summary: a", 9, "or is this line indented wrongly?"),
        ("  add:\n    summary: Note: it adds.", 10, "the value of summary has a colon in it"),
        ("  add: {summary: Note: it adds.}", 9, "the value of summary has a colon in it"),
        ("  add:\n    name:\xa0b\n    summary: a", 11, "a no-break space follows a colon"),
        ("  add:\n    summary:", 10, "summary is empty: give it a value"),
        ("  add:\n    require: {Both: n > 0 && n < 9}", 10, "write `and` for `&&`"),
        ("  add:\n    require: {Either: '!n || n != 2'}", 10, "`or` for `||` and `not` for `!`"),
        ("  add: {parameters: {n: {min: max(n, 1)}}}", 9, "a comma ends the value of min"),
        ("  add: {parameters: {n: {min: max(1, n, 2)}}}", 9, "a comma ends the value of min"),
        ("  add: {summary: One, two}", 9, "a comma ends the value of summary: put it in quotes"),
        ("  add: {parameters: {n: {min: a[0]}}}", 9, "quote a value that has any of"),
    ],
)
def test_a_slip_is_named(project, text, line, message):
    project.write("demo.h", "int add(int n);")
    project.write_spec(f"functions:\n{text}\n")
    (told,) = project.refusal()
    assert told.startswith(f"demo.yaml:{line}: ")
    assert message in told


def test_success_as_a_number(project):
    project.write("demo.h", "typedef enum { FINE, BAD } verdict; verdict a(void); int b(int n);")
    project.compile("int b(int n) { return n; }")
    project.write_spec("", "status: {type: verdict, success: [0]}")
    assert project.refusal() == [
        "demo.yaml:7: write FINE in place of 0, as a release may renumber it"
    ]
    project.write_spec("functions: {b: {}}", "status: {type: int, success: [0]}")
    demo = project.bind()
    assert demo.b(0) is None
    with pytest.raises(Exception, match=r"b failed with status \(3\)"):
        demo.b(3)
