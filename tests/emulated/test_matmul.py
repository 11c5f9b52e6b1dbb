"""`hipblaslt.matmul` and `matrix_transform` on the library's own kernels."""

import numpy as np
import pytest

import rocbind
from rocbind import hipblaslt
from rocbind.device import rocm
from rocbind.hipblaslt import Epilogue, Operation
from tests.hipblaslt.support import columns, descriptor, search, with_attributes
from tests.support import assert_equals_reference

from .support import K, M, N, gelu, put, whole

E4M3 = "float8_e4m3fn"
FUNCTIONS = {
    "RELU": lambda x: np.maximum(x, 0),
    "GELU": gelu,
    "SWISH": lambda x: x / (1 + np.exp(-x)),
    "CLAMP": lambda x: x.clip(-1, 2),
}


@pytest.fixture(scope="module")
def handle():
    with hipblaslt.Handle() as handle:
        yield handle


def operands(rng, dtype="float16", batch=(), k=K, *, flip_a=False, flip_b=False):
    (a, x) = whole(rng, (*batch, *(M, k)[:: -1 if flip_a else 1]), dtype, "column")
    (b, y) = whole(rng, (*batch, *(k, N)[:: -1 if flip_b else 1]), dtype, "column")
    return a, b, (x.T if flip_a else x) @ (y.T if flip_b else y)


@pytest.mark.parametrize("flip_a", [False, True])
@pytest.mark.parametrize("flip_b", [False, True])
def test_transposes_with_c(handle, rng, flip_a, flip_b):
    a, b, product = operands(rng, flip_a=flip_a, flip_b=flip_b)
    (c, z), d = whole(rng, (M, N), "float16", "column"), columns(M, N)
    desc = descriptor(transpose_a=Operation["NT"[flip_a]], transpose_b=Operation["NT"[flip_b]])
    hipblaslt.matmul(handle, desc, a, b, c, d, alpha=2, beta=-0.5)
    assert_equals_reference(d, 2 * product - z / 2, 0)


def test_a_prepared_batch(handle, rng):
    (a, b, product), d = operands(rng, batch=(2,)), columns(M, N, batch=(2,))
    rocbind.prepare(hipblaslt.matmul, handle, descriptor(), a, b, None, d)()
    assert_equals_reference(d, product, 0)


@pytest.mark.parametrize("k", [K, 1100])
def test_each_algorithm_that_is_offered(handle, rng, k):
    (a, b, product), desc = operands(rng, k=k), descriptor()
    arrays = {"a": a, "b": b, "c": columns(M, N), "d": columns(M, N)}
    for each in search(handle, desc, arrays, count=4):
        hipblaslt.matmul(handle, desc, a, b, None, d := columns(M, N), algo=each.algo)
        assert_equals_reference(d, product, 0)


def epilogue_arrays(epilogue, rng):
    attributes, added = {"epilogue": epilogue}, 0
    if "BIAS" in epilogue.name:
        # The kernels that also write aux take no other type.
        attributes["bias_pointer"], added = whole(rng, M, "float32")
        attributes["bias_data_type"] = hipblaslt.DataType.R_32F
    if "AUX" in epilogue.name:
        attributes |= {"epilogue_aux_pointer": rocm.empty((N, M), "float16"), "epilogue_aux_ld": M}
    if "CLAMP" in epilogue.name:
        attributes |= {"epilogue_act_arg0_ext": -1, "epilogue_act_arg1_ext": 2}
    return attributes, np.reshape(added, (-1, 1))


@pytest.mark.parametrize(
    "epilogue",
    [each for each in Epilogue if not each.name.startswith(("DGELU", "BGRAD", "SIGMOID"))],
    ids=lambda each: each.name,
)
def test_forward_epilogues(handle, rng, epilogue):
    (a, b, product), d = operands(rng, flip_a=True), columns(M, N)
    attributes, added = epilogue_arrays(epilogue, rng)
    desc = descriptor(transpose_a=Operation.T, **attributes)
    (found,) = search(handle, desc, {"a": a, "b": b, "c": d, "d": d}, count=1)
    hipblaslt.matmul(handle, desc, a, b, None, d, alpha=0.125, algo=found.algo)
    function = FUNCTIONS.get(epilogue.name.split("_")[0], np.positive)
    assert_equals_reference(d, function(product / 8 + added))
    if "AUX" in epilogue.name:
        assert_equals_reference(attributes["epilogue_aux_pointer"], (product / 8 + added).T)


