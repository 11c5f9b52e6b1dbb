"""The headers that this machine's C compiler would read."""

import os
import platform
import re
import shutil
import subprocess
from functools import cache

TARGET = f"{platform.machine()}-unknown-linux-gnu"
SEARCH_PATH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")

# Other libraries share /usr/include with the C library.
_C_LIBRARY = re.compile(
    r"(bits|sys|gnu|net|netinet|arpa|c\+\+)/.*|(aio|complex|ctype|dirent|dlfcn|errno|fcntl|fenv"
    r"|glob|grp|iconv|inttypes|langinfo|locale|math|netdb|poll|pthread|pwd|regex|sched|semaphore"
    r"|setjmp|signal|std\w+|strings?|termios|threads|time|uchar|unistd|wchar|wctype)\.h"
)
_KERNEL = ("linux/", "asm/", "asm-generic/")


@cache
def folders(language: str) -> tuple[str, ...]:
    """None if there is no compiler. Without one for C++, C's headers still serve."""
    if (compiler := shutil.which("cc") or shutil.which("gcc") or shutil.which("clang")) is None:
        return ()
    environment = {
        key: each for key, each in os.environ.items() if key not in SEARCH_PATH_VARIABLES
    }
    command = [compiler, f"-x{language}", "-E", "-v", os.devnull]
    told = subprocess.run(command, env=environment | {"LC_ALL": "C"}, capture_output=True).stderr
    if listed := re.search(r"<\.\.\.> search starts here:\n(.*)End of", os.fsdecode(told), re.S):
        return tuple(os.path.realpath(each.strip()) for each in listed[1].splitlines())
    return folders("c") if language != "c" else ()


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
