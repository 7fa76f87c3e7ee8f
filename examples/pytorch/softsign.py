"""Launches a Gantry kernel on PyTorch's tensors and streams, and in its graphs. Takes the path of the operator."""

import ctypes
import importlib
import sys
from typing import Any

# By name, so that this file can be checked where PyTorch is not installed.
torch: Any = importlib.import_module("torch")

library = ctypes.CDLL(sys.argv[1])
library.softsign.argtypes = [ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t]
library.softsign.restype = ctypes.c_char_p


def softsign(values: Any) -> Any:
    if not values.is_cuda or values.dtype != torch.float32:
        raise TypeError("softsign takes a tensor of float32 on a GPU")
    values = values.contiguous()
    result = torch.empty_like(values)
    stream = torch.cuda.current_stream(values.device).cuda_stream
    error = library.softsign(values.device.index, stream, values.data_ptr(), result.data_ptr(), values.numel())
    if error:
        raise RuntimeError(error.decode())
    return result


def chain(values: Any, activation: Any) -> Any:
    """Each step needs the one before it, be that PyTorch's or Gantry's."""
    for _ in range(100):
        values = activation(values * 3)
    return values


def check(result: Any, values: Any) -> None:
    torch.testing.assert_close(result, chain(values, torch.nn.functional.softsign))


def main() -> None:
    values = torch.randn(1 << 22, device="cuda")
    check(chain(values, softsign), values)

    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        check(chain(values, softsign), values)

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = chain(values, softsign)
    values.normal_()
    graph.replay()
    check(result, values)
    print(f"PyTorch {torch.__version__}: right on the default stream, on another, and in a graph")


if __name__ == "__main__":
    main()
