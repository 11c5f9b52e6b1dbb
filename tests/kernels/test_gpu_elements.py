"""The kernel of corrections on an NVIDIA GPU. The tests of MIOpen run it on the stand-in."""

import pytest
import torch

from benchmarks.kernels import run
from rocbind.kernels.elements import compute, estimate_mean

pytestmark = pytest.mark.gpu

TYPES = torch.float16, torch.bfloat16, torch.float32, torch.float64


def random(*shape, dtype=torch.float32):
    return torch.randn(shape, generator=torch.Generator().manual_seed(0)).to("cuda", dtype)


@pytest.mark.parametrize("source", TYPES, ids=str)
@pytest.mark.parametrize("target", TYPES[:3], ids=str)
def test_conversion_rounds_as_pytorch_does(source, target):
    x = random(2**20 + 7, dtype=source).float().to(source) * 3e4
    x[:3] = torch.tensor([torch.inf, torch.nan, 1e-7])
    for part in x, x[1:], x[2:], x[4:4099], x[:3]:  # each is moved in other widths
        y = torch.zeros(part.numel() + 1, device="cuda", dtype=target)
        run(compute, y[:-1], "x", x=part)
        expected = torch.nn.functional.pad(part.float().to(target), (0, 1))
        torch.testing.assert_close(y, expected, rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_a_formula_on_other_layouts_and_broadcasts(dtype):
    a, b, c = (random(*e, dtype=dtype) for e in ((3, 8, 5, 12), (1, 8, 1, 1), (3, 1, 1, 12)))
    for x in a, a.contiguous(memory_format=torch.channels_last):
        for y in torch.empty_like(a), torch.empty_like(x):
            run(compute, y, "(a - b) * fabs(c)", a=x, b=b, c=c)
            torch.testing.assert_close(y, ((a.double() - b) * c.double().abs()).to(dtype))


def test_an_estimate_is_near_the_mean():
    x, centre = random(4, 3, 50, 50) + 1000, torch.empty(1, 3, 1, 1, device="cuda")
    run(estimate_mean, centre, "x", x=x)
    assert (centre - 1000).abs().max() < 0.5


def test_it_follows_the_stream_into_a_graph():
    x, y = random(1000, dtype=torch.float16), torch.empty(1000, device="cuda")
    run(compute, y, "2 * x", x=x)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        run(compute, y, "2 * x", x=x)
    x += 1
    graph.replay()
    assert torch.equal(y, 2 * x.float())
