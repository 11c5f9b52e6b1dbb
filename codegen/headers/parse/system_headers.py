"""Stand-ins for the system headers, so that a model does not depend on the machine."""

TARGET = "x86_64-unknown-linux-gnu"


def _integer_types() -> str:
    lines = []
    for bits, base in {8: "char", 16: "short", 32: "int", 64: "long"}.items():
        fast = "char" if bits == 8 else "long"
        lines += [
            f"typedef signed {base} int{bits}_t, int_least{bits}_t;",
            f"typedef unsigned {base} uint{bits}_t, uint_least{bits}_t;",
            f"typedef signed {fast} int_fast{bits}_t;",
            f"typedef unsigned {fast} uint_fast{bits}_t;",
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
    "assert.h": "#ifndef __cplusplus\n#define static_assert _Static_assert\n#endif",
    "ctype.h": "",
    "errno.h": "",
    "float.h": "\n".join(
        f"#define {kind}_{limit} __{kind}_{limit}__"
        for kind in ("FLT", "DBL")
        for limit in ("MIN", "MAX", "EPSILON")
    ),
    "inttypes.h": "#include <stdint.h>",
    "limits.h": _limits(),
    "math.h": """
        #define INFINITY __builtin_inff()
        #define NAN __builtin_nanf("")
        #define HUGE_VAL __builtin_huge_val()""",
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
        #define SIZE_MAX __SIZE_MAX__
        #define INTPTR_MAX __INTPTR_MAX__
        #define UINTPTR_MAX __UINTPTR_MAX__""",
    "stdalign.h": """
        #ifndef __cplusplus
        #define alignas _Alignas
        #define alignof _Alignof
        #endif""",
    "stdio.h": "#include <stdarg.h>\n#include <sys/types.h>\ntypedef struct FILE FILE;",
    "stdlib.h": "#include <sys/types.h>",
    "stdnoreturn.h": "#define noreturn _Noreturn",
    "string.h": "#include <stddef.h>",
    "complex.h": "#ifndef __cplusplus\n#define complex _Complex\n#endif",
    "pthread.h": "#include <time.h>\ntypedef unsigned long pthread_t;",
    "signal.h": "#include <sys/types.h>\ntypedef int sig_atomic_t;",
    "time.h": """
        #include <sys/types.h>
        struct timespec { time_t tv_sec; long tv_nsec; };
        struct tm {
            int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
            long tm_gmtoff;
            const char* tm_zone;
        };""",
    "uchar.h": """
        #ifndef __cplusplus
        typedef unsigned short char16_t;
        typedef unsigned int char32_t;
        #endif""",
    "wchar.h": "#include <stddef.h>\ntypedef unsigned int wint_t;",
    "sys/time.h": "#include <time.h>\nstruct timeval { time_t tv_sec; long tv_usec; };",
    "sys/types.h": """
        #include <stddef.h>
        #include <stdint.h>
        typedef long ssize_t, off_t, off64_t, time_t, clock_t;
        typedef int pid_t;
        typedef unsigned int mode_t, uid_t, gid_t;
        typedef unsigned long dev_t, ino_t;""",
    **dict.fromkeys(("fcntl.h", "strings.h", "sys/stat.h", "unistd.h"), "#include <sys/types.h>"),
}
_CPP_NAMES = (
    *("assert", "ctype", "errno", "float", "inttypes", "limits", "math", "stdarg"),
    *("stdbool", "stddef", "stdint", "stdio", "stdlib", "string", "time", "wchar"),
)
_CPP_HEADERS = {f"c{name}": f"#include <{name}.h>" for name in _CPP_NAMES}
_CPP_HEADERS["cstddef"] += "\nnamespace std { using ::size_t, ::ptrdiff_t; }"
_CPP_HEADERS["cstdint"] += "\nnamespace std { using ::intptr_t, ::uintptr_t; }" + "".join(
    f"\nnamespace std {{ using ::int{bits}_t, ::uint{bits}_t; }}" for bits in (8, 16, 32, 64)
)

SYSTEM_HEADERS = {
    name: f"#pragma once\n{text}\n" for name, text in (_C_HEADERS | _CPP_HEADERS).items()
}
