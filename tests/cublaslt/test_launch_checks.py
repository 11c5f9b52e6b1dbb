"""What `matmul` and `matrix_transform` demand of their buffers, to the byte.

With no GPU there is no handle, so this uses a fake: the descriptors are real, the arrays are
addresses that nothing reads, and a call that passes its checks is stopped before C.
"""

from itertools import count

import pytest

from rocbind import cublaslt
from rocbind.cublaslt import DataType, Epilogue, MatmulMatrixScale, Operation, PointerMode
from rocbind.device import cuda
from rocbind.runtime.launch import lookup
from tests.support import InterfaceArray

from .support import descriptor, layout, raises_before, with_attributes

M, N, K = 40, 24, 16
addresses = count(1 << 32, 1 << 24)


class Accepted(Exception):
    pass


@pytest.fixture
def handle(monkeypatch):
    def stop(call, watched):
        raise Accepted

    monkeypatch.setattr(lookup, "Plan", stop)
    monkeypatch.setattr(cublaslt, "matmul_algo_get_heuristic", lambda *given, count: [])
    monkeypatch.setattr(cuda._platform, "device_of", lambda address: 0)
    return cublaslt.Handle.from_raw(1)


def array(*shape, typestr="<f4", offset=0, **extra):
    return InterfaceArray(shape, typestr, next(addresses) + offset, **extra)


def memory(nbytes, **extra):
    return array(nbytes, typestr="|u1", **extra)


def matrix(data_type, rows, cols, batch=1, **attributes):
    made = layout(data_type, rows, cols, rows, batch_count=batch, strided_batch_offset=rows * cols)
    return with_attributes(made, **attributes).bind(memory(8 * batch * rows * cols))


def matmul(handle, desc, types="R_32F " * 4, batch=1, sizes=(M, N, K), **given):
    m, n, k = sizes
    shapes = zip("abcd", types.split(), ((m, k), (k, n), (m, n), (m, n)), strict=True)
    arguments = {name: matrix(data_type, *shape, batch) for name, data_type, shape in shapes}
    cublaslt.matmul(handle, desc, **arguments | given)


def assert_needs(nbytes, name, call):
    with pytest.raises(Accepted):
        call(memory(nbytes))
    with pytest.raises(ValueError, match=name):
        call(memory(nbytes - 1))


@pytest.mark.parametrize(
    ("attributes", "given", "message"),
    [
        ({}, {"a": array(M + 1, K)}, "a, as transpose_a"),
        ({}, {"a": array(M, K + 1)}, "b, as transpose_b"),
        ({}, {"b": array(K, N - 1)}, "b, as transpose_b"),
        ({}, {"c": array(N, M)}, "c must have the shape of d"),
        ({"transpose_a": Operation.T}, {}, "a, as transpose_a"),
        ({"transpose_b": Operation.C}, {}, "b, as transpose_b"),
        ({}, {"b": array(2, K, N)}, "one batch count"),
        ({}, {"c": None, "beta": 1}, "c is required"),
        ({}, {"d": array(M, N, read_only=True)}, "d is written, but is read-only"),
        ({}, {"d": array(M, N, strides=(0, 4))}, "d is written, but its elements overlap"),
        ({}, {"a": layout("R_32F", M, K, M).bind(memory(4 * M * K, offset=2))}, "aligned"),
        ({}, {"workspace": memory(1024, offset=128)}, "workspace must be aligned to 256"),
    ],
)
def test_matrices_that_disagree_are_refused(handle, attributes, given, message):
    with pytest.raises(ValueError, match=message):
        matmul(handle, descriptor(**attributes), **given)


def test_a_layout_that_grows_after_bind_is_checked_again(handle):
    a = layout("R_32F", M, K, M).bind(array(M * K))
    with pytest.raises(Accepted):
        matmul(handle, descriptor(), a=a)
    a.descriptor.ld += 1
    with pytest.raises(ValueError, match="a has 2560 bytes"):
        matmul(handle, descriptor(), a=a)


def test_only_c_may_be_d(handle):
    d, other = array(8, 8), array(8, 8)
    with pytest.raises(Accepted):
        cublaslt.matmul(handle, descriptor(), other, other, d, d, beta=1)
    with pytest.raises(ValueError, match="d must not share memory with a"):
        cublaslt.matmul(handle, descriptor(), d, other, None, d)
    with pytest.raises(ValueError, match="c must have its layout"):
        cublaslt.matmul(handle, descriptor(), other, other, layout("R_32F", 8, 8, 8).bind(d), d)


