"""What reaches the kernel that the real library chooses. No kernel runs: see recorder.py."""

import copy

import pytest

import rocbind
from rocbind import StatusError, hipblaslt
from rocbind.device import rocm
from rocbind.hipblaslt import DataType, Epilogue, MatmulMatrixScale, Operation, PointerMode

from .support import K, M, N, columns, descriptor, layout, matrices, memory, search

FLOAT8 = "float8_e4m3fn"
# How a kernel is told the type of its bias.
BIAS_CODES = {"float32": 0, "float16": 4, "bfloat16": 7}


def test_sizes_addresses_strides_and_scalars(handle, launches):
    arrays, stream = matrices(batch=(3,)), rocm.Stream()
    arrays["a"] = layout("R_16F", M, K, 48, batch_count=3).bind(buffer := memory(2 * 48 * K))
    hipblaslt.matmul(handle, descriptor(), **arrays, alpha=0.5, beta=-2, stream=stream)
    (launch,) = launches
    assert launch.has("4I4Q", M, N, 3, K, arrays["d"], arrays["c"], buffer, arrays["b"])
    assert launch.has("8I2f", M, M * N, M, M * N, 48, 0, K, K * N, 0.5, -2)
    assert launch.stream == stream.as_raw()


def test_row_major_arrays_are_multiplied_as_their_transposes(handle, launches):
    x, y, z = (rocm.empty(shape, "float16") for shape in ((M, K), (K, N), (M, N)))
    with pytest.raises(ValueError, match=r"d\.T = b\.T @ a\.T"):
        hipblaslt.matmul(handle, descriptor(), x, y, None, z)
    hipblaslt.matmul(handle, descriptor(), y.transpose(), x.transpose(), None, z.transpose())
    (launch,) = launches
    assert launch.has("4I4Q", N, M, 1, K, z, z, y, x)


def test_a_vector_needs_no_transposing(handle, launches):
    x, y = rocm.empty((K, 1), "float16"), rocm.empty((M, 1), "float16")
    hipblaslt.matmul(handle, descriptor(), columns(M, K), x, None, y)
    assert launches[0].has("4I", M, 1, 1, K)
    assert launches[0].has("8I", M, 0, M, 0, M, 0, K, 0)


@pytest.mark.parametrize("operation", [Operation.T, Operation.C])
def test_a_transposed_a_has_another_kernel(handle, launches, operation):
    hipblaslt.matmul(handle, descriptor(), **matrices())
    hipblaslt.matmul(handle, descriptor(transpose_a=operation), **matrices(flip_a=True))
    assert [each.kernel.split("_")[1] for each in launches] == ["Ailk", "Alik"]


@pytest.mark.parametrize(
    ("compute_type", "dtypes", "packed"),
    [
        ("COMPUTE_32F", ("float32",), "2f"),
        ("COMPUTE_16F", ("float16",), "2f"),
        ("COMPUTE_64F", ("float64",), "2d"),
        ("COMPUTE_32I", ("int8", "int32"), "2i"),
    ],
)
def test_alpha_and_beta_take_the_compute_type(handle, launches, compute_type, dtypes, packed):
    hipblaslt.matmul(handle, descriptor(compute_type), **matrices(*dtypes), alpha=7, beta=-3)
    assert launches[0].has(packed, 7, -3)


def test_an_alpha_for_each_row(handle, launches):
    desc, alpha = descriptor(pointer_mode=PointerMode.ALPHA_DEVICE_VECTOR_BETA_HOST), rocm.empty(M)
    hipblaslt.matmul(handle, desc, **matrices(), alpha=alpha, beta=2)
    assert launches[0].has("2fQ", 1, 2, alpha)
    with pytest.raises(ValueError, match="alpha must have at least 160 bytes"):
        hipblaslt.matmul(handle, desc, **matrices(), alpha=rocm.empty(M - 1))


