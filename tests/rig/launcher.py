"""The scripts that start Python, and the kernel compiler, for a library on the stand-in."""

import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from . import cache, standin_build
from .clang import clang

# Kernels that cannot be built for a CPU.
_DISABLED_SOLVERS = {
    "MIOPEN_DEBUG_GCN_ASM_KERNELS": "0",  # GPU assembly.
    "MIOPEN_DEBUG_AMD_WINOGRAD_RXS_F2X3_G1": "0",  # Assembly that fusion plans would still pick.
}


def python_script(release: str, include: Path, libmiopen: Path) -> Path:
    standin = standin_build.build(release, include, libmiopen)
    scripts = {
        "python": _python(release, libmiopen.parent, standin),
        "compile-kernel": _compile_kernel(include, standin),
    }
    return _store(release, scripts)


def with_environment(label: str, python: Path, environment: Mapping[str, object]) -> Path:
    """A script that sets these variables, and then starts another."""
    script = f'#!/bin/sh\n{_exports(environment)}\nexec {_quote(python)} "$@"\n'
    return _store(label, {"python": script})


def _store(label: str, scripts: Mapping[str, str]) -> Path:
    def write(folder: Path) -> None:
        for name, text in scripts.items():
            (folder / name).write_text(text)
            (folder / name).chmod(0o755)

    return cache.entry(f"launchers/{label}-{cache.digest(*scripts.values())}", write) / "python"


def _python(release: str, debian_libraries: Path, standin: Path) -> str:
    # MIOpen's default is the user's real GPU cache, and it would not notice a changed stand-in.
    kernels = cache.root() / "kernels" / standin.name
    environment = {
        "ROCBIND_TEST_MIOPEN": release,
        "ROCBIND_TEST_STANDIN": "1",
        "MIOPEN_CUSTOM_CACHE_DIR": kernels / "code",
        "MIOPEN_USER_DB_PATH": kernels / "database",
        "ROCBIND_CACHE_DIR": kernels / "own",
        **_DISABLED_SOLVERS,
    }
    library_path = f"{standin / 'lib'}:{debian_libraries}"
    return f"""\
#!/bin/sh
{_exports(environment)}
here=$(cd "${{0%/*}}" && pwd)
export ROCBIND_TEST_PYTHON="$here/python" STANDIN_COMPILER="$here/compile-kernel"
unset MIOPEN_DEVICE_ARCH  # It turns launches off.
# MIOpen needs a newer C library than the machine's, and so its loader. Unlike LD_* variables,
# these options do not reach child processes. Python finds its virtual environment by argv[0].
exec {_quote(debian_libraries / "ld-linux-x86-64.so.2")} \\
    --library-path {_quote(library_path)}"${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}" \\
    --preload {standin_build.POPEN_LIBRARY} \\
    --argv0 {_quote(sys.executable)} {_quote(os.path.realpath(sys.executable))} "$@"
"""


def _compile_kernel(include: Path, standin: Path) -> str:
    compiler = clang()
    (runtime,) = standin.glob("lib/libamdhip64.so.*")
    environment = {
        "STANDIN_CLANG": compiler.program,
        "STANDIN_CLANG_LIBRARY_PATH": compiler.library_path,
        "STANDIN_ROCM_INCLUDE": include,
        "STANDIN_RUNTIME": runtime,
        "STANDIN_OBJECTS": cache.root() / "kernels" / "objects",
    }
    return f"""\
#!/bin/sh
{_exports(environment)}
exec {_quote(sys.executable)} -I -S {_quote(standin / "compiler/compile_kernel.py")} "$@"
"""


def _exports(environment: Mapping[str, object]) -> str:
    return "\n".join(f"export {name}={_quote(value)}" for name, value in environment.items())


def _quote(word: object) -> str:
    return shlex.quote(str(word))
