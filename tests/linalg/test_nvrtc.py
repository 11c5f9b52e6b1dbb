"""NVRTC needs no GPU to compile our kernels."""

from tests.rig.cublaslt_wheels import nvrtc
from tests.support import run_python


def test_the_copy_kernel_compiles(tmp_path):
    child = run_python(
        """
        from rocbind.device import cuda
        from rocbind.kernels.compiler import code_of

        cuda._platform.describe_device = lambda device: "9.0, a fake"
        macros = {"RANK": 6, "ALIGNMENT": 16, "PARTS": 2, "PART": "long long", "INDEX": "int"}
        print(code_of(cuda._platform, 0, "copy", macros)[:4])
        """,
        ROCBIND_NVRTC_LIBRARY=str(nvrtc() / "lib/libnvrtc.so.13"),
        ROCBIND_CACHE_DIR=str(tmp_path),
    )
    assert child.stdout == "b'\\x7fELF'\n", child.stderr
