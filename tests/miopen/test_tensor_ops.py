from rocbind import miopen
from tests.miopen.support import random
from tests.support import assert_equals_reference


def test_op_tensor_broadcasts(handle, rng):
    (a, a64), (b, b64), (c, c64) = (random(rng, s) for s in [(2, 3, 5), (1, 3, 1), (2, 3, 5)])
    miopen.op_tensor(handle, miopen.TensorOp.ADD, a, b, c, alpha1=2, beta=0.5)
    assert_equals_reference(c, 2 * a64 + b64 + 0.5 * c64)
