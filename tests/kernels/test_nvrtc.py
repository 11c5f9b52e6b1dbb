"""NVRTC needs no GPU to compile our kernels."""

from tests.rig.cublaslt_wheels import nvrtc
from tests.support import run_python


def test_the_kernels_compile(tmp_path):
    child = run_python(
        """
        from rocbind.device import cuda
        from rocbind.kernels.compiler import code_of

        cuda._platform.describe_device = lambda device: "9.0, a fake"
        macros = {"RANK": 6, "ALIGNMENT": 16, "PARTS": 2, "PART": "long long", "INDEX": "int"}
        print(code_of(cuda._platform, 0, "copy", macros)[:4])
        macros = {"RANK": 3, "ARRAYS": 2, "NUMBERS": 4, "WIDTH": 4, "REAL": "float", "INDEX": "int"}
        macros |= {"IS_SAMPLED": 0, "TARGET": "bfloat16", "SOURCES": "const float16* x,"}
        macros |= {"TABLE": 2}
        print(code_of(cuda._platform, 0, "elements", macros | {"FORMULA": "x[lane]"})[:4])
        """,
        ROCBIND_NVRTC_LIBRARY=str(nvrtc() / "lib/libnvrtc.so.13"),
        ROCBIND_CACHE_DIR=str(tmp_path),
    )
    assert child.stdout == "b'\\x7fELF'\n" * 2, child.stderr
