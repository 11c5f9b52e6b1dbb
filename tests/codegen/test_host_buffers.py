"""Arrays on the host, results that are lengths or borrowed, and specs that would corrupt."""

import array
import ctypes
import gc
import mmap
import sys

import numpy as np
import pytest

import rocbind

from .support import Project

HEADER = """
    #include <stddef.h>
    #include <stdint.h>
    typedef struct demo_ring* demo_ring;
    void demo_twice(const double* input, double* output, size_t count);
    void demo_negate(const double* input, double* output, size_t count);
    void demo_listed(const double* input, double* output, size_t count);
    intptr_t demo_where(const void* data, short size);
    intptr_t demo_where_ints(const int32_t* items, int count);
    int demo_first(const int32_t* items, int count);
    long demo_repeat(char* text, size_t room, int times);
    char* demo_peek(int which);
    demo_ring demo_ring_new(void);
    void demo_ring_free(demo_ring ring);
    void demo_ring_watch(demo_ring ring, const float* values, int count);
    float demo_ring_last(demo_ring ring);
    void demo_scale(const double* alpha, double* value);
"""
CODE = """
    #include <stdlib.h>
    #include <string.h>
    struct demo_ring { const float* last; };
    void demo_twice(const double* x, double* y, size_t n) { while (n--) y[n] = 2 * x[n]; }
    void demo_negate(const double* x, double* y, size_t n) { while (n--) y[n] = -x[n]; }
    void demo_listed(const double* x, double* y, size_t n) { demo_twice(x, y, n); }
    intptr_t demo_where(const void* data, short size) { return (intptr_t)data; }
    intptr_t demo_where_ints(const int32_t* items, int count) { return (intptr_t)items; }
    int demo_first(const int32_t* items, int count) { return *items; }
    long demo_repeat(char* text, size_t room, int times) {
        if (times > 0) memset(text, 'x', times < room ? times : room);
        return times;
    }
    char* demo_peek(int which) { return which ? "a\\0b" : 0; }
    demo_ring demo_ring_new(void) { return calloc(1, 8); }
    void demo_ring_free(demo_ring ring) { free(ring); }
    void demo_ring_watch(demo_ring ring, const float* v, int n) { ring->last = v + n - 1; }
    float demo_ring_last(demo_ring ring) { return *ring->last; }
    void demo_scale(const double* alpha, double* value) { *value = *alpha; }
"""
RING = "classes: {Ring: {type: demo_ring, create: demo_ring_new, destroy: demo_ring_free, %s}}\n"
SPEC = RING % (
    "methods: {demo_ring_watch: {parameters: {values: {length: count, keep: true}}}, "
    "demo_ring_last: {}}"
)
SPEC += """functions:
  demo_twice: {parameters: {input: {length: count}, output: {length: count, access: write}}}
  demo_negate:
    parameters: {input: {length: count}, output: {length: count, access: write, in_place: [input]}}
  demo_listed: {parameters: {input: {length: count}, output: {length: count, out: true}}}
  demo_where: {parameters: {data: {length: size}}}
  demo_where_ints: {parameters: {items: {length: count}}}
  demo_first:
    parameters: {items: {length: count}}
    require: {It must begin with 7: "items[:1] == (7,)"}
  demo_repeat:
    parameters: {text: {out: true, holds: str, capacity: room, length: returned}, room: {value: 4}}
    returns: {error_if: returned == -1, reason: "'it went wrong'"}
  demo_peek: {returns: {holds: bytes, length: 3 * which}}
  demo_scale: {out: [value], parameters: {alpha: {scalar: true}}}
"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("host"))
    project.write("demo.h", HEADER)
    project.compile(CODE)
    project.write_spec(SPEC, "prefixes: [demo]")
    return project.bind()


def read_only(values):
    values.flags.writeable = False
    return values


def test_c_gets_the_callers_own_memory(demo):
    values = np.zeros((4, 3), "int32")
    for each in values, values[2:], read_only(values.view()):
        assert demo.where(each) == demo.where_ints(each) == each.ctypes.data
    for other in bytearray(4), array.array("d", [1]), mmap.mmap(-1, 8), (ctypes.c_int * 2)():
        assert demo.where(other) == ctypes.addressof(ctypes.c_char.from_buffer(other))
    assert demo.where(text := b"text") == ctypes.cast(text, ctypes.c_void_p).value
    assert demo.where(b"") != 0


@pytest.mark.parametrize(
    "given",
    [[1, 2.0, 3], range(1, 4), np.array([1, 2, 3], "float32"), np.array([1, 0, 2, 0, 3.0])[::2]],
    ids=["list", "range", "float32", "strided"],
)
def test_what_c_only_reads_is_copied_if_it_must_be(demo, given):
    for output in np.zeros(3), array.array("d", [0] * 3), (ctypes.c_double * 3)():
        demo.twice(given, output)
        assert list(output) == [2, 4, 6]
    assert demo.listed(given) == (2, 4, 6)


@pytest.mark.parametrize(
    ("output", "error", "message"),
    [
        ([0.0] * 4, TypeError, "output must be a writable buffer"),
        (np.zeros(4, "float32"), TypeError, "must hold float64, not float32"),
        (np.zeros(4, "int64"), TypeError, "must hold float64, not int64"),
        (np.zeros(4, ">f8"), TypeError, "must hold float64"),
        (np.zeros(4, object), TypeError, "must hold float64"),
        (np.zeros(3), ValueError, "must have 4 items, not 3"),
        (np.zeros(8)[::2], ValueError, "must be contiguous"),
        (np.zeros((2, 2), order="F"), ValueError, "row-major"),
        (read_only(np.zeros(4)), ValueError, "must be writable"),
        (np.zeros(33, "uint8")[1:].view("float64"), ValueError, "must be aligned"),
    ],
)
def test_an_output_is_never_copied(demo, output, error, message):
    with pytest.raises(error, match=message):
        demo.twice(np.ones(4), output)


def test_inputs_that_are_refused(demo):
    for given, error in [("12", TypeError), (b"1234", TypeError), ([2**31], OverflowError)]:
        with pytest.raises(error, match="items"):
            demo.where_ints(given)
    with pytest.raises(TypeError, match="data"):
        demo.where(np.zeros(1, object))
    with pytest.raises(OverflowError, match="the length of data: 32768"):
        demo.where(bytes(2**15))


def test_an_output_lies_apart_from_the_inputs_unless_the_spec_allows_it(demo):
    values = np.ones(4)
    demo.negate(values, values)
    assert values.tolist() == [-1] * 4
    with pytest.raises(ValueError, match="output must not share memory with input"):
        demo.twice(values, values)
    with pytest.raises(ValueError, match="output must be input itself, or apart from it"):
        demo.negate(values[:3], values[1:])
    demo.twice(values[:2], values[2:])


def test_a_condition_sees_an_array_as_a_tuple(demo):
    assert demo.first(np.array([7, 8], "int32")) == 7
    with pytest.raises(ValueError, match="It must begin with 7"):
        demo.first([8])


def test_a_buffer_that_c_keeps_stays_in_place(demo):
    ring, values = demo.Ring(), array.array("f", [1, 2])
    held = sys.getrefcount(values)
    ring.watch(values)
    values[1] = 5
    assert ring.last() == 5
    with pytest.raises(BufferError):
        values.append(0)
    with pytest.raises(TypeError, match="must hold float32"):
        ring.watch(np.ones(2))  # a copy would not follow the array
    ring.watch([3, 4])
    gc.collect()
    assert (ring.last(), sys.getrefcount(values)) == (4, held)


def test_results(demo):
    assert (demo.repeat(0), demo.repeat(3), demo.repeat(4)) == ("", "xxx", "xxxx")
    assert (demo.peek(1), demo.peek(0), demo.scale(0.1)) == (b"a\0b", None, 0.1)
    with pytest.raises(rocbind.StatusError, match=r"\(-1\): it went wrong"):
        demo.repeat(-1)
    for times in 5, -2:
        with pytest.raises(rocbind.Error, match=f"gave a length of {times}, and had room for 4"):
            demo.repeat(times)


@pytest.mark.parametrize(
    ("prototype", "parameters", "message"),
    [
        ("double* v, int n", "v: {length: n}", "C may write to `double* v`"),
        ("int* v, int n", "v: {length: n}", "C may write to `int* v`"),
        ("void* v, int n", "v: {length: n}", "C may write to `void* v`"),
        ("const int* v", "v: {out: true}", "C does not write through `const int* v`"),
        ("const int* v, int n", "v: {length: n, access: write}", "C does not write through"),
        ("double* v, size_t count", "v: {out: true}", "count seems to count v"),
        ("int n, double* v", "v: {out: true}", "n seems to count v"),
        ("int v_len, int other, int* v", "v: {out: true}", "v_len seems to count v"),
        ("int n, const int* x, int* y", "x: {length: n}, y: {out: true}", "n seems to count y"),
        ("char* name", "name: {out: true}", "a `char*` is filled with text"),
        ("const double* a", "a: {scalar: \"'float32'\"}", "as float64, and as nothing else"),
        ("const float* a", "a: {scalar: \"'int32'\"}", "as float32, and as nothing else"),
        ("const void* a", "a: {scalar: true}", "does not tell its element type"),
        ("_Bool* v, int n", "v: {length: n, access: write}", "only plain numbers are written"),
    ],
)
def test_an_entry_that_would_corrupt_is_an_error(project, prototype, parameters, message):
    project.write("demo.h", f"#include <stddef.h>\nvoid call({prototype});")
    project.write_spec(f"functions: {{call: {{parameters: {{{parameters}}}}}}}")
    (line,) = project.refusal()
    assert line.startswith("demo.yaml:8: ")
    assert message in line


@pytest.mark.parametrize(
    ("prototype", "parameters"),
    [
        ("double* v, int n", "v: {length: n, access: read}"),
        ("double* total, int n", "total: {out: true, single: true}"),
        ("const double* x, int n, double* total", "x: {length: n}, total: {out: true}"),
        ("int* count, int size", "count: {out: true}"),
    ],
)
def test_entries_that_resemble_those(project, prototype, parameters):
    project.write("demo.h", f"void run({prototype});")
    project.write_spec(f"functions: {{run: {{parameters: {{{parameters}}}}}}}")
    assert "run" in project.bind().__all__


@pytest.mark.parametrize(
    "spec", [RING % "methods: {demo_ring_free: {}}", RING % "" + "functions: {demo_ring_free: {}}"]
)
def test_the_destroy_function_cannot_be_wrapped(project, spec):
    project.write("demo.h", HEADER)
    project.write_spec(spec)
    assert "demo_ring_free destroys a Ring, and `close()` would do so again" in project.refusal()[0]
