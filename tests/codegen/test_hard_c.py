"""Each hard part of C in a tiny header: compiled, compared with the compiler, and called."""

import ctypes
import math

import pytest

import rocbind
from rocbind.codegen.headers import parse
from rocbind.codegen.spec.schema import HeaderSpec

from .probe import assert_equals_compiler


@pytest.fixture
def bind(project):
    def bind(header, code="", spec="", library="", language="c"):
        project.write("demo.h", header)
        if code:
            project.compile(code, {"c": "gcc", "c++": "g++"}[language])
        project.write_spec(spec, library, f"language: {language}")
        package = project.bind()
        model = parse.parse(project.header, [], HeaderSpec(include="demo.h", language=language))
        assert_equals_compiler(
            package.raw, model, project.header, project.folder, (), language, project.skipped()
        )
        return package

    return bind


def test_anonymous_and_nested_structs_and_unions(bind, project):
    raw = bind(
        """
        typedef struct {
            char tag;
            union { int whole; struct { short low, high; }; };
            struct { double x; union { char c; long l; } inner; } named, *other;
            struct point { float x, y; } corners[2];
            enum { SMALL, LARGE };
        } shape;
        long read_shape(const shape* s);
        """,
        "long read_shape(const shape* s) { return s->high + s->named.inner.l + s->corners[1].y; }",
    ).raw
    shape = raw.shape(whole=7 << 16)
    shape.named.inner.l, shape.corners[1] = 100, raw.point(0, 20)
    assert (shape.low, shape.high, raw.LARGE) == (0, 7, 1)
    assert raw.read_shape(shape) == 127
    assert project.skipped() == {}


def test_arrays_of_several_dimensions(bind):
    raw = bind(
        """
        typedef int grid[2][3];
        struct cube { char tag; short cells[2][3][4]; double rest[]; };
        int corner(const grid g);
        int last(struct cube* c, int (*rows)[3], int flat[static 2]);
        """,
        """
        int corner(const grid g) { return g[1][2]; }
        int last(struct cube* c, int (*rows)[3], int flat[2]) {
            return c->cells[1][2][3] + rows[1][0] + flat[1];
        }
        """,
    ).raw
    grid, cube = raw.grid((1, 2, 3), (4, 5, 6)), raw.cube()
    cube.cells[1][2][3] = 100
    assert raw.corner(grid) == 6
    assert raw.last(cube, grid, (ctypes.c_int * 2)(0, 20)) == 124


BY_VALUE = {
    "integers": "struct { int a; char b[4]; long c; }",
    "floats": "struct { float a, b, c; }",
    "mixed": "struct { double a; int b, c; }",
    "three_bytes": "struct { char a, b, c; }",
    "nested": "struct { struct { float a[2]; } inner; float b, c; }",
    "matrix": "struct { float a[2][2]; }",
    "double_or_long": "union { double a; long b; }",
    "float_or_doubles": "union { float a; double b[2]; }",
    "tagged": "struct { float a; union { float b; int c; }; double d; }",
    "aligned": "struct __attribute__((aligned(8))) { float a, b; }",
    "packed_evenly": "struct __attribute__((packed)) { double a; float b; }",
    "large": "struct { double a[2][2]; long b; }",
    "large_union": "union { double a[3]; long b; }",
    "large_packed": "struct __attribute__((packed)) { char a; long b[3]; }",
}


def test_structs_passed_and_returned_by_value(bind, project):
    """The numbers around each value go astray if it takes the wrong registers."""
    prototypes = {name: f"{name} bump_{name}(int by, {name} v, double more)" for name in BY_VALUE}
    body = "{ for (int i = 0; i < sizeof v; i++) ((char*)&v)[i] += by + (int)more; return v; }"
    raw = bind(
        "".join(f"typedef {BY_VALUE[n]} {n};\n{text};\n" for n, text in prototypes.items()),
        "\n".join(f"{text} {body}" for text in prototypes.values()),
    ).raw
    assert project.skipped() == {}
    for name in BY_VALUE:
        record = getattr(raw, name)
        size = ctypes.sizeof(record)
        result = getattr(raw, f"bump_{name}")(2, record.from_buffer_copy(bytes(range(size))), 3.0)
        assert (type(result), bytes(result)) == (record, bytes(range(5, size + 5))), name
    with pytest.raises(ctypes.ArgumentError, match="expected matrix"):
        raw.bump_matrix(2, raw.floats(), 3.0)


