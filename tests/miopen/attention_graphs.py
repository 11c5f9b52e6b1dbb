"""Builds the two attention graphs for which MIOpen has engines."""

from rocbind import miopen
from rocbind.device import rocm
from tests.miopen.graphs import FLOAT, made, plan_for, pointwise, tensor

SCALAR = (1, 1, 1, 1)


class Attention:
    """A tensor with a name gets a buffer, from `values` if it is an input. The rest are virtual."""

    def __init__(self, values, scale):
        self.values, self.scale = values, scale
        self.named, self.operations = {}, []

    def given(self, name):
        if name not in self.named:
            self.result(name, self.values[name].shape, self.values[name].dtype)
        return self.named[name]

    def result(self, name, shape, dtype="float32"):
        if not name:
            return tensor(*shape, virtual=True)
        data_type = miopen.DataType.INT64 if dtype == "int64" else FLOAT
        self.named[name] = tensor(*shape, data_type=data_type)
        return self.named[name]

    def step(self, mode, x, b=None, name="", **alphas):
        x, b = (self.given(each) if isinstance(each, str) else each for each in (x, b))
        y = self.result(name, x.tensor_dimensions)
        operands = {"xdesc": x, "ydesc": y} | ({"bdesc": b} if b else {})
        self.operations.append(pointwise(mode, **operands, **alphas))
        return y

    def times(self, x, *factors, name=""):
        for factor in factors[:-1]:
            x = self.step("MUL", x, factor)
        return self.step("MUL", x, factors[-1], name)

    def matmul(self, a, b, columns):
        c = self.result("", (*a.tensor_dimensions[:3], columns))
        settings = made("MATMUL", comp_type=FLOAT)
        self.operations.append(made("OPERATION_MATMUL", desc=settings, adesc=a, bdesc=b, cdesc=c))
        return c

    def transposed(self, x):
        batch, heads, rows, columns = x.tensor_dimensions
        strides = (*x.tensor_strides[:2], 1, columns)
        y = tensor(batch, heads, columns, rows, strides=strides, virtual=True)
        self.operations.append(made("OPERATION_RESHAPE", xdesc=x, ydesc=y))
        return y

    def reduce(self, operator, x, name="", whole=False):
        y = self.result(name, SCALAR if whole else (*x.tensor_dimensions[:3], 1))
        settings = made("REDUCTION", operator=miopen.ReduceTensorOp[operator], comp_type=FLOAT)
        self.operations.append(made("OPERATION_REDUCTION", desc=settings, xdesc=x, ydesc=y))
        return y

    def mask(self, like):
        y = self.result("", like.tensor_dimensions)
        bernoulli, rate = miopen.RngDistribution.BERNOULLI, self.values["rate"].item()
        settings = made("RNG", distribution=bernoulli, bernoulli_dist_probability=rate)
        state = {"seed": self.given("seed"), "offset_desc": self.given("offset")}
        self.operations.append(made("OPERATION_RNG", desc=settings, ydesc=y, **state))
        return y

    def scores(self, keys):
        product = self.matmul(self.given("q"), keys, self.values["q"].shape[2])
        return self.times(
            self.step("IDENTITY", product, alpha1=self.scale), "descale_q", "descale_k"
        )

    def output(self, name, a, b, *descales):
        product = self.matmul(a, self.given(b), self.values[b].shape[3])
        exact = self.times(product, *descales)
        self.reduce("MAX", exact, f"amax_{name}", whole=True)
        self.times(exact, f"scale_{name}", name=name)

    def forward(self):
        scores = self.scores(self.given("k"))
        powers = self.step("EXP", self.step("SUB", scores, self.reduce("MAX", scores, "m")))
        shares = self.times(powers, self.step("RECIPROCAL", self.reduce("ADD", powers), name="z"))
        self.reduce("MAX", shares, "amax_s", whole=True)
        kept = self.times(shares, self.mask(shares), "rate", "scale_s")
        self.output("o", kept, "v", "descale_s", "descale_v")
        return self

    def backward(self):
        scores = self.scores(self.transposed(self.given("k")))
        shares = self.times(self.step("EXP", self.step("SUB", scores, "m")), "z")
        mask = self.mask(shares)
        kept = self.times(shares, mask, "rate")
        stored = self.transposed(self.times(kept, "scale_s"))
        self.output("dv", stored, "do", "descale_s", "descale_do")
        steps = self.values["q"].shape[2]
        product = self.matmul(self.given("do"), self.transposed(self.given("v")), steps)
        d_kept = self.times(product, "descale_do", "descale_v", mask, "rate")
        do, o = self.times("do", "descale_do"), self.times("o", "descale_o")
        centred = self.step("SUB", d_kept, self.reduce("ADD", self.times(do, o, "rate")))
        d_scores = self.times(self.step("IDENTITY", centred, alpha1=self.scale), kept)
        self.reduce("MAX", d_scores, "amax_ds", whole=True)
        stored = self.times(d_scores, "scale_ds")
        self.output("dq", stored, "k", "descale_ds", "descale_k")
        self.output("dk", self.transposed(stored), "q", "descale_ds", "descale_q")
        return self

    def graph(self, handle):
        return made("OPERATIONGRAPH", handle=handle, ops=self.operations)

    def plan(self, handle):
        """A plan, a variant pack for it, and that pack's arrays by name."""
        plan = plan_for(handle, self.graph(handle))
        arrays = {
            name: rocm.to_device(self.values[name])
            if name in self.values
            else rocm.empty(each.tensor_dimensions)
            for name, each in self.named.items()
        }
        pack = made(
            "VARIANT_PACK",
            unique_ids=[self.named[name].tensor_unique_id for name in arrays],
            data_pointers=list(arrays.values()),
            workspace=rocm.empty(plan.execution_plan_workspace_size, "uint8"),
        )
        return plan, pack, arrays

    def run(self, handle):
        plan, pack, arrays = self.plan(handle)
        plan.execute(handle, pack)
        return arrays
