"""`draft` on small libraries of our own: each draft is generated with no edit, and called."""

import ctypes

import pytest

import rocbind

from .support import run

BOXES = """
    typedef enum { DEMO_STATUS_BAD_SIZE, DEMO_STATUS_SUCCESS } demoStatus_t;
    typedef enum { DEMO_COLOUR_RED, DEMO_COLOUR_GREEN } demoColour_t;
    typedef struct demoBox* demoBox_t;
    const char* demoGetErrorName(demoStatus_t status);
    const char* demoGetErrorString(demoStatus_t status);
    demoStatus_t CREATE(demoBox_t* box);
    demoStatus_t DESTROY(demoBox_t box);
    demoStatus_t SET(demoBox_t box, int width, double weight, demoColour_t colour);
    demoStatus_t GET(const demoBox_t box, int* width, double* weight, demoColour_t* colour);
    int demoGetLiveCount(void);
    """
BOXES_CODE = """
    #include <stdlib.h>
    struct demoBox { int width; double weight; demoColour_t colour; };
    static int live;
    int demoGetLiveCount(void) { return live; }
    const char* demoGetErrorString(demoStatus_t status) { return "a width must be positive"; }
    demoStatus_t CREATE(demoBox_t* box) { live++; *box = calloc(1, sizeof **box); return 1; }
    demoStatus_t DESTROY(demoBox_t box) { live--; free(box); return 1; }
    demoStatus_t SET(demoBox_t box, int width, double weight, demoColour_t colour) {
        if (width > 0) *box = (struct demoBox){width, weight, colour};
        return width > 0;
    }
    demoStatus_t GET(const demoBox_t box, int* width, double* weight, demoColour_t* colour) {
        *width = box->width, *weight = box->weight, *colour = box->colour;
        return 1;
    }
    """


def named(text, pattern):
    for verb in ("Create", "Destroy", "Set", "Get"):
        name = pattern.format(verb.lower() if "_" in pattern else verb)
        text = text.replace(f" {verb.upper()}(", f" {name}(")
    return text


def stub(draft, function):
    """The lines of comment under a function's name."""
    lines = draft.splitlines()
    start = next(at for at, line in enumerate(lines) if line.endswith(f" {function}:"))
    margin = lines[start].removesuffix(f"{function}:")
    assert "#" in margin
    end = next(
        at for at, e in enumerate([*lines, ""]) if at > start and not e.startswith(f"{margin} ")
    )
    return "\n".join(lines[start + 1 : end])


@pytest.mark.parametrize("pattern", ["demo{}Box", "demoBox{}", "demo_box_{}", "demo_{}_box"])
def test_a_descriptor_round_trips_in_either_word_order(project, pattern):
    project.write("demo.h", named(BOXES, pattern))
    project.compile(named(BOXES_CODE, pattern))
    project.draft()
    demo = project.bind()
    with demo.Box() as box:
        with pytest.raises(rocbind.StateError):
            box.get()
        box.set(3, 0.5, demo.Colour.GREEN)
        assert box.get()._asdict() == {"width": 3, "weight": 0.5, "colour": demo.Colour.GREEN}
        with pytest.raises(rocbind.StatusError, match="a width must be positive") as failure:
            box.set(0, 0.5, demo.Colour.RED)
        assert failure.value.status is demo.Status.BAD_SIZE
        assert demo.get_live_count() == 1
    assert demo.get_live_count() == 0
    assert demo.Box(4, 1, demo.Colour.RED).get().width == 4


def test_plain_c_with_returned_objects_and_int_statuses(project):
    project.write(
        "demo.h",
        """
        #define TALLY_OK 0
        typedef struct tally_context tally_context;
        const char* tally_strerror(int error);
        tally_context* tally_context_new(int start);
        void tally_context_free(tally_context* context);
        int tally_context_set_step(tally_context* context, int step);
        int tally_context_get_step(const tally_context* context);
        int tally_twice(int number);
        """,
    )
    project.compile("""
        #include <stdlib.h>
        struct tally_context { int step; };
        const char* tally_strerror(int error) { return "no such step"; }
        tally_context* tally_context_new(int start) { return start < 0 ? 0 : calloc(1, 4); }
        void tally_context_free(tally_context* context) { free(context); }
        int tally_context_set_step(tally_context* c, int step) { c->step = step; return !step; }
        int tally_context_get_step(const tally_context* context) { return context->step; }
        int tally_twice(int number) { return 2 * number; }
        """)
    project.draft()
    demo = project.bind()
    with demo.Context(1) as context:
        context.set_step(5)
        assert (context.get_step(), demo.twice(4)) == (5, 8)
        with pytest.raises(rocbind.StatusError, match="no such step"):
            context.set_step(0)
    with pytest.raises(rocbind.Error, match="null"):
        demo.Context(-1)


