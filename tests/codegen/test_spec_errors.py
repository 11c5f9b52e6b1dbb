"""A mistake in a spec is reported with its file, its line and the nearest valid name."""

import pytest

from .support import files_in, run

HEADER = """
    typedef enum { DEMO_OK, DEMO_FAILED } demo_status;
    typedef struct demo_box* demo_box_t;
    typedef enum { DEMO_RED, DEMO_GREEN } demo_colour;
    demo_status demo_box_create(demo_box_t* box);
    demo_status demo_box_destroy(demo_box_t box);
    demo_status demo_box_set(demo_box_t box, int width, int height);
    demo_status demo_box_get(demo_box_t box, int* width, int* height);
    int demo_add(int left, int right);
    int demo_sum(const int* values, int count);
    int demo_paint(demo_colour colour);
    int demo_get_size(void);
    int demoGetSize(void);
    """
LIBRARY = "status: {type: demo_status, success: [DEMO_OK]}"
BOX = "type: demo_box_t, create: demo_box_create, destroy: demo_box_destroy"


@pytest.fixture
def refusal(project):
    """The errors for a spec that has this text from line 8 on."""
    project.write("demo.h", HEADER)

    def refusal(text, library=LIBRARY):
        project.write_spec(text, library)
        return project.refusal()

    return refusal


def test_all_mistakes_are_reported_at_once(refusal):
    assert refusal("""
        enums:
          Colour: {type: demo_color}
        classes:
          Box:
            type: demo_box_t
            create: demo_box_create
            destroy: demo_box_destroy
            sumary: A box.
            methods:
              demo_box_sett: {}
              demo_box_get:
                out: [width, heigth]
        functions:
          demo_add:
            parameters:
              rigth: {min: 0}
          demo_sum:
            parameters:
              values: {length: cuont}
          demo_paint: {}
        """) == [
        "demo.yaml:9: unknown enum 'demo_color'; did you mean 'demo_colour'?",
        "demo.yaml:15: unknown key 'sumary'; did you mean 'summary'?",
        "demo.yaml:17: unknown function 'demo_box_sett'; did you mean 'demo_box_set'?",
        "demo.yaml:19: unknown parameter 'heigth'; did you mean 'height'?",
        "demo.yaml:23: unknown parameter 'rigth'; did you mean 'right'?",
        "demo.yaml:26: unknown name 'cuont'; did you mean 'count'?",
        "demo.yaml:27: demo_colour is not wrapped: add it under `enums`",
    ]


def test_a_value_of_the_wrong_kind_does_not_hide_the_other_mistakes(refusal):
    assert refusal("""
        functions:
          demo_add: {returns_status: perhaps}
          demo_sum: [values]
          demo_piant: {}
        """) == [
        "demo.yaml:9: returns_status: input should be a valid boolean, unable to interpret input",
        "demo.yaml:10: demo_sum must be a mapping of keys to values",
        "demo.yaml:11: unknown function 'demo_piant'; did you mean 'demo_paint'?",
    ]


def test_mistakes_in_several_files_of_a_folder(project):
    project.write("demo.h", HEADER)
    project.write_spec("functions: {demo_ad: {}}")
    project.spec.rename(project.folder / "library.yaml")
    project.write("sums.yaml", "functions:\n  demo_sum: {ot: [values]}\n  demo_summ: {}\n")
    project.spec = project.folder
    places = [line.split(": ")[0] for line in project.refusal()]
    assert places == ["library.yaml:8", "sums.yaml:2", "sums.yaml:2", "sums.yaml:3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("functions: {demo_sum: {}}", "say what `const int* values` is"),
        ("functions: {demo_add: {effect: sett}}", "should be 'create', 'set' or 'change'"),
        ("functions: {demo_add: {name: 2x}}", "'2x' is not a valid name"),
        ("functions: {demo_add: {name: class}}", "is a Python keyword"),
        ("functions: {demo_add: {parameters: {left: {out: true}}}}", "left"),
        ("functions: {demo_add: {parameters: {left: {keep: true}}}}", "`keep` means nothing"),
        ("classes: {Box: {type: demo_box_t}}", "say which function is its `create`"),
        (f"classes: {{Box: {{{BOX}}}}}".replace("box_destroy", "box_set"), "must take one"),
        (f"classes: {{Exception: {{{BOX}}}}}", "already uses the name 'Exception'"),
        ("records: {Size: {type: demo_box_t}}", "the key 'fields' is missing"),
        ("raw_only: {demo_ad: It is odd.}", "did you mean 'demo_add'?"),
    ],
)
def test_a_mistake_says_what_is_wrong(refusal, text, message):
    [line] = refusal(text)
    assert line.startswith("demo.yaml:8: ")
    assert message in line


def test_two_c_names_for_one_python_name_are_both_named(refusal):
    [line] = refusal("functions:\n  demo_get_size: {}\n  demoGetSize: {}", "prefixes: [demo]")
    assert line == (
        "demo.yaml:10: demoGetSize and demo_get_size would both be called 'get_size'; "
        "name one of them"
    )


def test_two_enumerators_or_raw_names_that_meet_are_both_named(project):
    project.write("demo.h", "enum mode { demoFastPath, DEMO_FAST_PATH };")
    project.write_spec("enums: {Mode: {type: mode, prefix: [demo, DEMO_]}}")
    [line] = project.refusal()
    assert "DEMO_FAST_PATH and demoFastPath would both be called 'FAST_PATH'" in line
    project.write("demo.h", "int from(void), from_(void);")
    project.write_spec()
    assert project.refusal() == ["demo.yaml:5: from and from_ would both be called 'from_' in raw"]


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("format: 2", "format: 3", "1: this spec has format 3; this rocbind reads formats up to 2"),
        ("format: 2", "", "1: the key 'format' is missing; add `format: 2`"),
        ("name: demo", "name: import", "3: a package called 'import' could not be imported"),
        ("name: demo", "name: ../demo", "3: '../demo' is not a valid name"),
        ("title: Demo", "", "2: the key 'title' is missing"),
        ("demo.h", "other.h", "5: no other.h in "),
        ("[DEMO_OK]", "[DEMO_OKAY]", "7: unknown enumerator 'DEMO_OKAY'; did you mean 'DEMO_OK'?"),
    ],
)
def test_mistakes_about_the_library(project, old, new, error):
    project.write("demo.h", HEADER)
    project.write_spec(library=LIBRARY)
    project.spec.write_text(project.spec.read_text().replace(old, new))
    [line] = project.refusal()
    assert line.startswith(f"demo.yaml:{error}")


def test_a_missing_or_empty_spec(project):
    assert project.refusal() == ["demo.yaml: no such spec"]
    project.spec.touch()
    assert "demo.yaml:1: the key 'library' is missing" in project.refusal()


@pytest.mark.parametrize("broken", ["demo.h", "demo.yaml"])
def test_the_old_output_stays_whole(project, broken):
    project.write("demo.h", HEADER)
    project.write_spec("functions: {demo_add: {}}")
    project.bind()
    before = files_in(project.package)
    with (project.folder / broken).open("a") as file:
        file.write("\nnonsense: {\n")
    outcome = run("--spec", project.spec, "--out", project.package.parent)
    assert (outcome.status, files_in(project.package)) == (2, before)
    assert outcome.stderr.startswith(f"{project.folder / broken}:")
