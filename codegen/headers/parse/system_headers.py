"""The headers and the macros that this machine's C compiler would use."""

import os
import platform
import re
import shutil
import subprocess
from functools import cache

TARGET = f"{platform.machine()}-unknown-linux-gnu"
STANDARDS = {"c": "gnu17", "c++": "gnu++17"}
SEARCH_PATH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")

# Other libraries share /usr/include with the C library.
_C_LIBRARY = re.compile(
    r"(bits|sys|gnu|net|netinet|arpa|c\+\+)/.*|(aio|complex|ctype|dirent|dlfcn|errno|fcntl|fenv"
    r"|glob|grp|iconv|inttypes|langinfo|locale|math|netdb|poll|pthread|pwd|regex|sched|semaphore"
    r"|setjmp|signal|std\w+|strings?|termios|threads|time|uchar|unistd|wchar|wctype)\.h"
)
_KERNEL = ("linux/", "asm/", "asm-generic/")

# What glibc expects of a recent GCC, and clang lacks.
_LACKING = "#define __malloc__(...) __malloc__\n"
_LAST_WITHOUT_FLOATS = 12  # from then on glibc takes them for types of their own in C++
_FLOATS = """
#define _Float32 float
#define _Float32x double
#define _Float64 double
#define _Float64x long double
#define _Float128 __float128
"""


@cache
def _asked(language: str) -> tuple[str, str]:
    """The compiler's own macros, and its account of its search. Empty if there is none."""
    if (compiler := shutil.which("cc") or shutil.which("gcc") or shutil.which("clang")) is None:
        return "", ""
    environment = {key: e for key, e in os.environ.items() if key not in SEARCH_PATH_VARIABLES}
    command = [
        compiler,
        f"-x{language}",
        f"-std={STANDARDS[language]}",
        "-E",
        "-dM",
        "-v",
        os.devnull,
    ]
    done = subprocess.run(command, env=environment | {"LC_ALL": "C"}, capture_output=True)
    return os.fsdecode(done.stdout), os.fsdecode(done.stderr)


@cache
def folders(language: str) -> tuple[str, ...]:
    """Without a compiler for C++, C's headers still serve."""
    if listed := re.search(r"<\.\.\.> search starts here:\n(.*)End of", _asked(language)[1], re.S):
        return tuple(os.path.realpath(each.strip()) for each in listed[1].splitlines())
    return folders("c") if language != "c" else ()


def predefined(language: str) -> str:
    """Macros with which clang takes the branches that GCC would. Empty if `cc` is not GCC."""
    macros = _asked("c")[0]
    if not macros or "__clang__" in macros:
        return ""
    if language == "c":
        return macros + _LACKING + _FLOATS
    # GCC's own C++ library must know that clang is reading it, so there little is changed.
    values = dict(
        re.findall(
            r"^#define (__GNUC(?:_MINOR|_PATCHLEVEL)?__|__STDC_IEC\w+) (\d+)L?$", macros, re.M
        )
    )
    values["__GNUC__"] = min(int(values["__GNUC__"]), _LAST_WITHOUT_FLOATS)
    return "".join(f"#undef {e}\n#define {e} {value}\n" for e, value in values.items()) + _LACKING


@cache
def is_standard(file: str, language: str) -> bool:
    """Whether it is the compiler's or the C library's. Their typedefs differ between machines."""
    homes = [each for each in folders(language) if file.startswith(f"{each}/")]
    if any("/lib/" in each or "/c++/" in each for each in homes):
        return True
    return any(_C_LIBRARY.fullmatch(file[len(each) + 1 :]) for each in homes)


def is_of_a_library(name: str, file: str, language: str) -> bool:
    """Whether `#include <name>` has found the installed header of some other library."""
    is_installed = file.startswith(tuple(f"{each}/" for each in folders(language)))
    is_system = is_standard(file, language) or name.startswith(_KERNEL)
    return is_installed and "/" in name and not is_system
