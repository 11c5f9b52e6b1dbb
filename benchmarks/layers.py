"""`rocbind.nn` against PyTorch: ResNet-50, and the host time of a call."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F

from examples.resnet import Layer, convolve, random_layers, resnet
from rocbind import nn

from .changing import Case, measure
from .ratios import interleaved

Times = tuple[str, dict[str, list[float]]]


def put(values: Any, dtype: torch.dtype = torch.float16) -> torch.Tensor:
    tensor = torch.as_tensor(values).to("cuda", dtype)
    return tensor.contiguous(memory_format=torch.channels_last) if tensor.ndim == 4 else tensor


def device_time(call: Callable[[], Any]) -> float:
    """The microseconds that the kernels of one call take."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        call()
        torch.cuda.synchronize()
    return float(sum(each.self_device_time_total for each in profile.key_averages()))


def compare(
    ours: Callable[[], Any], theirs: Callable[[], Any], calls: int, rounds: int = 11
) -> Any:
    expected = theirs().float()
    limit = 0.03 * expected.abs().max().item()
    torch.testing.assert_close(ours().float(), expected, rtol=0, atol=limit)
    return measure(Case(lambda _: ours(), lambda _: theirs(), calls, rounds))


def _eager(x: Any, layer: Layer, activation: str | None = "relu", add: Any = None) -> Any:
    y = F.conv2d(x, *layer, layer.weight.shape[-1] // 2)
    y = y if add is None else y.add_(add)
    return y.relu_() if activation else y


def inference(*, compiled: bool) -> Iterator[Times]:
    torch.backends.cudnn.benchmark = True
    layers = [*random_layers(put)]
    theirs: Any = partial(resnet, layers=layers, convolve=_eager, pools=F)
    theirs = torch.compile(theirs, dynamic=False) if compiled else theirs
    for batch in 1, 32:
        x = put(torch.randn(batch, 3, 224, 224))
        times = compare(partial(resnet, x, layers), partial(theirs, x), 20, 21)
        yield f"ResNet-50 at batch {batch}{', compiled' * compiled}", times


def _trainer(functions: Any, *, fuses: bool = False, casts: bool = False) -> Callable[[], Any]:
    """Return a step of SGD on ResNet-50, in bfloat16. If it `casts`, its weights are float32."""
    place = partial(put, dtype=torch.float32 if casts else torch.bfloat16)
    torch.manual_seed(0)
    x, labels = place(torch.randn(32, 3, 224, 224)), torch.randint(1000, (32,), device="cuda")
    layers = [*random_layers(place)]
    # Each bias becomes a batch norm's running statistics, weight and bias.
    norms = [
        [torch.full((len(e.bias),), v, device="cuda") for v in (0.0, 1.0, 1.0, 0.0)] for e in layers
    ]
    layers = [each._replace(bias=norm) for each, norm in zip(layers, norms, strict=True)]
    parameters = [e.requires_grad_() for each in layers for e in (each.weight, *each.bias[2:])]
    optimizer = torch.optim.SGD(parameters, lr=1e-4)

    def layer(x: Any, layer: Layer, activation: str | None = "relu", add: Any = None) -> Any:
        y = functions.conv2d(x, layer.weight, None, layer.stride, layer.weight.shape[-1] // 2)
        if fuses:
            return functions.batch_norm(y, *layer.bias, True, add=add, activation=activation)
        y = functions.batch_norm(y, *layer.bias, True)
        y = y if add is None else y.add_(add)
        return functions.relu(y, inplace=True) if activation else y

    def step() -> Any:
        with torch.autocast("cuda", torch.bfloat16, enabled=casts):
            scores = resnet(x, layers, convolve=layer, pools=functions)
            loss = functions.cross_entropy(scores.flatten(1), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss.detach()

    return step


def training() -> Iterator[Times]:
    torch.backends.cudnn.benchmark = True
    timed = partial(compare, calls=2, rounds=81)
    sides = {"ours": _trainer(nn, fuses=True), "PyTorch": _trainer(F)}
    yield "A training step of ResNet-50", timed(*sides.values())
    yield "The same with nothing fused", timed(_trainer(nn), _trainer(F))
    cast = _trainer(nn, fuses=True, casts=True), _trainer(F, casts=True)
    yield "Fused, under autocast", timed(*cast)
    timers = {name: partial(device_time, each) for name, each in sides.items()}
    yield "The kernels of the first", interleaved(timers, 3)


def host_time() -> Iterator[Times]:
    """So small that the device keeps up with the host."""
    x, add = (put(torch.randn(1, 32, 8, 8)) for _ in range(2))
    layer = Layer(put(torch.randn(32, 32, 3, 3)), put(torch.randn(32)))
    sides = [partial(each.conv2d, x, layer.weight, None, 1, 1) for each in (nn, F)]
    yield "conv2d", compare(sides[0], sides[1], 200, 21)
    sides = [partial(each, x, layer, add=add) for each in (convolve, _eager)]
    yield "conv2d with a bias, add and ReLU", compare(sides[0], sides[1], 200, 21)