@pytest.mark.parametrize(
    ("dtypes", "stated", "bias_type"),
    [
        (("float16",), None, "float16"),
        (("float16",), DataType.R_32F, "float32"),
        (("float16", "float32"), None, "float32"),
        (("bfloat16",), None, "bfloat16"),
        ((FLOAT8, "float32"), None, "bfloat16"),
        ((FLOAT8, "bfloat16"), None, "bfloat16"),
        ((FLOAT8, "float16"), None, "float16"),
        ((FLOAT8,), None, "float16"),
    ],
)
def test_a_bias_must_have_the_type_that_the_kernel_reads(
    handle, launches, dtypes, stated, bias_type
):
    desc = descriptor(epilogue=Epilogue.RELU_BIAS, bias_data_type=stated)
    desc.a_scale_pointer = rocm.empty(1) if dtypes[0] == FLOAT8 else None
    for wrong in None, rocm.empty(M - 1, bias_type), rocm.empty(M, "float64"):
        desc.bias_pointer = wrong
        with pytest.raises(ValueError, match="bias_pointer"):
            hipblaslt.matmul(handle, desc, **matrices(*dtypes))
    desc.bias_pointer = rocm.empty(M, bias_type)
    hipblaslt.matmul(handle, desc, **matrices(*dtypes))
    (launch,) = launches
    assert launch.has("QI", desc.bias_pointer, BIAS_CODES[bias_type])


def test_the_limits_of_a_clamp(handle, launches):
    desc = descriptor(epilogue=Epilogue.CLAMP_EXT)
    desc.epilogue_act_arg0_ext, desc.epilogue_act_arg1_ext = -1.5, 6
    hipblaslt.matmul(handle, desc, **matrices())
    assert launches[0].has("2f", -1.5, 6)


def test_float8_scales(handle, launches):
    scales = {f"{name}_scale_pointer": rocm.empty(1) for name in "abcd"}
    hipblaslt.matmul(handle, descriptor(**scales), **matrices(FLOAT8))
    assert launches[0].has("4Q", *scales.values())


def test_float8_scales_for_each_row_and_column(handle, launches):
    desc, arrays = descriptor(transpose_a=Operation.T), matrices(FLOAT8, "bfloat16", flip_a=True)
    desc.a_scale_mode = desc.b_scale_mode = MatmulMatrixScale.OUTER_VEC_32F
    for rows, cols, name in (M - 1, N, "a_scale_pointer"), (M, N - 1, "b_scale_pointer"):
        desc.a_scale_pointer, desc.b_scale_pointer = rocm.empty(rows), rocm.empty(cols)
        with pytest.raises(ValueError, match=name):
            hipblaslt.matmul(handle, desc, **arrays)
    desc.b_scale_pointer = rocm.empty(N)
    hipblaslt.matmul(handle, desc, **arrays)
    assert "_SABV_" in launches[0].kernel
    assert launches[0].has("2Q", desc.a_scale_pointer, desc.b_scale_pointer)


@pytest.mark.parametrize("epilogue", [Epilogue.RELU_AUX, Epilogue.GELU_AUX, Epilogue.DGELU])
def test_the_size_of_an_aux_buffer(handle, epilogue):
    desc = descriptor(epilogue=epilogue, epilogue_aux_ld=48, epilogue_aux_batch_stride=2048)
    nbytes = 2 * (2048 + 48 * (N - 1) + M)
    desc.epilogue_aux_pointer = memory(nbytes - 1)
    with pytest.raises(ValueError, match="epilogue_aux_pointer"):
        hipblaslt.matmul(handle, desc, **matrices(batch=(2,)))
    desc.epilogue_aux_pointer = memory(nbytes)
    with pytest.raises(StatusError):  # This GPU has no such kernel.
        hipblaslt.matmul(handle, desc, **matrices(batch=(2,)))


