"""Our own copy kernel, on the stand-in. tests/linalg runs it on an NVIDIA GPU."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rocbind import Error, hiprtc
from rocbind.device import rocm
from rocbind.kernels import compiler
from rocbind.kernels.copying import copy
from rocbind.kernels.devices import device_of
from rocbind.runtime.arrays import buffers
from rocbind.runtime.arrays.views import Seen, Twist
from tests.linalg.layouts import LAYOUTS, laid
from tests.support import InterfaceArray


def on_device(values):
    """A view of device memory that lies as this NumPy array does, and what reads it back."""
    base = values.base if values.base is not None else values
    while base.base is not None:
        base = base.base
    memory = rocm.to_device(np.frombuffer(base.tobytes(), np.uint8))
    offset = values.ctypes.data - base.ctypes.data
    array = InterfaceArray(
        values.shape, values.dtype.str, memory.as_raw() + offset, strides=values.strides
    )
    array.memory = memory
    view = buffers.any_view(array, "array")
    return view, lambda: np.ndarray(
        values.shape, values.dtype, memory.to_numpy(), offset, values.strides
    )


def copied(target, source, **twist):
    (to, read), (origin, _) = on_device(target), on_device(source)
    changes = origin.twist or Twist(())
    seen = Seen(to, to.layout), Seen(origin, origin.layout)
    copy(device_of("rocm", 0), *seen, changes._replace(**twist), None)
    return read()


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(st.sampled_from([1, 2, 3, 8]), st.sampled_from([0, 0, 1, 8])),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from(LAYOUTS[:-2]),
    st.sampled_from(LAYOUTS),
    st.sampled_from(["uint8", "float32"]),
)
def test_any_layout_into_any_other_with_padding(axes, target_layout, source_layout, dtype):
    shape, padding = zip(*axes, strict=True)
    source = laid(np.random.default_rng(0).integers(1, 99, shape).astype(dtype), source_layout, np)
    expected = np.pad(source, [(0, each) for each in padding])
    target = laid(np.full_like(expected, 100), target_layout, np)
    np.testing.assert_array_equal(copied(target, source), expected)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_conjugating_and_negating(dtype):
    values = np.array([1 + 2j, -3 + 4j, 5 - 6j], dtype)
    for twist, expected in [
        ({"conjugated": True}, values.conj()),
        ({"negated": True}, -values),
        ({"conjugated": True, "negated": True}, -values.conj()),
    ]:
        np.testing.assert_array_equal(copied(np.zeros_like(values), values, **twist), expected)


def test_more_axes_than_one_compilation_serves():
    values = np.arange(2**8, dtype="float32").reshape((2,) * 8)
    np.testing.assert_array_equal(copied(np.zeros_like(values), values.T), values.T)


def test_code_is_kept_on_disk_and_a_damaged_file_is_compiled_again(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCBIND_CACHE_DIR", str(tmp_path / "my kernels"))
    runs, compiled = [], compiler.compiled
    monkeypatch.setattr(compiler, "compiled", lambda *given: runs.append(1) or compiled(*given))
    macros = {"RANK": 1, "ALIGNMENT": 1, "PARTS": 1, "PART": "char", "INDEX": "int"}
    first, second = (compiler.code_of(rocm._platform, 0, "copy", macros) for _ in range(2))
    assert (first, len(runs)) == (second, 1)
    [file] = (tmp_path / "my kernels").iterdir()
    file.write_bytes(file.read_bytes()[:-1])
    assert compiler.code_of(rocm._platform, 0, "copy", macros)[:4] == b"\x7fELF"
    assert len(runs) == 2


def test_a_failure_gives_the_compilers_log():
    with pytest.raises(Error, match=r"(?s)kernel broken does not compile: .*nonsense"):
        compiler.compiled(hiprtc, "broken", "nonsense x;", [])