def test_function_pointers(bind):
    raw = bind(
        """
        typedef int binary(int, int);
        typedef double (*unary)(double);
        struct holder;
        struct hooks { unary scale; long (*visit)(struct holder); };
        struct holder { long weight; struct hooks hooks; };
        int apply(binary f, int (*g)(void));
        unary pick(void);
        long visit(struct holder* h);
        """,
        """
        static double twice(double x) { return 2 * x; }
        int apply(binary f, int (*g)(void)) { return f(g(), 3); }
        unary pick(void) { return twice; }
        long visit(struct holder* h) { return h->hooks.scale(h->hooks.visit(*h)); }
        """,
    ).raw
    assert raw.apply(raw.binary(lambda a, b: a - b), raw.apply.argtypes[1](lambda: 10)) == 7
    assert raw.pick()(1.5) == 3
    visitor = dict(raw.hooks._fields_)["visit"](lambda holder: holder.weight + 1)
    assert raw.visit(raw.holder(20, raw.hooks(raw.pick(), visitor))) == 42


def test_bool_and_unnamed_parameters(bind):
    demo = bind(
        "#include <stdbool.h>\nbool either(bool, bool);\nint less(int, int arg0);",
        "bool either(bool a, bool b) { return a || b; }\nint less(int a, int b) { return a - b; }",
        "functions: {either: {}, less: {}}",
    )
    assert demo.raw.either(False, True) is True
    assert demo.either(False, arg1=False) is False
    assert demo.less(5, arg0=2) == 3
    with pytest.raises(ValueError, match="arg0"):
        demo.either(2, True)


def test_names_that_python_reserves_or_that_begin_with_a_digit(bind, project):
    demo = bind(
        """
        typedef enum { DEMO_DIM_1D, DEMO_DIM_2D, None, True } demo_dim;
        typedef struct { int from, in; } Union;
        typedef int c_int;
        #define pass 3
        int lambda(Union* span);
        int demo_import(c_int class, int self, int c_double, double range);
        demo_dim demo_3d(void);
        """,
        """
        int lambda(Union* span) { return span->in - span->from; }
        int demo_import(int a, int b, int c, double d) { return a + b + c + d; }
        demo_dim demo_3d(void) { return DEMO_DIM_2D; }
        """,
        """
        enums: {Dim: {type: demo_dim, prefix: DEMO_DIM_}}
        functions: {demo_import: {}, demo_3d: {}}
        """,
        "prefixes: [demo]",
    )
    raw = demo.raw
    span = raw.Union_(from_=2, in_=9)
    assert (raw.lambda_(span), getattr(span, "from"), raw.pass_, raw.None_) == (7, 2, 3, 2)
    assert demo.import_(class_=1, self_=2, c_double_=3, range_=4) == 10
    assert demo.n3d() is demo.Dim.DIM_2D
    assert list(demo.Dim.__members__) == ["DIM_1D", "DIM_2D", "NONE", "TRUE"]
    assert project.skipped() == {}


def test_tags_that_share_a_name_with_something_else(bind):
    raw = bind(
        """
        struct stat2 { long size; };
        long stat2(struct stat2* s);
        struct pair { char a; };
        typedef struct { double a, b; } pair;
        struct outer { struct { char c; } part; };
        struct outer_part { long l; };
        """,
        "long stat2(struct stat2* s) { return s->size; }",
    ).raw
    assert raw.stat2(raw.struct_stat2(5)) == 5
    sizes = map(ctypes.sizeof, (raw.struct_pair, raw.pair, raw.outer, raw.outer_part))
    assert list(sizes) == [1, 16, 1, 8]


def test_negative_and_wide_enumerators_round_trip(bind):
    demo = bind(
        """
        typedef enum { LOW = -1, LEAST = -2147483647 - 1 } sign;
        typedef enum { BIT = 1, TOP = 1U << 31 } high;
        typedef enum { UNDER = -1, OVER = 1U << 31 } both;
        sign same_sign(sign v); high same_high(high v); both same_both(both v);
        """,
        "".join(f"{e} same_{e}({e} v) {{ return v; }}" for e in ("sign", "high", "both")),
        """
        enums: {Sign: {type: sign}, High: {type: high}, Both: {type: both}}
        functions: {same_sign: {}, same_high: {}, same_both: {}}
        """,
    )
    assert (demo.Sign.LEAST, demo.High.TOP, demo.Both.OVER) == (-(2**31), 2**31, 2**31)
    for name in ("Sign", "High", "Both"):
        for member in getattr(demo, name):
            assert getattr(demo, f"same_{name.lower()}")(member) is member


