"""The stand-in kernel compiler: `compile_kernel.py OPTIONS SOURCE -o OUTPUT`, as MIOpen calls it.

It writes a shared library for the CPU. A launch passes one untyped buffer of arguments, so each
kernel gets two wrappers that unpack it: standin_run_NAME calls the kernel, and
standin_pointers_NAME shows its pointer arguments to the runtime.

The working folder is private to one compilation. The rig's launcher sets the STANDIN_* variables.
"""

import os
import re
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

INCLUDE = Path(__file__).parent / "include"

COMMON_OPTIONS = [
    *("-O1", "-fPIC", "-fno-strict-aliasing"),
    # Kernels load vectors from addresses that a GPU accepts and aligned SSE loads do not.
    "-fmax-type-align=1",
    *("-Wno-everything", "-ferror-limit=6", "-fno-caret-diagnostics"),
]
# These would steer the sources away from the stand-in's headers, or clash with clang's own.
DROPPED_MACROS = (
    "__HIP_PLATFORM",
    "__OPENCL_VERSION__",
    "__IMAGE_SUPPORT__",
    "MIOPEN_DONT_USE_HIP_RUNTIME_HEADERS",
)

OPENCL_KERNEL = re.compile(
    r"^define [^@\n]*spir_kernel void @(\w+)\((.*?)\) (?:local_unnamed_addr )?#", re.MULTILINE
)
IR_TYPE = re.compile(r"<.*?>|\S+")
# hip_runtime.h turns __global__ into this marker.
HIP_MARKER = "STANDIN_KERNEL"
HIP_KERNEL = re.compile(HIP_MARKER + r"(\s+void\s+)(\w+)")
UNROLLING = re.compile(r"^\s*#pragma unroll.*", re.MULTILINE)  # which is slow to compile


def clang(*arguments: str) -> None:
    environment = {**os.environ, "LD_LIBRARY_PATH": os.environ["STANDIN_CLANG_LIBRARY_PATH"]}
    command = [os.environ["STANDIN_CLANG"], *COMMON_OPTIONS, *arguments]
    if subprocess.run(command, env=environment).returncode != 0:
        sys.exit("stand-in: the kernel does not compile for the CPU")


def link(source: Path, *options: str, output: str) -> None:
    """The releases share most kernels, so each is compiled once. Only its runtime differs."""
    recipe = repr((os.environ["STANDIN_CLANG"], COMMON_OPTIONS, options, source.read_text()))
    stored = Path(os.environ["STANDIN_OBJECTS"], f"{sha256(recipe.encode()).hexdigest()}.o")
    if not stored.exists():
        stored.parent.mkdir(parents=True, exist_ok=True)
        clang(*options, "-c", str(source), "-o", str(stored))  # which renames it into place
    runtime = os.environ["STANDIN_RUNTIME"]
    # With -Bsymbolic, a function that shares its name with one in the process is still its own.
    clang(str(stored), "-shared", "-s", "-Wl,-Bsymbolic", runtime, "-lm", "-o", output)


def macro_options(options: list[str]) -> list[str]:
    """MIOpen's -D options. The rest describe a GPU."""
    words = iter(options)
    macros = [word[2:] or next(words) for word in words if word.startswith("-D")]
    return [f"-D{macro}" for macro in macros if not macro.startswith(DROPPED_MACROS)]


def compile_opencl(source: str, macros: list[str], output: str) -> None:
    """OpenCL C has no templates to deduce argument types, so the wrappers are written in IR."""
    ir_file = Path("standin-kernel.ll")
    clang(
        *("-x", "cl", "-cl-std=CL2.0", "-cl-no-stdinc", *macros),
        *("-include", str(INCLUDE / "opencl_builtins.h")),
        *("-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", source, "-o", str(ir_file)),
    )
    ir = ir_file.read_text()
    wrappers = [opencl_wrappers(name, parameters) for name, parameters in OPENCL_KERNEL.findall(ir)]
    declaration = "declare void @standin_report_pointer(ptr, i32)\n"
    ir_file.write_text("\n".join([ir.replace("spir_kernel ", ""), *wrappers, declaration]))
    link(ir_file, output=output)


def opencl_wrappers(kernel: str, parameters: str) -> str:
    if "byval" in parameters:
        sys.exit(f"stand-in: {kernel} takes a struct, which OpenCL wrappers cannot unpack")
    types = [IR_TYPE.findall(parameter)[0] for parameter in parameters.split(",") if parameter]
    # MIOpen packs arguments at their natural alignment, just as a struct of them is laid out.
    layout = "{" + ", ".join(types) + "}"
    loads, values, reports = [], [], []
    for index, type_ in enumerate(types):
        loads.append(f"%field{index} = getelementptr {layout}, ptr %buffer, i32 0, i32 {index}")
        loads.append(f"%value{index} = load {type_}, ptr %field{index}, align 1")
        values.append(f"{type_} %value{index}")
        if type_ == "ptr":
            reports.append(f"call void @standin_report_pointer(ptr %value{index}, i32 {index})")

    def define(name: str, body: list[str]) -> str:
        return "\n".join([f"define void @{name}(ptr %buffer) {{", *loads, *body, "ret void", "}\n"])

    call = f"call void @{kernel}({', '.join(values)})"
    return define(f"standin_run_{kernel}", [call]) + define(f"standin_pointers_{kernel}", reports)


def compile_hip(source: str, macros: list[str], output: str) -> None:
    """Macros decide which kernels exist and name them, so they are found after preprocessing."""
    preprocessed = Path("standin-kernel.ii")
    wave_size = 64 if os.environ.get("STANDIN_ARCH", "").startswith("gfx9") else 32
    clang(
        *("-x", "c++", "-std=c++17", f"-DSTANDIN_WAVE_SIZE={wave_size}", *macros),
        # The real headers come last: only rocRAND's are wanted, not hip/.
        *("-I.", f"-I{INCLUDE}", "-idirafter", os.environ["STANDIN_ROCM_INCLUDE"]),
        *("-include", "hip/hip_runtime.h", "-E", "-P", source, "-o", str(preprocessed)),
    )
    text = UNROLLING.sub("", preprocessed.read_text())
    kernels = dict.fromkeys(name for _, name in HIP_KERNEL.findall(text))
    # Renamed, because a wrapper cannot deduce the arguments of an overloaded name.
    text = HIP_KERNEL.sub(r"\1standin_kernel_\2", text).replace(HIP_MARKER, "")
    preprocessed.write_text(text + "".join(map(hip_wrappers, kernels)))
    link(preprocessed, "-std=c++17", "-fno-exceptions", "-fno-threadsafe-statics", output=output)


def hip_wrappers(kernel: str) -> str:
    return f"""
extern "C" void standin_run_{kernel}(const char* buffer) {{
    standin::call(standin_kernel_{kernel}, buffer);
}}
extern "C" void standin_pointers_{kernel}(const char* buffer) {{
    standin::report_pointers(standin_kernel_{kernel}, buffer);
}}
"""


def main(arguments: list[str]) -> None:
    position = arguments.index("-o")
    source, output = arguments[position - 1], arguments[position + 1]
    if source.endswith(".cl"):
        compile_opencl(source, macro_options(arguments), output)
    elif source.endswith(".cpp"):
        compile_hip(source, macro_options(arguments), output)
    else:
        sys.exit(f"stand-in: {source} is neither OpenCL C nor HIP C++")


if __name__ == "__main__":
    main(sys.argv[1:])
