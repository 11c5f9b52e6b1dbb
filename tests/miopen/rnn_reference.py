"""Recurrent networks in float64 NumPy, with MIOpen's order of weights and gates."""

from dataclasses import dataclass

import numpy as np

from rocbind import miopen

GATES = {"RELU": 1, "TANH": 1, "LSTM": 4, "GRU": 3}


@dataclass(frozen=True)
class Network:
    mode: str = "LSTM"
    layers: int = 1
    directions: int = 1
    bias: bool = True
    skip: bool = False
    algo: str = "DEFAULT"
    hidden: int = 4

    @property
    def inputs(self):
        return self.hidden if self.skip else 3

    @property
    def outputs(self):
        return self.hidden * self.directions

    def descriptor(self, dropout=None):
        settings = (
            miopen.RNNInputMode.SKIP if self.skip else miopen.RNNInputMode.LINEAR,
            miopen.RNNDirectionMode(self.directions - 1),
            miopen.RNNMode[self.mode],
            miopen.RNNBiasMode(int(self.bias)),
            miopen.RNNAlgo[self.algo],
            miopen.DataType.FLOAT,
        )
        if dropout is None:
            return miopen.RNNDescriptor(self.hidden, self.layers, *settings)
        rnn = miopen.RNNDescriptor()
        rnn.set_v2(self.hidden, self.layers, dropout, *settings)
        return rnn

    def positions(self):
        """Where in the weights each (kind, layer, direction) lies, with all its gates."""
        rows, found, end = GATES[self.mode] * self.hidden, {}, 0
        for kinds in [("input", "hidden"), ("input bias", "hidden bias")][: 1 + self.bias]:
            for layer in range(self.layers):
                first = self.outputs if layer else 0 if self.skip else self.inputs
                for kind, columns in zip(kinds, (first, self.hidden), strict=True):
                    shape = (rows,) if "bias" in kind else (rows, columns)
                    for direction in range(self.directions):
                        start, end = end, end + int(np.prod(shape))
                        found[kind, layer, direction] = np.arange(start, end).reshape(shape)
        return found

    @property
    def weights(self):
        return sum(each.size for each in self.positions().values())

    def forward(self, lengths, x, w, hx, cx, masks=None):
        """`x` is (..., steps, batch, vector). Gives y, which is 0 in the padding, hy and cy."""
        parts = {key: w[..., index] for key, index in self.positions().items()}
        hy, cy = [], []
        for layer in range(self.layers):
            if layer and masks is not None:
                x = x * masks[layer - 1]
            outputs = []
            for direction in range(self.directions):
                depth = layer * self.directions + direction
                h, c, steps = hx[..., depth, :, :], cx[..., depth, :, :], {}
                for step in range(x.shape[-3])[:: -1 if direction else 1]:
                    sums = [
                        self._affine(parts, kind, layer, direction, values)
                        for kind, values in (("input", x[..., step, :, :]), ("hidden", h))
                    ]
                    running = (step < np.array(lengths))[:, None]
                    new_h, new_c = self._cell(*sums, h, c)
                    h, c = np.where(running, new_h, h), np.where(running, new_c, c)
                    steps[step] = h * running
                outputs.append(np.stack([steps[step] for step in sorted(steps)], -3))
                hy.append(h)
                cy.append(c)
            x = np.concatenate(outputs, -1)
        return x, np.stack(hy, -3), np.stack(cy, -3)

    def _affine(self, parts, kind, layer, direction, values):
        if self.skip and (kind, layer) == ("input", 0):
            product = np.tile(values, GATES[self.mode])
        else:
            product = values @ parts[kind, layer, direction].swapaxes(-1, -2)
        return product + (parts[f"{kind} bias", layer, direction][..., None, :] if self.bias else 0)

    def _cell(self, from_input, from_hidden, h, c):
        total = from_input + from_hidden
        if self.mode == "RELU":
            return np.where(total.real > 0, total, 0), c
        if self.mode == "TANH":
            return np.tanh(total), c
        gates = np.split(1 / (1 + np.exp(-total)), GATES[self.mode], -1)
        last = slice(-self.hidden, None)
        if self.mode == "GRU":
            update, reset, _ = gates
            new = np.tanh(from_input[..., last] + reset * from_hidden[..., last])
            return (1 - update) * new + update * h, c
        admit, forget, output, _ = gates
        c = forget * c + admit * np.tanh(total[..., last])
        return output * np.tanh(c), c

    def backward(self, lengths, inputs, gradients, masks=None):
        """The gradients of (x, w, hx, cx) from those of (y, hy, cy), by complex steps."""
        ends = np.cumsum([each.size for each in inputs])
        steps = np.split(1e-30j * np.eye(ends[-1]), ends[:-1], 1)
        moved = [v + step.reshape(-1, *v.shape) for v, step in zip(inputs, steps, strict=True)]
        results = zip(self.forward(lengths, *moved, masks), gradients, strict=True)
        slopes = 1e30 * sum((result.imag * weight).sum((1, 2, 3)) for result, weight in results)
        parts = np.split(slopes, ends[:-1])
        return [part.reshape(each.shape) for part, each in zip(parts, inputs, strict=True)]