def test_cpp_enums_overloads_and_namespaces(bind, project):
    raw = bind(
        """
        #include <cstdint>
        enum mask : std::uint32_t { TOP = 1U << 31 };
        struct nothing {};
        extern "C" mask same(mask m);
        mask same(mask m, int);
        namespace detail { int hidden(int); }
        """,
        "mask same(mask m) { return m; }",
        language="c++",
    ).raw
    assert raw.same(raw.TOP) == raw.TOP == 2**31
    assert project.skipped() == {"hidden": "it has C++ linkage"}


def test_macros_with_casts_and_shifts(bind, project):
    raw = bind(
        r"""
        #include <math.h>
        #include <stddef.h>
        #include <stdint.h>
        #define BEGIN {
        #define STARTS BEGIN
        #define BIT(n) (1ULL << (n))
        #define TERA ((size_t)1 << 40)
        #define TOP BIT(63)
        #define ALL ((uint32_t)-1)
        #define WRAPPED ((int8_t)200)
        #define LETTER 'a'
        #define TENTH 0.1f
        #define ENDLESS INFINITY
        #define BYTES sizeof(int[4])
        #define NO_HANDLE ((void*)-1)
        #define TEXT ("caf\xc3\xa9" "\0\"\\\n")
        #define WIDE L"abc"
        #define LATIN "\xe9"
        #define HUGE_NUMBER ((__int128)1 << 100)
        #define PAIR 1, 2
        #define TYPE unsigned int
        #define GONE 1
        #undef GONE
        size_t tera(void);
        """,
        "size_t tera(void) { return TERA; }",
    ).raw
    assert raw.TERA == raw.tera() == 2**40
    assert (raw.TOP, raw.ALL, raw.WRAPPED, raw.LETTER) == (2**63, 2**32 - 1, -56, 97)
    assert (math.inf, 16, -1, 'café\0"\\\n') == (raw.ENDLESS, raw.BYTES, raw.NO_HANDLE, raw.TEXT)
    others = ["BEGIN", "STARTS", "WIDE", "LATIN", "HUGE_NUMBER", "PAIR", "TYPE", "GONE"]
    reasons = dict.fromkeys(others, "it is not a constant") | {"BIT": "it takes arguments"}
    assert project.skipped() == reasons


def test_a_macro_that_renames_a_function(bind):
    demo = bind(
        """
        int get(void);
        #define get get_v2
        int get(void);
        #define VERSIONED(name) name ## _v3
        #define put VERSIONED(put)
        #define store put
        int put(void);
        int labelled(void) __asm__("labelled_v4");
        """,
        """
        int get(void) { return 2; }
        int put(void) { return 3; }
        int labelled(void) { return 4; }
        #undef get
        int get(void) { return 1; }
        """,
        "functions: {get: {name: get}}",
    )
    raw = demo.raw
    assert (raw.get(), raw.get_v2(), demo.get()) == (2, 2, 2)
    assert (raw.put(), raw.store(), raw.put_v3(), raw.labelled()) == (3, 3, 3, 4)


def test_variadic_functions_are_bound_and_inline_ones_are_listed(bind, project):
    raw = bind(
        """
        #include <stdarg.h>
        #include <string.h>
        double total(int count, ...);
        int forward(const char* format, va_list rest);
        static inline int length(const char* text) { return strlen(text); }
        """,
        """
        double total(int count, ...) {
            va_list rest; va_start(rest, count);
            double sum = 0;
            while (count--) sum += va_arg(rest, double);
            return sum;
        }
        """,
    ).raw
    assert raw.total(2, ctypes.c_double(1.5), ctypes.c_double(2)) == 3.5
    assert raw.forward.argtypes == (ctypes.c_char_p, ctypes.c_void_p)
    assert project.skipped() == {
        "length": "it is defined in the header, so the library does not export it",
    }


