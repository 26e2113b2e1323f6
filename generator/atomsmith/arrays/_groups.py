"""The ranks of `torch.distributed` or of mpi4py, as the engine of a call. C++ does all but move the bytes."""

import ctypes
import functools
import struct
import sys
import time
import weakref
import zlib
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, ParamSpec, Protocol

import numpy

from atomsmith.arrays._kernel import Outcome

Arguments = ParamSpec("Arguments")

_Sizes = ctypes.POINTER(ctypes.c_size_t)
_Collective = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_size_t, _Sizes, ctypes.c_size_t, _Sizes, ctypes.c_bool)
_GREETING_WORDS = 6
"""An error, and a `greeting` of ownership.hpp."""


class _Engine(Protocol):
    """Its arrays hold bytes. detail/ranks/peers.hpp says what each member does."""

    rank: int
    ranks: int
    reaches_gpu: bool
    reaches_host: bool

    def all_to_all(self, source: Any, sent: Sequence[int], target: Any, received: Sequence[int]) -> None: ...

    def all_gather(self, array: Any, sizes: Sequence[int]) -> None: ...

    def finish(self) -> None:
        """Waits until the engine has let go of the arrays."""


class _Mpi:
    reaches_gpu, reaches_host = False, True

    def __init__(self, communicator: Any) -> None:
        self.communicator, self.rank, self.ranks = communicator, communicator.rank, communicator.size

    def all_to_all(self, source: Any, sent: Sequence[int], target: Any, received: Sequence[int]) -> None:
        self.communicator.Alltoallv([source, sent], [target, received])

    def all_gather(self, array: Any, sizes: Sequence[int]) -> None:
        self.communicator.Allgatherv(sys.modules["mpi4py.MPI"].IN_PLACE, [array, sizes])

    def finish(self) -> None:
        pass


class _PyTorch:
    """It allocates nothing large, since a rank that failed in a collective would leave the others waiting."""

    MOST_COPIED_BYTES = 2**20
    MOST_WAITED_SECONDS = 1

    def __init__(self, group: Any) -> None:
        self.torch, self.group = sys.modules["torch"], group
        self.rank, self.ranks = group.rank(), group.size()
        backends = self.torch.distributed.get_backend_config(group)
        self.reaches_gpu, self.reaches_host = "cuda:nccl" in backends, "cpu:" in backends
        self._lent: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()

    def all_to_all(self, source: Any, sent: Sequence[int], target: Any, received: Sequence[int]) -> None:
        self._exchange(self._tensor(source), sent, self._tensor(target), received)

    def all_gather(self, array: Any, sizes: Sequence[int]) -> None:
        # Gloo's own takes only parts of one size.
        distributed, whole = self.torch.distributed, self._tensor(array)
        parts = whole.split(sizes)
        if max(sizes) * self.ranks <= self.MOST_COPIED_BYTES:
            copies = parts[self.rank].repeat(self.ranks)
            copies = copies if copies.is_cuda else self._tensor(copies.numpy())
            self._exchange(copies, [sizes[self.rank]] * self.ranks, whole, sizes)
            return
        owners = distributed.get_process_group_ranks(self.group)
        pairs = [(part, owner) for part, owner in zip(parts, owners, strict=True) if len(part)]
        for work in [distributed.broadcast(*pair, self.group, async_op=True) for pair in pairs]:
            work.wait()

    def finish(self) -> None:
        """A thread of gloo's frees them after the collective has returned, and needs the GIL for that. If
        the group were destroyed first, PyTorch would hang, and if Python ended first, it would abort."""
        deadline = time.monotonic() + self.MOST_WAITED_SECONDS  # A profiler or a traceback may keep them.
        while self._lent and time.monotonic() < deadline:
            time.sleep(0)

    def _tensor(self, array: Any) -> Any:
        """With a device named, so that PyTorch's default device cannot make it a copy."""
        if not isinstance(array, numpy.ndarray):
            return self.torch.as_tensor(array, device="cuda")
        lent = array.view()
        self._lent[id(lent)] = lent
        return self.torch.as_tensor(lent, device="cpu")

    def _exchange(self, source: Any, sent: Sequence[int], target: Any, received: Sequence[int]) -> None:
        if self.reaches_host or target.is_cuda:
            self.torch.distributed.all_to_all_single(target, source, received, sent, self.group)
            return
        # These are the few words with which the ranks agree.
        arrived = target.cuda()
        self.torch.distributed.all_to_all_single(arrived, source.cuda(), received, sent, self.group)
        target.copy_(arrived)


