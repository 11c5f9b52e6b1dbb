from rocbind import cublaslt
from rocbind.cublaslt import ComputeType, DataType, Operation
from tests.churn import churn
from tests.support import InterfaceArray, run_python

from .support import loaded_version


def has_emulation():
    return loaded_version() >= (13, 1, 0)


def use_and_close(rounds):
    def count(shared):
        shared.layout.batch_count = 8
        assert shared.layout.batch_count in (1, 8)

    def transpose(shared):
        shared.matmul.transpose_a = Operation.T
        assert shared.matmul.transpose_a in (Operation.N, Operation.T)

    def point(shared):
        shared.matmul.bias_pointer = InterfaceArray((4,))

    def emulate(shared):
        shared.matmul.emulation_descriptor = shared.emulation
        lent = shared.matmul.emulation_descriptor
        assert lent is None or lent.max_mantissa_bit_count == 40

    def emulation():
        made = cublaslt.EmulationDescriptor()
        made.max_mantissa_bit_count = 40
        return made

    makers = {
        "layout": lambda: cublaslt.MatrixLayout(DataType.R_32F, 3, 4, 3),
        "matmul": lambda: cublaslt.MatmulDescriptor(ComputeType.COMPUTE_32F, DataType.R_32F),
    }
    uses = [count, transpose, point]
    if has_emulation():
        makers["emulation"] = emulation
        uses.append(emulate)
    churn(makers, uses, rounds)


def test_eight_threads_use_and_close_shared_objects():
    result = run_python(f"import {__name__} as tests; tests.use_and_close(2000)")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == f"count {'emulate ' * has_emulation()}point transpose\n"