def test_packed_aligned_and_unusual_fields_keep_the_compilers_layout(bind, project):
    raw = bind(
        """
        #include <complex.h>
        #include <stdalign.h>
        #include <stdarg.h>
        #include <sys/time.h>
        #include <time.h>
        struct __attribute__((packed)) tight { char a; long b; };
        #pragma pack(push, 2)
        struct half { char a; long b; };
        #pragma pack(pop)
        struct spaced { char a; alignas(16) int b; char c; };
        union roomy { alignas(16) char a; short b; };
        struct one_packed { char a; int b __attribute__((packed)); char c; };
        struct unusual { char a; double complex z; __int128 big; _Float16 h[3]; va_list rest; };
        struct system { struct timespec spec; struct timeval value; struct tm parts; };
        long add(struct tight* t, struct half* h, struct spaced* s, struct system* y);
        """,
        """
        long add(struct tight* t, struct half* h, struct spaced* s, struct system* y) {
            return t->b + h->b + s->b + y->parts.tm_isdst;
        }
        """,
    ).raw
    system = raw.system(parts=raw.tm(tm_isdst=4000))
    assert raw.add(raw.tight(b=1), raw.half(b=20), raw.spaced(b=300), system) == 4321
    assert project.skipped() == {}


def test_bit_fields(bind, project):
    raw = bind(
        """
        typedef enum { OFF, ON = 3 } state;
        struct bits { char a : 3; long b : 40; int : 0; unsigned from : 1; _Bool d : 1; short e; };
        struct __attribute__((packed)) tight { char a; unsigned long wide : 64; state s : 2; };
        struct holder { char first; union { struct { int low : 4, high : 4; }; char both; }; };
        typedef struct { float x; unsigned y : 5; double z; } small;
        long add(struct bits b, struct tight* t, struct holder h);
        small doubled(small s);
        """,
        """
        long add(struct bits b, struct tight* t, struct holder h) {
            return b.a + b.b + b.from + b.e + t->s + h.high;
        }
        small doubled(small s) { return (small){2 * s.x, 2 * s.y, 2 * s.z}; }
        """,
    ).raw
    bits, holder = raw.bits(-1, 2**35, 1, True, e=20), raw.holder(high=-3)
    assert raw.add(bits, raw.tight(s=raw.ON), holder) == 2**35 + 20
    assert (bits.a, bits.d, getattr(bits, "from"), holder.both) == (-1, True, 1, b"\xd0")
    twice = raw.doubled(raw.small(1.5, 9, 4))
    assert (twice.x, twice.y, twice.z, project.skipped()) == (3, 18, 8, {})


def test_members_of_no_size_and_packed_structs_that_are_aligned(bind, project):
    raw = bind(
        """
        struct mark { long at[0]; };
        struct nothing {};
        struct marked { char kind; struct mark mark; char flag; struct nothing none; char last; };
        struct flexible { int n; union { struct { struct {} empty; short items[]; }; char one; }; };
        struct __attribute__((packed, aligned(4))) both { char a; int b; };
        union __attribute__((packed, aligned(2))) either { char a; long b; };
        struct spaced { char a; int b __attribute__((aligned(16))); };
        typedef long loose __attribute__((aligned(2)));
        typedef struct { long a, b; } even __attribute__((aligned(16)));
        typedef struct { long a; } odd __attribute__((aligned(16)));
        struct with_loose { char a; loose b; };
        """
    ).raw
    assert (raw.marked.flag.offset, raw.spaced(b"a", 2).b, raw.both(b"a", 2).b) == (8, 2, 2)
    assert project.skipped() == {
        "loose": "ctypes has no long aligned to 2",
        "odd": "ctypes cannot express its layout",
    }


def test_arrays_of_characters_keep_what_follows_a_nul(bind):
    raw = bind(
        """
        #include <wchar.h>
        typedef struct { char id[6]; union { wchar_t wide[3]; int n; }; } tag;
        tag made(void);
        """,
        "tag made(void) { return (tag){{1, 0, 2}, {{L'a', 0, L'b'}}}; }",
    ).raw
    made = raw.made()
    assert (made.id, made.wide) == (b"\1\0\2", "a\0b")
    assert bytes(raw.tag(made.id, wide=made.wide)) == bytes(made)
    made.id = b"x"
    assert made.id == b"x"
    with pytest.raises(ValueError, match="7 bytes do not fit"):
        made.id = bytes(7)