def test_an_api_over_several_headers_with_its_status_in_another(project):
    lines = named(BOXES, "demo{}Box").strip().splitlines()
    project.write("common/errors.h", "\n".join(["#pragma once", lines[0], *lines[3:5]]))
    project.write("common/unrelated.h", "int unrelated_call(void);")
    project.write("parts/box.h", "\n".join(["#include <errors.h>", *lines[1:3], *lines[5:]]))
    project.write("demo.h", '#include <unrelated.h>\n#include "parts/box.h"')
    common = project.folder / "common"
    project.compile(named(BOXES_CODE, "demo{}Box"), "gcc", f"-I{common}")
    project.draft("--headers", common)
    demo = project.bind("--headers", project.folder, "--headers", common)
    assert demo.Box(2, 1.5, demo.Colour.RED).get().weight == 1.5
    with pytest.raises(rocbind.StatusError, match="a width must be positive"):
        demo.Box(0, 1.5, demo.Colour.RED)
    assert not hasattr(demo.raw, "unrelated_call")


def test_ownership_lengths_and_device_memory_are_never_guessed(project):
    questions = {
        "demoSetBoxDims(demoBox_t box, int rank, const int* dims)": "with what `length`?",
        "demoGetBoxDims(demoBox_t box, int* dims)": "with what `length`?",
        "demoGetBoxCorner(demoBox_t box, float corner[3])": "with what `length`?",
        "demoGetBoxName(demoBox_t box, char* name)": "with what `length`?",
        "demoGetBoxValue(demoBox_t box, int count, float* value)": "with what `length`?",
        "demoGetBoxParent(demoBox_t box, demoBox_t* parent)": "who owns",
        "demoSetBoxParent(demoBox_t box, demoBox_t parent)": "does C `keep` or free it?",
        "demoSetBoxLabel(demoBox_t box, const char* label)": "only reads during the call",
        "demoSetBoxBuffer(demoBox_t box, uintptr_t where)": "the address or handle of something",
        "demoFill(void* memory, int size)": "with what `length`?",
        "demoConsumeBox(demoBox_t box)": "does `box` outlive the call?",
        "demoWatch(void (*hook)(int))": "when does C call it",
        "demoShutdown(void)": "what does it end or free",
    }
    declarations = "".join(f"demoStatus_t {each};\n" for each in questions)
    project.write("demo.h", f"#include <stdint.h>{named(BOXES, 'demo{}Box')}{declarations}")
    draft, demo = project.draft(), project.bind()
    assert {e for e in vars(demo.Box) if not e.startswith("_")} == {"set", "get"}
    for prototype, question in questions.items():
        name = prototype.partition("(")[0]
        assert question in stub(draft, name)
        assert f"| {name} |" in (project.package / "coverage.md").read_text().split("raw only")[1]


def test_a_stub_works_once_it_is_answered(project):
    project.write("demo.h", "double demo_sum(const double* values, int count);")
    project.compile(
        "double demo_sum(const double* v, int n) { return n ? *v + demo_sum(v + 1, n - 1) : 0; }"
    )
    head, _, stubs = project.draft().partition("functions:")
    assert project.bind().raw.demo_sum((ctypes.c_double * 2)(1, 2), 2) == 3
    answered = stubs.replace("\n  # ", "\n  ").replace("values: {}", "values: {length: count}")
    project.spec.write_text(f"{head}functions:{answered}")
    assert project.bind().sum_([1, 2, 4.5]) == 7.5


def test_names_that_meet_or_that_yaml_would_misread_still_generate(project):
    project.write(
        "demo.h",
        """
        typedef enum { demo_2d_flat, demo_2d_round } demo_2d;
        typedef enum { on, off } demo_error_mode, demo_exception;
        int demo_get_size(void), demoGetSize(void), demo_class(demo_2d shape), demo_int(void);
        int no(void), null(void);
        int demo_log(const char* format, ...);
        static inline int demo_inline(void) { return 1; }
        """,
    )
    draft, demo = project.draft(), project.bind()
    assert "would both be called 'get_size'" in draft
    assert {"Demo2d", "get_size", "class_", "no", "null"} <= set(demo.__all__)


@pytest.mark.parametrize(
    ("options", "expected"),
    [((), "size"), (("--prefix", "DEMO3_BIG"), "size"), (("--prefix", "demo3"), "big_size")],
)
def test_the_prefix_is_dropped_and_filters_nothing(project, options, expected):
    names = "demo3_big_size" if options else "demo3_size"
    project.write("demo.h", f"int {names}(void), demo3_count(void), other(void);")
    project.draft(*options)
    assert {expected, "other"} <= set(project.bind().__all__)


