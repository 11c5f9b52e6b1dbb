"""Runs an RNN through either of MIOpen's two interfaces, and gives results beside references."""

import numpy as np

from rocbind import miopen
from rocbind.device import rocm

FLOAT = miopen.DataType.FLOAT
PACKED = miopen.RNNBaseLayout.SEQ_MAJOR_NOT_PADDED
PADDED = miopen.RNNBaseLayout.SEQ_MAJOR_PADDED
BATCH_MAJOR = miopen.RNNBaseLayout.BATCH_MAJOR_PADDED


class Run:
    """One batch with random inputs, and room for `spare` steps after its longest sequence.

    States named in `omit` are given as None, and count as 0.
    """

    def __init__(self, handle, network, lengths, layout=PACKED, omit=(), dropout=None, spare=0):
        self.handle, self.network, self.lengths, self.layout = handle, network, lengths, layout
        self.rnn = network.descriptor(dropout)
        self.running = np.arange(max(lengths) + spare)[:, None] < np.array(lengths)
        batches = self.running[: max(lengths)].sum(1)
        self.x_steps, self.y_steps = (
            [miopen.TensorDescriptor(FLOAT, (batch, size), None) for batch in batches]
            for size in (network.inputs, network.outputs)
        )
        self.omit = {*omit, *["cx", "cy", "dcx", "dcy"] * (network.mode != "LSTM")}
        state = (network.layers * network.directions, len(lengths), network.hidden)
        x, y = ((*self.running.shape, size) for size in (network.inputs, network.outputs))
        shapes = dict.fromkeys(["hx", "cx", "dhy", "dcy"], state)
        shapes |= {"x": x, "dy": y, "w": (network.weights,)}
        rng = np.random.default_rng(0)
        self.values = {
            name: np.float64(rng.uniform(-1, 1, shape).astype("f") * (name not in self.omit))
            for name, shape in shapes.items()
        }
        outputs = dict.fromkeys(["hy", "cy", "dhx", "dcx"], state)
        outputs |= {"y": y, "dx": x, "dw": (network.weights,)}
        unwritten = {name: np.full(shape, np.nan) for name, shape in outputs.items()}
        self.arrays = {
            name: rocm.to_device(self._stored(name, values), "float32")
            for name, values in (self.values | unwritten).items()
            if name not in self.omit
        }

    def _stored(self, name, values):
        if name not in ("x", "y", "dx", "dy") or self.layout == PADDED:
            return values
        return values[self.running] if self.layout == PACKED else values.swapaxes(0, 1).copy()

    def given(self, *names):
        return {name: self.arrays.get(name) for name in names}

    def masks(self, rate):
        """The factors that dropout applied between layers. Their bytes end the reserve space."""
        network = self.network
        masks = np.zeros((network.layers - 1, *self.running.shape, network.outputs))
        used = self.rnn.get_training_reserve_size(self.handle, self.x_steps)
        kept = self.reserve.to_numpy()[:used][-masks[:, self.running].size :]
        order = np.argsort(-np.array(self.lengths), kind="stable")  # MIOpen runs the longest first
        masks[:, self.running[:, order]] = kept.reshape(len(masks), -1, network.outputs)
        return masks[:, :, np.argsort(order)] / (1 - rate)

    def compared(self, training, masks=None):
        """For each output: what was written, and the reference. Padding must be 0."""
        inputs = [self.values[name] for name in ("x", "w", "hx", "cx")]
        results = self.network.forward(self.lengths, *inputs, masks)
        expected = dict(zip(["y", "hy", "cy"], results, strict=True))
        if training:
            gradients = [self.values[name] for name in ("dy", "dhy", "dcy")]
            results = self.network.backward(self.lengths, inputs, gradients, masks)
            expected |= zip(["dx", "dw", "dhx", "dcx"], results, strict=True)
        pairs = {}
        for name in sorted(expected.keys() - self.omit):
            actual, reference = self.arrays[name].to_numpy(), expected[name]
            if name in ("y", "dx"):
                actual = actual.swapaxes(0, 1) if self.layout == BATCH_MAJOR else actual
                is_packed = self.layout == PACKED
                reference = (
                    reference[self.running] if is_packed else reference * self.running[..., None]
                )
            pairs[name] = actual, reference
        return pairs


class StepRun(Run):
    """Through the calls that take a descriptor for each step."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        if self.layout == PADDED:
            self.rnn.set_padding_mode(miopen.RNNPaddingMode.WITH_PADDING)

    def infer(self):
        x, w, y = self.given("x", "w", "y").values()
        states = self.given("hx", "cx", "hy", "cy")
        self.rnn.forward_inference(self.handle, self.x_steps, x, w, self.y_steps, y, **states)

    def train(self):
        handle, rnn, xs, ys = self.handle, self.rnn, self.x_steps, self.y_steps
        x, w, y, dy, dx, dw = self.given("x", "w", "y", "dy", "dx", "dw").values()
        workspace = rocm.empty(rnn.get_workspace_size(handle, xs), "uint8")
        self.reserve = reserve = rocm.empty(rnn.get_training_reserve_size(handle, xs), "uint8")
        states = self.given("hx", "cx", "hy", "cy")
        rnn.forward_training(handle, xs, x, w, ys, y, reserve, workspace=workspace, **states)
        states = self.given("dhy", "dcy", "hx", "cx", "dhx", "dcx")
        rnn.backward_data(handle, ys, y, ys, dy, w, xs, dx, workspace, reserve, **states)
        rnn.backward_weights(handle, xs, x, ys, y, dw, workspace, reserve, **self.given("hx"))


class SequenceRun(Run):
    """Through the calls that take a SeqTensorDescriptor."""

    def bound(self, name):
        size = self.network.inputs if "x" in name else self.network.outputs
        settings = FLOAT, self.layout, len(self.running), size, self.lengths
        return miopen.SeqTensorDescriptor(*settings).bind(self.arrays[name])

    def infer(self):
        x, y, states = self.bound("x"), self.bound("y"), self.given("hx", "cx", "hy", "cy")
        self.rnn.forward(self.handle, miopen.RNNFWDMode.INFERENCE, x, y, self.arrays["w"], **states)

    def train(self):
        handle, rnn, mode = self.handle, self.rnn, miopen.RNNFWDMode.TRAINING
        x, y, dy, dx = map(self.bound, ("x", "y", "dy", "dx"))
        w, dw = self.given("w", "dw").values()
        sizes = rnn.get_temp_space_sizes(handle, x, mode)
        workspace, reserve = (rocm.empty(size, "uint8") for size in sizes)
        self.reserve = reserve
        states = self.given("hx", "cx", "hy", "cy")
        rnn.forward(handle, mode, x, y, w, workspace=workspace, reserve_space=reserve, **states)
        states = self.given("dhy", "dcy", "hx", "cx", "dhx", "dcx")
        rnn.backward_seq_data(handle, y, dy, dx, w, workspace, reserve, **states)
        rnn.backward_weights_seq_tensor(handle, x, y, dw, workspace, reserve, **self.given("hx"))