@pytest.mark.parametrize(
    ("mode", "stride", "alphas", "betas"),
    [
        (PointerMode.DEVICE, 0, 1, 1),
        (PointerMode.DEVICE_VECTOR, 0, M, M),
        (PointerMode.ALPHA_DEVICE_VECTOR_BETA_ZERO, 0, M, 0),
        (PointerMode.ALPHA_DEVICE_VECTOR_BETA_HOST, 64, 128 + M, 0),
    ],
)
def test_scalars_on_the_device_have_their_length(handle, mode, stride, alphas, betas):
    desc = descriptor(pointer_mode=mode, alpha_vector_batch_stride=stride)
    scalars = {"alpha": array(alphas), "beta": array(betas) if betas else 0}

    def call(**given):
        matmul(handle, desc, batch=3, **scalars | given)

    assert_needs(4 * alphas, "alpha", lambda buffer: call(alpha=buffer))
    if betas:
        assert_needs(4 * betas, "beta", lambda buffer: call(beta=buffer))
        with pytest.raises(ValueError, match="c is required"):
            call(c=None)
    for wrong in 1.0, array(alphas, typestr="<f8"):
        with pytest.raises(TypeError, match="alpha"):
            call(alpha=wrong)


def test_scalars_on_the_host_are_numbers_of_the_scale_type(handle):
    for wrong in array(1), 1j:
        with pytest.raises(TypeError, match="alpha"):
            matmul(handle, descriptor(), alpha=wrong)
    with pytest.raises(ValueError, match="alpha must be a whole number"):
        matmul(handle, descriptor("COMPUTE_32I", "R_32I"), alpha=0.5)
    ignoring = descriptor(pointer_mode=PointerMode.ALPHA_DEVICE_VECTOR_BETA_ZERO)
    with pytest.raises(ValueError, match="beta must be 0"):
        matmul(handle, ignoring, alpha=array(M), beta=1)


@pytest.mark.parametrize(
    ("types", "attributes", "batch", "nbytes"),
    [
        ("R_32F R_32F R_32F R_32F", {}, 1, 4 * M),
        ("R_16F R_16F R_16F R_16F", {"bias_batch_stride": 64}, 3, 2 * (128 + M)),
        ("R_16F R_16F R_16F R_16F", {"bias_data_type": DataType.R_32F}, 3, 4 * M),
        ("R_16F R_16F R_16F R_16F", {"epilogue": Epilogue.BGRADA}, 1, 2 * M),
        ("R_16F R_16F R_16F R_16F", {"epilogue": Epilogue.BGRADB}, 1, 2 * N),
        ("R_8I R_8I R_8I R_8I", {}, 1, 4 * M),
        ("R_8F_E4M3 R_8F_E4M3 R_32F R_32F", {}, 1, 2 * M),
        ("R_8F_E4M3 R_8F_E4M3 R_16F R_8F_E4M3", {}, 1, 2 * M),
    ],
)
def test_the_size_of_a_bias(handle, types, attributes, batch, nbytes):
    desc = descriptor(**{"epilogue": Epilogue.GELU_BIAS} | attributes)
    assert_needs(
        nbytes,
        "bias_pointer",
        lambda buffer: matmul(handle, with_attributes(desc, bias_pointer=buffer), types, batch),
    )


@pytest.mark.parametrize(
    ("epilogue", "ld", "stride", "nbytes"),
    [
        (Epilogue.RELU_AUX, 128, 128 * N, 2 * 16 * N),
        (Epilogue.DRELU, 128, 0, 16 * N),
        (Epilogue.GELU_AUX, M, M * N, 2 * 4 * M * N),
        (Epilogue.DGELU, 48, 2048, 4 * (2048 + 48 * (N - 1) + M)),
    ],
)
def test_the_size_of_an_aux_buffer(handle, epilogue, ld, stride, nbytes):
    desc = descriptor(epilogue=epilogue, epilogue_aux_ld=ld, epilogue_aux_batch_stride=stride)
    assert_needs(
        nbytes,
        "epilogue_aux_pointer",
        lambda buffer: matmul(handle, with_attributes(desc, epilogue_aux_pointer=buffer), batch=2),
    )


@pytest.mark.parametrize(
    ("epilogue", "attributes", "message"),
    [
        (Epilogue.BIAS, {}, "bias_pointer"),
        (Epilogue.BIAS, {"bias_pointer": array(M, typestr="<i4")}, "bias_pointer.*float32"),
        (Epilogue.BGRADA, {"bias_pointer": array(M, read_only=True)}, "bias_pointer is written"),
        (Epilogue.BGRADA, {"bias_pointer": array(2 * M)}, "bias_batch_stride"),
        (Epilogue.DGELU, {"epilogue_aux_ld": M}, "epilogue_aux_pointer"),
        (Epilogue.DGELU, {"epilogue_aux_pointer": array(N, M)}, "epilogue_aux_ld"),
        (Epilogue.GELU_AUX, {"epilogue_aux_ld": M}, "epilogue_aux_batch_stride"),
    ],
)
def test_an_epilogue_without_its_buffers_is_refused(handle, epilogue, attributes, message):
    with pytest.raises(ValueError, match=message):
        matmul(handle, descriptor(epilogue=epilogue, **attributes), batch=2)


def test_an_aux_buffer_may_be_an_input_only_if_it_is_read(handle):
    c = array(8, 8)
    desc = descriptor(epilogue=Epilogue.DGELU, epilogue_aux_pointer=c, epilogue_aux_ld=8)
    with pytest.raises(Accepted):
        matmul(handle, desc, sizes=(8, 8, 8), c=c)
    desc.epilogue = Epilogue.GELU_AUX
    with pytest.raises(ValueError, match="epilogue_aux_pointer must not share memory with c"):
        matmul(handle, desc, sizes=(8, 8, 8), c=c)


