"""A linear layer on an NVIDIA GPU, with NumPy alone: `y = relu(x @ weight.T + bias)`."""

import numpy as np

from rocbind import cublaslt
from rocbind.device import cuda

rng = np.random.default_rng(0)
x = rng.standard_normal((64, 256), np.float32)
weight = rng.standard_normal((128, 256), np.float32)
bias = rng.standard_normal(128, np.float32)

desc = cublaslt.MatmulDescriptor(cublaslt.ComputeType.COMPUTE_32F, cublaslt.DataType.R_32F)
desc.transpose_a = cublaslt.Operation.T
desc.epilogue = cublaslt.Epilogue.RELU_BIAS
desc.bias_pointer = cuda.to_device(bias)

# The bias runs down the columns of a column-order result, so this computes the transpose of y.
y = cuda.empty((64, 128))
a, b, d = cuda.to_device(weight).transpose(), cuda.to_device(x).transpose(), y.transpose()

preference = cublaslt.MatmulPreference()
preference.max_workspace_bytes = 32 << 20

with cublaslt.Handle() as handle:
    (best,) = cublaslt.matmul_algo_get_heuristic(handle, desc, a, b, d, d, preference, count=1)
    cublaslt.matmul(handle, desc, a, b, None, d, algo=best.algo)

error = np.abs(y.to_numpy() - np.maximum(x @ weight.T + bias, 0)).max()
print(f"algorithm {best.algo.id}, {best.workspace_size} bytes of workspace")
print(f"largest difference from NumPy: {error:.1e}")