def test_a_macro_hides_an_enumerator(bind, project):
    project.write("other.h", "enum kind { TCP, UDP, KINDS };\n#define KINDS (KINDS - 1)\n")
    raw = bind(
        """
        #include "other.h"
        enum { SAME = 4, LAST, CALLED, TWICE };
        #define SAME SAME
        #define LAST (LAST - 1)
        #define CALLED count()
        #define TWICE(x) (2 * x)
        int count(void), use(enum kind);
        """
    ).raw
    assert (raw.SAME, raw.LAST, raw.KINDS, raw.TWICE) == (4, 4, 1, 7)
    assert ("CALLED" in project.skipped(), hasattr(raw, "CALLED")) == (True, False)


def test_variables(bind, project):
    raw = bind(
        """
        struct point { int x, y; };
        struct hidden;
        extern int counter, renamed __asm__("counter"), absent;
        extern struct point origin;
        extern const char version[], *names[];
        extern struct hidden thing;
        extern _Thread_local int mine;
        static const int local = 1;
        int count(void);
        """,
        """
        int counter = 5;
        struct point origin = {1, 2};
        const char version[] = "1.0", *names[] = {"a", "b"};
        struct hidden { long n; } thing = {9};
        int count(void) { return counter; }
        """,
    ).raw
    raw.counter.value += 1
    assert (raw.count(), raw.renamed.value, raw.origin.y) == (6, 6, 2)
    assert (raw.version.value, raw.names[1]) == (b"1.0", b"b")
    assert ctypes.c_long.from_address(raw.thing.value).value == 9
    assert list(project.skipped()) == ["local", "mine"]
    with pytest.raises(rocbind.UnsupportedError, match="absent needs a Demo that exports it"):
        raw.absent  # noqa: B018


def test_what_ctypes_cannot_express_is_skipped_by_name(bind, project):
    raw = bind(
        """
        struct __attribute__((aligned(64))) line { int a; };
        struct holder { struct line line; };
        struct __attribute__((packed)) tight { char a; int b; };
        typedef __attribute__((ms_abi)) int (*foreign_t)(int);
        int by_pointer(struct line* l);
        int line_by_value(struct line l);
        int tight_by_value(struct tight t);
        float _Complex conjugate(float _Complex z);
        __attribute__((ms_abi)) int foreign(int a);
        __attribute__((sysv_abi)) int native(foreign_t f);
        """,
        "int by_pointer(struct line* l) { return l->a; }",
    ).raw
    assert raw.by_pointer(bytes([3] + [0] * 63)) == 3
    assert raw.native.argtypes == (ctypes.c_void_p,)
    assert project.skipped() == {
        "line": "ctypes cannot align it to 64 bytes",
        "holder": "ctypes cannot align it to 64 bytes",
        "line_by_value": "it needs line, which is skipped",
        "tight_by_value": "ctypes cannot pass tight by value",
        "conjugate": "ctypes has no _Complex float",
        "foreign": "it has another calling convention",
    }
    assert not any(hasattr(raw, name) for name in project.skipped())


def test_another_byte_order_is_refused(project):
    project.write("demo.h", 'struct __attribute__((scalar_storage_order("big-endian"))) s {};')
    project.write_spec()
    assert project.refusal() == ["demo.h:1: fields with a byte order of their own cannot be bound"]


def test_a_wrapper_takes_and_gives_characters_as_numbers(bind):
    demo = bind(
        "#include <wchar.h>\nchar before(char c);\nwchar_t after(wchar_t c);",
        "char before(char c) { return c - 1; }\nwchar_t after(wchar_t c) { return c + 1; }",
        "functions: {before: {}, after: {}}",
    )
    assert (demo.before(-1), demo.after(0x10000), demo.raw.before(b"b")) == (-2, 0x10001, b"a")


@pytest.mark.parametrize("language", ["c", "c++"])
def test_a_header_that_asks_for_the_compilers_version(bind, language):
    header = """
        #include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        #if __GNUC__ >= 5 && defined(__STDC_IEC_559__)
        typedef long word;
        #else
        typedef int word;
        #endif
        struct pair { word __class__, from_param; };
        """
    assert ctypes.sizeof(bind(header, language=language).raw.pair) == 16