@pytest.mark.parametrize(
    ("name", "mode", "since", "nbytes"),
    [
        *((name, "SCALAR_32F", (), 4) for name in ("a", "b", "c", "d", "epilogue_aux")),
        ("a", "VEC16_UE4M3", (), 2 * 256 * 20),
        ("b", "VEC32_UE8M0", (), 2 * 128 * 12),
        ("d_out", "VEC32_UE8M0", (), 2 * 128 * 8),
        ("a", "OUTER_VEC_32F", (12, 9, 0), 2 * 4 * 130),
        ("b", "OUTER_VEC_32F", (12, 9, 0), 2 * 4 * 30),
        ("b", "VEC128_32F", (12, 9, 0), 2 * 4 * 32 * 3),
        ("a", "BLK128X128_32F", (12, 9, 0), 2 * 4 * 2 * 4),
        ("a", "PER_BATCH_SCALAR_32F", (13, 2, 0), 2 * 4),
        ("a", "VEC16_UE5M3", (13, 11, 0), 2 * 256 * 20),
        ("a", "VEC128_MN_K4_UE8M0", (13, 7, 0), 2 * 4 * 132),
        ("b", "VEC32_MN_K4_UE8M0", (13, 7, 0), 2 * 4 * 32 * 3),
    ],
)
def test_the_size_of_a_scale(handle, name, mode, since, nbytes):
    def call(buffer):
        attributes = {
            f"{name}_scale_mode": MatmulMatrixScale[mode],
            f"{name}_scale_pointer": buffer,
        }
        matmul(handle, descriptor(**attributes), batch=2, sizes=(130, 30, 288))

    with raises_before(since):
        assert_needs(nbytes, f"{name}_scale_pointer", call)


def test_a_grouped_matmul_takes_arrays_of_addresses(handle):
    def call(alpha, mode=PointerMode.DEVICE, **given):
        matrices = {name: group.bind(array(5, typestr="<i8")) for name in "abcd"}
        desc = descriptor(pointer_mode=mode, alpha_batch_stride=1)
        cublaslt.matmul(handle, desc, **matrices | given, alpha=alpha, beta=array(1))

    with raises_before((13, 2, 0)):
        sizes = array(5, typestr="<i4")
        group = cublaslt.MatrixLayout.create_grouped(DataType.R_16F, sizes, sizes, sizes)
        assert_needs(8 * 5, "alpha", call)
        with pytest.raises(ValueError, match="one batch mode"):
            call(memory(40), a=array(5, 8, 8))
        with pytest.raises(ValueError, match="no vector"):
            call(memory(40), PointerMode.DEVICE_VECTOR)


def transform(handle, a, b, c, alpha=1, beta=1, **attributes):
    desc = with_attributes(cublaslt.MatrixTransformDescriptor(DataType.R_32F), **attributes)
    cublaslt.matrix_transform(handle, desc, a, b, c, alpha=alpha, beta=beta)


def test_a_transform_needs_matrices_of_one_shape(handle):
    with pytest.raises(Accepted):
        transform(handle, array(N, M), array(M, N), array(M, N), transpose_a=Operation.T)
    for a, b, message in [
        (array(N, M), array(M, N), "a, as transpose_a"),
        (array(2, M, N), array(M, N), "a, as transpose_a"),
        (array(M, N), array(M, N + 1), "b, as transpose_b"),
        (array(M, N), None, "b is required"),
    ]:
        with pytest.raises(ValueError, match=message):
            transform(handle, a, b, array(M, N))


def test_a_transform_does_not_transpose_in_place(handle):
    c = array(8, 8)
    with pytest.raises(Accepted):
        transform(handle, c, c, c)
    with pytest.raises(ValueError, match="a must have its layout and not be transposed"):
        transform(handle, c, array(8, 8), c, transpose_a=Operation.T)
    with pytest.raises(ValueError, match="b must have its layout and not be transposed"):
        transform(handle, array(8, 8), layout("R_32F", 8, 8, 8).bind(c), c)


def test_a_transform_refuses_the_planar_batches_that_it_misreads(handle):
    a, c = (matrix("C_16F", 8, 8, batch=2, plane_offset=256) for _ in range(2))
    with pytest.raises(ValueError, match="planar"):
        transform(handle, a, None, c, beta=0)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"pointer_mode": PointerMode.DEVICE_VECTOR}, "HOST or the DEVICE"),
        ({"pointer_mode": PointerMode.ALPHA_DEVICE_VECTOR_BETA_ZERO}, "HOST or the DEVICE"),
        ({"transpose_a": Operation.CONJG}, "CONJG"),
        ({"transpose_b": Operation.CONJG}, "CONJG"),
    ],
)
def test_a_transform_refuses_the_settings_that_it_misreads(handle, attributes, message):
    with pytest.raises(ValueError, match=message):
        transform(handle, array(8, 8), array(8, 8), array(8, 8), **attributes)