def _engine_of(group: Any) -> _Engine:
    mpi, distributed = sys.modules.get("mpi4py.MPI"), sys.modules.get("torch.distributed")
    if mpi and isinstance(group, mpi.Intracomm):
        return _Mpi(group)
    if distributed and isinstance(group, distributed.ProcessGroup):
        return _PyTorch(group)
    raise TypeError(
        "`group` must be a process group of torch.distributed or an intracommunicator of mpi4py, "
        f"not {type(group).__name__}"
    )


def _bytes_at(address: int, size: int, on_gpu: bool) -> Any:
    layout = {"version": 3, "data": (address, False), "shape": (size,), "typestr": "|u1"}
    if on_gpu:
        return SimpleNamespace(__cuda_array_interface__=layout)
    return numpy.asarray(SimpleNamespace(__array_interface__=layout)) if size else numpy.empty(0, "uint8")


class Ranks:
    """One call's use of a group."""

    def __init__(self, group: Any, is_sharded: bool) -> None:
        self._engine, self._is_sharded = _engine_of(group), is_sharded
        self._has_spoken = False
        self.failure: BaseException | None = None
        """What the engine has raised."""

    def run(self, kernel: Callable[[int], int], row: tuple[int, ...], on_gpu: bool) -> int:
        """Calls the kernel with the address of a `group` of binding.hpp."""
        engine, collective = self._engine, _Collective(self._collective)
        if not (engine.reaches_host or (on_gpu and engine.reaches_gpu)):
            raise ValueError("the group has no back end for the CPU, such as gloo, which these arrays need")
        words = (
            engine.rank,
            engine.ranks,
            engine.reaches_gpu,
            self._is_sharded,
            zlib.crc32(repr(row).encode()),
        )
        # `ctypes.cast` would make a cycle of references, and so keep the group past its destruction.
        group = (ctypes.c_size_t * 6)(*words, ctypes.c_size_t.from_buffer(collective).value)
        return kernel(ctypes.addressof(group))

    def excuse(self, error: Exception) -> None:
        """Tells the other ranks, which are waiting for this one, that it cannot make the call."""
        if self._has_spoken:
            return
        outcome = Outcome.NO_MEMORY if isinstance(error, MemoryError) else Outcome.LAUNCH_FAILED
        outcome = Outcome.BAD_ARGUMENT if isinstance(error, TypeError | ValueError) else outcome
        message = struct.pack(f"{_GREETING_WORDS}q", outcome, *[0] * (_GREETING_WORDS - 1))
        messages = numpy.frombuffer(bytearray(message * self._engine.ranks), "uint8")
        self._engine.all_gather(messages, [len(message)] * self._engine.ranks)

    def finish(self) -> None:
        self.failure = None  # Its traceback refers to this object, which would make a cycle.
        self._engine.finish()

    def _collective(self, source: int, sent: Any, target: int, received: Any, on_gpu: bool) -> bool:
        """With no `sent`, it is an `all_gather`."""
        self._has_spoken, engine = True, self._engine
        try:
            arriving = received[: engine.ranks]
            array = _bytes_at(target, sum(arriving), on_gpu)
            if sent:
                leaving = sent[: engine.ranks]
                engine.all_to_all(_bytes_at(source, sum(leaving), on_gpu), leaving, array, arriving)
            else:
                engine.all_gather(array, arriving)
        except BaseException as error:  # It cannot pass through C++.
            self.failure = error
        return self.failure is None


def collective(function: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """The function gets `Ranks` in place of its `group`, and whatever it raises stops them all."""

    @functools.wraps(function)
    def run(*arguments: Arguments.args, **options: Arguments.kwargs) -> None:
        if options.get("group") is None:
            if options.get("sharded"):
                raise ValueError("`sharded` needs a `group`")
            return function(*arguments, **options)
        ranks = options["group"] = Ranks(options["group"], bool(options.get("sharded")))
        try:
            return function(*arguments, **options)
        except Exception as error:
            ranks.excuse(error)
            raise
        finally:
            ranks.finish()

    return run
