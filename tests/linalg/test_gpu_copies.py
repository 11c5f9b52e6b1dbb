"""What the library cannot read is copied, and the result is NumPy's."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rocbind import linalg
from rocbind.linalg import product
from tests.cublaslt.support import assert_computed, download, random, upload
from tests.linalg.layouts import LAYOUTS, laid

pytestmark = pytest.mark.gpu

sizes = st.sampled_from([1, 2, 3, 8, 17, 40])


@pytest.fixture
def copies(monkeypatch):
    made, copy = [], product.copy
    monkeypatch.setattr(
        product, "copy", lambda *given: made.append(given[1].layout) or copy(*given)
    )
    return made


@settings(max_examples=250)
@given(
    *(st.data(), sizes, sizes, st.just(0) | sizes, st.lists(st.integers(1, 3), max_size=2)),
    st.sampled_from(["float16", "float32", "float64", "complex64", "int8"]),
)
def test_any_layout_of_any_array(data, m, n, k, batch, dtype):
    import cupy

    rng, result = np.random.default_rng(0), "int32" if dtype == "int8" else dtype

    def drawn(*shapes, dtype=result, layouts=LAYOUTS):
        shape, how = data.draw(st.sampled_from(shapes)), data.draw(st.sampled_from(layouts))
        values = rng.integers(-3, 4, shape) * (1 + 2j if "complex" in dtype else 1)
        return laid(cupy.asarray(np.asarray(values, dtype)), how, cupy)

    some = [size if data.draw(st.booleans()) else 1 for size in batch]
    a = drawn((*batch, m, k), (*some, m, k), (k,), dtype=dtype)
    b = drawn((*batch, k, n), (k, n), (k,), dtype=dtype)
    expected, more = np.asarray(download(a) @ download(b)), {}
    if data.draw(st.booleans()):
        more["c"] = drawn(expected.shape, expected.shape[-1:], ())
    if b.ndim > 1 and dtype in ("float16", "float32") and data.draw(st.booleans()):
        more["bias"] = drawn((n,))
    expected = expected + sum(map(download, more.values()))
    more["out"] = drawn(expected.shape, layouts=LAYOUTS[:-1]) if data.draw(st.booleans()) else None
    for _ in range(2):
        np.testing.assert_array_equal(download(linalg.matmul(a, b, **more)), expected)


@pytest.mark.parametrize("library", ["torch", "cupy", "rocbind"])
def test_an_uneven_batch_and_an_empty_sum(rng, library):
    (a, x), (b, y) = (random(rng, each, library=library) for each in [(2, 1, 5, 8), (3, 8, 7)])
    (bias, z), plan = random(rng, (7,), library=library), linalg.Matmul(a, b)
    for result in linalg.matmul(a, b), plan(a, b), plan(a, b):
        assert_computed(result, x @ y)
    a, b = (upload(np.zeros(each), library=library) for each in [(5, 0), (0, 7)])
    assert_computed(linalg.matmul(a, b, bias=bias, activation="relu"), np.zeros((5, 1)) + z.clip(0))


def test_conjugated_and_negated_tensors(torch):
    a, b, out = (torch.randn(9, 9, device="cuda", dtype=torch.complex64) for _ in range(3))
    for left, right in (a, b), (a.mH, b), (a, b._neg_view().conj()), (a.conj().imag, b.real):
        torch.testing.assert_close(linalg.matmul(left, right), left @ right)
    linalg.matmul(a, b, out=out.conj())
    torch.testing.assert_close(out.conj(), a @ b)


@pytest.mark.parametrize("shape", [(32, 64, 48), (5, 17, 3), (1, 0, 9), (33, 32, 1)], ids=str)
@pytest.mark.parametrize(("a_order", "b_order"), [("row", "col"), ("col", "row")])
def test_float8_of_any_size_and_order_with_sliced_scales(rng, torch, shape, a_order, b_order):
    m, k, n = shape
    a, x = random(rng, (m, k), "float8_e4m3fn", a_order, "torch")
    b, y = random(rng, (k, n), "float8_e4m3fn", b_order, "torch")
    (scales, s), (bias, z) = (
        random(rng, (200,), library="torch"),
        random(rng, (n,), "bfloat16", library="torch"),
    )
    for start in 0, 1:
        for rows, cols in (1, 1), (m, n), (1, n):
            first, second = np.s_[start : start + rows], np.s_[start : start + 2 * cols : 2]
            result = linalg.matmul(a, b, a_scale=scales[first], b_scale=scales[second], bias=bias)
            assert_computed(result, (s[first, None] * x) @ (y * s[second]) + z, 1e-2)


def test_a_plan_takes_a_scale_that_is_less_aligned(rng):
    (a, x), (b, y) = (random(rng, (32, 32), "float8_e4m3fn", e, "torch") for e in ("row", "col"))
    scales, s = random(rng, (40,), library="torch")
    plan = linalg.Matmul(a, b, a_scale=scales[:32], b_scale=scales[:32])
    for start in 0, 1, 0, 1:
        result = plan(a, b, a_scale=scales[start : start + 32])
        assert_computed(result, (s[start : start + 32, None] * x) @ (y * s[:32]), 1e-2)


def test_what_needs_no_copy_gets_none(rng, copies):
    (x, _), (w, _) = (random(rng, e, "float16", library="torch") for e in [(4, 9, 64), (48, 64)])
    for a, b in (x, w.T), (x[:, -1:], w.T), (x[:, :5, 1:], w[:, 1:].T), (x, x.mT), (w, x.mT):
        assert_computed(linalg.matmul(a, b), download(a) @ download(b))
    assert copies == []
    linalg.matmul(x[..., ::2], w[:, :32].T)
    assert [each.shape for each in copies] == [(4, 9, 32)]


def test_copies_keep_the_stream_and_can_be_captured_and_tuned(rng, torch):
    (a, x), (b, y) = (random(rng, (64, 128), library="torch") for _ in range(2))
    late, out, stream = torch.zeros_like(a), torch.zeros_like(a), torch.cuda.Stream()

    def launch(**options):
        linalg.matmul(late[:, ::2], b[:, 1::2], out=out[:, ::2], **options)

    launch(autotune=True), launch(stream=stream), torch.cuda._sleep(1), torch.cuda.synchronize()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        launch()
    torch.cuda._sleep(200_000_000)
    late.copy_(a)
    launch(stream=stream)
    stream.synchronize()
    assert_computed(out[:, ::2], x[:, ::2] @ y[:, 1::2])
    late *= 2
    graph.replay()
    assert_computed(out[:, ::2], 2 * x[:, ::2] @ y[:, 1::2])
    assert not out[:, 1::2].any()


@pytest.mark.parametrize(
    "dtype", ["float16", "bfloat16", "float32", "float64", "complex64", "int8"]
)
def test_a_row_of_c_is_repeated_for_any_number_of_rows(torch, dtype):
    def whole(dtype, *shape):
        return torch.randint(-2, 3, shape, device="cuda").to(getattr(torch, dtype))

    for m, k, n in itertools.product([1, 24, 300, 4100], [7, 16, 64], [3, 40, 256]):
        a, b, c = whole(dtype, m, k), whole(dtype, n, k).T, whole(dtype.replace("t8", "t32"), n)
        exact = [each.to(torch.complex128) for each in (a, b, c)]
        assert (linalg.matmul(a, b, c=c) == exact[0] @ exact[1] + exact[2]).all(), (m, k, n)