def test_a_sigmoid_is_refused_and_not_left_out(handle, rng):
    (a, b, _), desc = operands(rng), descriptor(epilogue=Epilogue.SIGMOID_EXT)
    with pytest.raises(rocbind.StatusError, match="INVALID_VALUE"):
        hipblaslt.matmul(handle, desc, a, b, None, columns(M, N))


@pytest.mark.parametrize("name", ["R_32F", "R_16F"])
def test_the_type_of_a_bias(handle, rng, name):
    (a, b, product), d = operands(rng), columns(M, N)
    bias, z = whole(rng, M, f"float{name[2:4]}")
    desc = descriptor(
        epilogue=Epilogue.BIAS, bias_pointer=bias, bias_data_type=hipblaslt.DataType[name]
    )
    hipblaslt.matmul(handle, desc, a, b, None, d)
    assert_equals_reference(d, product + z[:, None], 0)


def test_an_alpha_for_each_row(handle, rng):
    (a, b, product), (alpha, z), d = operands(rng), whole(rng, M, "float32"), columns(M, N)
    desc = descriptor(pointer_mode=hipblaslt.PointerMode.ALPHA_DEVICE_VECTOR_BETA_HOST)
    hipblaslt.matmul(handle, desc, a, b, None, d, alpha=alpha)
    assert_equals_reference(d, z[:, None] * product, 0)


@pytest.mark.parametrize("dtype", ["float16", E4M3])
@pytest.mark.parametrize("name", "abcd")
def test_each_scale_applies_or_the_call_raises(handle, rng, dtype, name):
    a, b, product = operands(rng, dtype, flip_a=True)
    (c, z), d = whole(rng, (M, N), "float16", "column"), columns(M, N)
    desc = descriptor(transpose_a=Operation.T, **{f"{name}_scale_pointer": put([0.5], "f4")})
    try:
        hipblaslt.matmul(handle, desc, a, b, c, d, beta=1)
    except (ValueError, rocbind.StatusError):
        assert dtype == "float16" or name in "cd"
    else:
        expected = {"c": product + z / 2, "d": (product + z) / 2}.get(name, product / 2 + z)
        assert_equals_reference(d, expected, 0)


@pytest.mark.parametrize(
    ("result", "bias"), [("float32", "bfloat16"), ("float16", "float16"), (E4M3, "float16")]
)
def test_the_type_that_a_bias_has_by_default_after_float8(handle, rng, result, bias):
    (a, b, product), (bias, z) = operands(rng, E4M3, flip_a=True), whole(rng, M, bias)
    desc = descriptor(transpose_a=Operation.T, epilogue=Epilogue.BIAS, bias_pointer=bias)
    hipblaslt.matmul(handle, desc, a, b, None, d := columns(M, N, result))
    assert (d.to_numpy() == (product + z[:, None]).astype(result)).all()


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("order", ["row", "column"])
@pytest.mark.parametrize("flip", [False, True])
def test_transform(handle, rng, dtype, order, flip):
    (a, x), (b, y) = whole(rng, (N, M) if flip else (M, N), dtype, order), whole(rng, (M, N), dtype)
    desc = hipblaslt.MatrixTransformDescriptor(hipblaslt.DataType.R_32F)
    with_attributes(desc, transpose_a=Operation["NT"[flip]])
    hipblaslt.matrix_transform(handle, desc, a, b, c := columns(M, N, dtype), alpha=2, beta=-1)
    assert_equals_reference(c, 2 * (x.T if flip else x) - y, 0)