def test_each_algorithm_that_is_found_launches_its_own_kernel(handle, launches):
    desc, arrays = descriptor(), matrices()
    found = search(handle, desc, arrays)
    assert [each.state for each in found] == [hipblaslt.Status.SUCCESS] * 4
    assert search(handle, desc, arrays | {"c": None})[0] == found[0]
    for each in found:
        hipblaslt.matmul(handle, desc, **arrays, algo=each.algo, workspace=memory(1 << 20))
    assert len({(each.kernel, each.arguments) for each in launches}) == 4


@pytest.mark.parametrize(
    ("attributes", "options"),
    [
        ({}, {"inputs": "float32"}),
        ({}, {"batch": (2,)}),
        ({"transpose_a": Operation.T}, {"flip_a": True}),
        ({"epilogue": Epilogue.GELU}, {}),
        ({"a_scale_pointer": 256}, {}),
    ],
)
def test_an_algorithm_serves_only_the_matmul_that_it_was_found_for(handle, attributes, options):
    algo = copy.copy(search(handle, descriptor(), matrices())[0].algo)
    hipblaslt.matmul(handle, descriptor(), **matrices(), algo=algo)
    with pytest.raises(ValueError, match="algo must have been found for"):
        hipblaslt.matmul(handle, descriptor(**attributes), **matrices(**options), algo=algo)


def test_a_workspace_must_have_the_size_that_the_search_gave(handle):
    best = search(handle, descriptor(), matrices())[0]
    assert best.algo._workspace_size == best.workspace_size
    best.algo._remember_({"workspace_size": 1024})  # A fake: no kernel for this GPU needs one.
    arguments = matrices() | {"algo": best.algo}
    hipblaslt.matmul(handle, descriptor(), **arguments, workspace=memory(1024))
    with pytest.raises(ValueError, match="workspace must have at least 1024 bytes"):
        hipblaslt.matmul(handle, descriptor(), **arguments, workspace=memory(1023))


def test_a_prepared_matmul_takes_new_buffers_and_checks_a_changed_descriptor(handle, launches):
    desc, arrays, other = descriptor(), matrices(), columns(M, N)
    algo = search(handle, desc, arrays)[0].algo
    launch = rocbind.prepare(hipblaslt.matmul, handle, desc, **arrays, algo=algo)
    launch()
    launch(d=other)
    assert [each.has("Q", other) for each in launches] == [False, True]
    desc.epilogue = Epilogue.RELU
    with pytest.raises(ValueError, match="algo must have been found for"):
        launch()


def test_types_with_no_kernel_have_no_algorithm(handle):
    arrays = matrices("float32", "float16")
    assert search(handle, descriptor(), arrays) == ()
    with pytest.raises(StatusError, match="hipblasLtMatmul failed"):
        hipblaslt.matmul(handle, descriptor(), **arrays)


@pytest.mark.parametrize(
    ("name", "shape", "dtype", "message"),
    [
        ("a", (M + 1, K), "float16", "a, as transpose_a"),
        ("a", (M, K + 1), "float16", "b, as transpose_b"),
        ("b", (K, N - 1), "float16", "b, as transpose_b"),
        ("c", (N, M), "float16", "c must have the shape"),
        ("c", (M, N), "float32", "c must have the shape and the type"),
    ],
)
def test_matrices_that_disagree_are_refused(handle, name, shape, dtype, message):
    arrays = matrices() | {name: columns(*shape, dtype)}
    with pytest.raises(ValueError, match=message):
        hipblaslt.matmul(handle, descriptor(), **arrays)
    with pytest.raises(ValueError, match=message):
        search(handle, descriptor(), arrays)


def test_a_batch_has_no_room_for_bias_gradients(handle):
    desc = descriptor(epilogue=Epilogue.BGRADA, bias_pointer=rocm.empty(2 * M, "float16"))
    with pytest.raises(ValueError, match="no room for its gradients"):
        hipblaslt.matmul(handle, desc, **matrices(batch=(2,)))
