"""What strict mypy makes of a user's script."""

import re
import subprocess
import sys

from tests.support import CHECKOUT

# A line that mypy must refuse ends with the code of its error. It must accept all the others.
SCRIPT = """
from typing import assert_type

import rocbind
from rocbind import cublaslt, miopen
from rocbind.device import rocm

handle = miopen.Handle()
x, y = rocm.empty((1, 2, 3, 4)), rocm.empty((1, 2, 3, 4))
tensor = miopen.TensorDescriptor.new_4d(miopen.DataType.FLOAT, 1, 2, 3, 4)
lrn = miopen.LRNDescriptor(miopen.LRNMode.CROSS_CHANNEL, n=5, alpha=1e-4, beta=0.75, k=2)
lrn.forward(handle, tensor.bind(x), y, do_backward=False)
rocbind.prepare(lrn.forward, handle, x, y)(x=y, y=x)
assert_type(tensor.get_nd().dims, tuple[int, ...])
with cublaslt.MatrixLayout(cublaslt.DataType.R_32F, rows=3, cols=4, ld=3) as layout:
    layout.batch_count = 8
    assert_type(layout.order, cublaslt.Order)

tensor.set_4d(miopen.DataType.FLOAT, 1, 2, 3, 4.0)  # arg-type
tensor.set_4d(cublaslt.DataType.R_32F, 1, 2, 3, 4)  # arg-type
lrn.forward(lrn, x, y)  # arg-type
lrn.forward(handle, tensor, y)  # arg-type
lrn.forward(handle, [1.0], y)  # arg-type
lrn.forward(handle, x, y, scratch=y)  # call-arg
rocbind.prepare(lrn.forward, handle, x, "y")  # arg-type
miopen.LRNDescriptor(miopen.LRNMode.CROSS_CHANNEL, n=5)  # call-overload
layout.batch_count = "8"  # assignment
layout.order = miopen.DataType.FLOAT  # assignment
miopen.no_such_function()  # attr-defined
"""


def test_mypy_refuses_the_wrong_lines_and_no_others(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)
    command = [sys.executable, "-m", "mypy", "--strict", "--no-pretty", script]
    output = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True).stdout
    found = re.findall(r"script\.py:(\d+): error: .* \[([\w-]+)\]$", output, re.MULTILINE)
    lines = enumerate(SCRIPT.splitlines(), 1)
    expected = [(str(number), line.partition("# ")[2]) for number, line in lines if "# " in line]
    assert found == expected, output
