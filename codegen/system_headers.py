"""Stand-ins for the system headers, so that a model does not depend on the machine."""

TARGET = "x86_64-unknown-linux-gnu"


def _integer_types() -> str:
    lines = []
    for bits, base in {8: "char", 16: "short", 32: "int", 64: "long"}.items():
        lines += [
            f"typedef signed {base} int{bits}_t, int_least{bits}_t;",
            f"typedef unsigned {base} uint{bits}_t, uint_least{bits}_t;",
            f"#define INT{bits}_MAX __INT{bits}_MAX__",
            f"#define INT{bits}_MIN (-__INT{bits}_MAX__ - 1)",
            f"#define UINT{bits}_MAX __UINT{bits}_MAX__",
            f"#define INT{bits}_C(value) value{' ## L' * (bits == 64)}",
            f"#define UINT{bits}_C(value) value{ {32: ' ## U', 64: ' ## UL'}.get(bits, '') }",
        ]
    return "\n".join(lines)


def _limits() -> str:
    lines = ["#define CHAR_BIT 8", "#define CHAR_MAX SCHAR_MAX", "#define CHAR_MIN SCHAR_MIN"]
    for name, builtin, suffix in [
        ("SCHAR", "SCHAR", ""),
        ("SHRT", "SHRT", ""),
        ("INT", "INT", "U"),
        ("LONG", "LONG", "UL"),
        ("LLONG", "LONG_LONG", "ULL"),
    ]:
        unsigned = "UCHAR" if name == "SCHAR" else f"U{name}"
        lines += [
            f"#define {name}_MAX __{builtin}_MAX__",
            f"#define {name}_MIN (-__{builtin}_MAX__ - 1)",
            f"#define {unsigned}_MAX (__{builtin}_MAX__ * 2{suffix} + 1)",
        ]
    return "\n".join(lines)


_C_HEADERS = {
    "assert.h": "#define assert(condition) ((void)0)",
    "ctype.h": "",
    "errno.h": "",
    "float.h": "\n".join(
        f"#define {kind}_{limit} __{kind}_{limit}__"
        for kind in ("FLT", "DBL")
        for limit in ("MIN", "MAX", "EPSILON")
    ),
    "inttypes.h": "#include <stdint.h>",
    "limits.h": _limits(),
    "math.h": "double fabs(double), sqrt(double); float fabsf(float), sqrtf(float);",
    "stdarg.h": "typedef __builtin_va_list va_list;",
    "stdbool.h": """
        #ifndef __cplusplus
        #define bool _Bool
        #define true 1
        #define false 0
        #endif""",
    "stddef.h": """
        typedef unsigned long size_t;
        typedef long ptrdiff_t;
        #ifndef __cplusplus
        typedef int wchar_t;
        #endif
        #define NULL 0
        #define offsetof(type, member) __builtin_offsetof(type, member)""",
    "stdint.h": f"""
        {_integer_types()}
        typedef long intptr_t, intmax_t;
        typedef unsigned long uintptr_t, uintmax_t;
        #define SIZE_MAX __SIZE_MAX__""",
    "stdio.h": "#include <stddef.h>\ntypedef struct FILE FILE;",
    "stdlib.h": "#include <stddef.h>",
    "string.h": """
        #include <stddef.h>
        void *memset(void*, int, size_t), *memcpy(void*, const void*, size_t);""",
    "time.h": "#include <sys/types.h>",
    "wchar.h": "#include <stddef.h>",
    "unistd.h": "#include <sys/types.h>",
    "sys/types.h": """
        #include <stddef.h>
        #include <stdint.h>
        typedef long ssize_t, off_t, time_t;""",
}
_CPP_NAMES = ("assert", "float", "limits", "math", "stdarg", "stddef", "stdint", "stdio", "stdlib")

SYSTEM_HEADERS = {
    name: f"#pragma once\n{text}\n"
    for name, text in (_C_HEADERS | {f"c{c}": f"#include <{c}.h>" for c in _CPP_NAMES}).items()
}
