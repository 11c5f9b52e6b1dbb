"""Builds descriptors of the backend API, and the graph of a fused convolution."""

from itertools import count

from rocbind import miopen
from rocbind.device import rocm
from rocbind.runtime.values.shapes import packed

FLOAT = miopen.DataType.FLOAT
_ids = count(1)


def unfinished(kind, **attributes):
    descriptor = miopen.BackendDescriptor(miopen.BackendDescriptorType[f"{kind}_DESCRIPTOR"])
    for name, value in attributes.items():
        setattr(descriptor, name, value)
    return descriptor


def made(kind, prefix=None, **attributes):
    """A finalized descriptor. Attributes are named without the prefix that they share."""
    prefix = prefix or kind.lower()
    descriptor = unfinished(kind, **{f"{prefix}_{name}": each for name, each in attributes.items()})
    descriptor.finalize()
    return descriptor


def tensor(*shape, virtual=False, data_type=FLOAT, strides=None):
    settings = {"data_type": data_type, "dimensions": shape, "strides": strides or packed(shape)}
    return made("TENSOR", unique_id=next(_ids), is_virtual=virtual, **settings)


def convolution(**changes):
    settings = {
        "comp_type": FLOAT,
        "conv_mode": miopen.ConvolutionMode.CONVOLUTION,
        "spatial_dims": 2,
        "dilations": (1, 1),
        "filter_strides": (1, 1),
        "pre_paddings": (1, 1),
        "post_paddings": (1, 1),
    }
    return made("CONVOLUTION", **settings | changes)


def pointwise(mode, settings=None, **attributes):
    mode = miopen.PointwiseMode[mode]
    settings = made("POINTWISE", mode=mode, math_prec=FLOAT, **settings or {})
    return made("OPERATION_POINTWISE", pw_descriptor=settings, **attributes)


def plan_for(handle, graph, configuration=None):
    if configuration is None:
        engine = made("ENGINE", operation_graph=graph, global_index=0)
        configuration = made("ENGINECFG", engine=engine)
    return made("EXECUTION_PLAN", handle=handle, engine_config=configuration)


class FusedConvolution:
    """`relu(convolution(x, w) + z + bias)`. The arguments are ways to get it wrong."""

    def __init__(self, handle, size=5, bias=(1, 4, 1, 1), beta=0, alpha=1, relu=None, virtual=True):
        shape = (2, 4, size, size)
        self.tensors = x, w, z, b, y = [
            tensor(*each) for each in [(2, 3, 5, 5), (4, 3, 3, 3), shape, bias, shape]
        ]
        convolved, added, biased = (tensor(*shape, virtual=each) for each in (True, True, virtual))
        operands = {"x": x, "w": w, "y": convolved, "alpha": 2, "beta": beta}
        self.operations = [
            made("OPERATION_CONVOLUTION_FORWARD", conv_desc=convolution(), **operands),
            pointwise("ADD", xdesc=convolved, bdesc=z, ydesc=added, alpha2=0.5),
            pointwise("ADD", xdesc=added, bdesc=b, ydesc=biased, alpha2=alpha),
            pointwise("RELU_FWD", relu, xdesc=biased, ydesc=y),
        ]
        self.handle = handle
        self.graph = made("OPERATIONGRAPH", handle=handle, ops=self.operations)
        self.buffers = {
            each.tensor_unique_id: rocm.empty(each.tensor_dimensions) for each in self.tensors
        }

    def heuristics(self):
        return made("ENGINEHEUR", mode=miopen.BackendHeurMode.INSTANT, operation_graph=self.graph)

    def plan(self, configuration=None):
        return plan_for(self.handle, self.graph, configuration)

    def variant_pack(self):
        ids, arrays = list(self.buffers), list(self.buffers.values())
        return made("VARIANT_PACK", unique_ids=ids, data_pointers=arrays, workspace=None)
