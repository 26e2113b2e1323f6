"""PyTorch's tensors."""

import functools
import sys
from contextlib import AbstractContextManager
from typing import Any, cast

import torch

from atomsmith.arrays._view import CPU, View

if torch.__version__ < "2.6":
    raise ImportError(f"atomsmith.arrays needs PyTorch 2.6 or newer, and this is {torch.__version__}")

NAME = "PyTorch"
_ADVICE = "use atomsmith.arrays.pytorch.scatter"
OutOfMemoryError = torch.cuda.OutOfMemoryError


def view(tensor: Any, name: str) -> View:
    found = memory_of(tensor, name)
    if tensor.is_conj() or tensor.is_neg():
        raise ValueError(f"`{name}` is a lazy conjugate or negation; call resolve_conj() and resolve_neg()")
    if tensor.requires_grad and torch.is_grad_enabled():
        raise ValueError(
            f"`{name}` requires a gradient, which a call in place cannot give; {_ADVICE}, or detach it"
        )
    if torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None:
        raise ValueError(f"`{name}` has a tangent, which a call in place would drop; {_ADVICE}")
    return found


def memory_of(tensor: Any, name: str) -> View:
    if tensor.is_cuda:
        if torch.version.hip:
            raise ValueError(f"`{name}` is on an AMD GPU, and only NVIDIA's are supported from Python")
        device = tensor.get_device()
    elif tensor.is_cpu:
        device = CPU
    else:
        raise ValueError(f"`{name}` is on {tensor.device}, and must be on the CPU or a CUDA GPU")
    if tensor.layout is not torch.strided or tensor.is_nested:
        raise TypeError(f"`{name}` must be a dense tensor, and is sparse or nested")
    address, itemsize = tensor.data_ptr(), tensor.element_size()
    strides = None if tensor.is_contiguous() else tuple([stride * itemsize for stride in tensor.stride()])
    found = View(
        tensor, name, device, _dtype_name(tensor.dtype), itemsize, address, tuple(tensor.shape), strides
    )
    # Without memory, a view's address is just its offset.
    storage = address - tensor.storage_offset() * itemsize
    if tensor.numel() and (not storage or found.end > storage + tensor.untyped_storage().nbytes()):
        raise TypeError(f"`{name}` is a {type(tensor).__name__} with no memory of its own")
    return found


@functools.cache
def _dtype_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def is_traced() -> bool:
    # Nothing is traced by make_fx unless its module has been imported, which takes long.
    proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
    return bool(torch.jit.is_tracing() or (proxies and proxies.get_proxy_mode()))


def check_writable(view: View) -> None:
    if is_traced():
        raise RuntimeError(f"a trace would not record a call in place; {_ADVICE}")
    if view.array.is_inference() and not torch.is_inference_mode_enabled():
        raise ValueError(f"`{view.name}` was made in inference mode, and is read-only outside it")


def note_written(tensor: Any) -> None:
    """A backward pass that needs the old values then fails, as after any of PyTorch's own writes."""
    torch.autograd.graph.increment_version(tensor)


def plain_copy(tensor: Any) -> Any:
    return tensor.clone(memory_format=torch.contiguous_format)


def empty_integers(like: Any) -> Any:
    return torch.empty(like.shape, dtype=torch.int64, device=like.device)


def repeated(number: Any, shape: tuple[int, ...], like: Any) -> Any:
    return like.new_full((), number).expand(shape)


def to_numpy(tensor: Any) -> Any:
    return tensor.numpy(force=True)


def threads() -> int:
    return int(torch.get_num_threads())


def current_device() -> int:
    return int(torch.cuda.current_device())


def using(device: int) -> AbstractContextManager[Any]:
    return cast(AbstractContextManager[Any], torch.cuda.device(device))


@functools.cache
def compute_capability(device: int) -> str:
    major, minor = torch.cuda.get_device_capability(device)
    return f"{major}{minor}"


def current_stream(device: int) -> int:
    # What Triton and torch.compile call. The public function builds an object, for several microseconds.
    return int(torch._C._cuda_getCurrentRawStream(device))


def allocate(size: int, device: int) -> tuple[object, int]:
    memory = torch.empty(size, dtype=torch.uint8, device=device)
    return memory, memory.data_ptr()