def test_a_header_is_read_as_c_where_it_can_be(project):
    project.write("demo.h", "int demo_run(int class);")
    assert "language" not in project.draft()
    project.write("demo.h", '#include <cstddef>\nextern "C" int demo_run(std::size_t count);')
    assert "language: c++" in project.draft()
    assert project.bind().raw.demo_run.argtypes == (ctypes.c_size_t,)


def test_a_macro_that_the_header_asks_for_is_defined_only_if_there_is_no_choice(project):
    header = """
        #if defined(DEMO_WIDE)
        typedef double real;
        #elif defined(DEMO_NARROW)
        {}
        #else
        #error "define DEMO_NARROW or DEMO_WIDE"
        #endif
        real demo_half(real value);
        """
    project.write("demo.h", header.format("#include <absent.h>"))
    assert "defines: [DEMO_WIDE]" in project.draft()
    project.write("demo.h", header.format("typedef float real;"))
    outcome = run("draft", project.header, "--name", "demo", "--library", "libdemo.so")
    assert (outcome.status, outcome.stdout) == (2, "")
    assert "demo.h:6: the header parses with -D DEMO_NARROW" in outcome.stderr
    project.draft("-D", "DEMO_NARROW")
    assert project.bind().raw.demo_half.restype is ctypes.c_float


def test_a_header_saved_on_windows_gives_the_same_draft(project):
    clean = project.write("demo.h", named(BOXES, "demo{}Box")).read_text()
    draft = project.draft()
    project.header = project.folder / "My Headers/demo.h"
    project.header.parent.mkdir()
    project.header.write_text(f"// Größe\n{clean}", "utf-8-sig", newline="\r\n")
    assert project.draft() == draft


@pytest.mark.parametrize(
    ("header", "options", "error"),
    [
        ("int fine(void);\nlost_t broken(void);", (), "demo.h:2: unknown type name 'lost_t'"),
        ("/* nothing */", (), "demo.h:1: this header declares nothing"),
        ("int fine(void);", ("--name", "My-Package"), "is no name for a package"),
        ("int fine(void);", ("--prefix", "a b"), "is not the start of a C name"),
        ("int fine(void);", ("--library", "a\nb"), "is not one line of text"),
        (None, (), "does not exist"),
    ],
)
def test_bad_input_prints_no_draft(project, header, options, error):
    if header:
        project.write("demo.h", header)
    outcome = run("draft", project.header, "--name", "demo", "--library", "libdemo.so", *options)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert error in outcome.stderr


@pytest.mark.parametrize("name", ["dnn", "another_name"])
def test_a_header_that_only_gathers_others(project, name):
    project.write("rt.h", "int rtA(void); int rtB(void); int rtC(void);")
    project.write("dnn_ops.h", "int dnnVersion(void); int dnnCount(void);")
    project.write("demo.h", '#include <rt.h>\n#include "dnn_ops.h"\n')
    draft = project.draft("--name", name)
    assert ("dnnCount: {}" in draft, "rtA" in draft) == (True, False)


def test_it_asks_where_a_type_has_several_creators_or_may_be_shared(project):
    project.write(
        "demo.h",
        """
        struct demo_file* demo_reader_new(void), *demo_writer_new(void);
        void demo_reader_free(struct demo_file*), demo_writer_set_level(struct demo_file*, int);
        struct demo_lock* demo_lock_alloc(int which);
        void demo_lock_free(struct demo_lock*);
        """,
    )
    draft, demo = project.draft(), project.bind()
    assert "does each creator give a new object that demo_reader_free destroys" in draft
    assert "does demo_lock_alloc always give a new object" in draft
    assert demo.__all__ == ["raw"]


def test_a_family_is_one_entry_and_its_questions_are_asked_once(project):
    types = {"s": "float", "d": "double", "i": "int"}
    prototypes = [
        f"{c} demo_{letter}{name}(int n, const {c}* x)"
        for letter, c in types.items()
        for name in ("first", "last")
    ]
    project.write("demo.h", "".join(f"{each};" for each in prototypes))
    project.compile(
        "".join(f"{e} {{ return x[{'n - 1' * ('last' in e) or 0}]; }}" for e in prototypes)
    )
    draft = project.draft()
    assert draft.count("with what `length`?") == 1
    assert "# - {named: [x], means: {}}  # in 6 functions" in draft
    answered = draft.replace("# - {", "- {").replace("means: {}", "means: {length: n}")
    project.spec.write_text(answered.replace("# 'demo_[dis]", "'demo_[dis]"))
    demo = project.bind()
    assert (demo.sfirst([1.5, 2]), demo.ilast([1, 2]), demo.dlast([0.1])) == (1.5, 2, 0.1)
