"""Takes checked arrays to their kernel, and its outcome back."""

import functools
import math
from typing import cast

import numpy

from atomsmith.arrays._dtypes import INTEGERS
from atomsmith.arrays._kernel import Kernel, Outcome, Signature, words_of
from atomsmith.arrays._libraries import GpuLibrary, Library
from atomsmith.arrays._view import CPU, View
from atomsmith.arrays._work import Work

_EXCEPTIONS = {
    Outcome.BAD_ARGUMENT: ValueError,
    Outcome.NO_MEMORY: MemoryError,
    Outcome.LAUNCH_FAILED: RuntimeError,
}


def call(
    work: Work,
    library: Library,
    written: tuple[View, ...],
    read: tuple[View, ...],
    wait: bool,
    threads: int | None,
) -> None:
    """`written` is `out` and perhaps `positions`, and `read` is `index` and perhaps `values`."""
    device = written[0].device
    if device == CPU:
        _run(work, library, written, read, library.threads() if threads is None else threads, True)
        return
    gpu = cast(GpuLibrary, library)
    if gpu.current_device() == device:
        _run(work, gpu, written, read, gpu.current_stream(device), wait)
        return
    with gpu.using(device):
        _run(work, gpu, written, read, gpu.current_stream(device), wait)


def _run(
    work: Work,
    library: Library,
    written: tuple[View, ...],
    read: tuple[View, ...],
    stream_or_threads: int,
    wait: bool,
) -> None:
    # C++ writes through a pointer, so any other output goes by way of a copy.
    out, *positions = targets = [
        view if view.is_plain else library.view(library.plain_copy(view.array), view.name) for view in written
    ]
    index = read[0]
    size, *row = out.shape
    width = math.prod(row)
    if width == 0:
        return
    index_words = words_of(index)
    values_words = words_of(read[1]) if len(read) > 1 else None
    kernel = _kernel(
        work,
        library,
        out.device,
        positions[0].dtype if positions else None,
        index.dtype,
        len(index_words) // 2,
        len(values_words) // 2 if values_words else None,
        width > 1,
        out.device != CPU and width * work.parts % 4 == 0,
    )
    words = (
        *(stream_or_threads, wait, size, math.prod(index.shape), width),
        *(out.address, positions[0].address if positions else 0),
        *index_words,
        *(values_words or (0,)),
    )
    if out.device == CPU:
        outcome = kernel.run(words)
    else:
        outcome = _run_with_scratch(kernel, words, cast(GpuLibrary, library), out.device)
    for view, target in zip(written, targets, strict=True):
        if target is not view:
            view.array[...] = target.array
        library.note_written(view.array)
    if outcome:
        if outcome == Outcome.BAD_INDEX:
            raise IndexError(_first_bad_index(library.to_numpy(index.array), out))
        raise _EXCEPTIONS[Outcome(outcome)](f"{work.function}: {kernel.message()}")


def _run_with_scratch(kernel: Kernel, words: tuple[int, ...], gpu: GpuLibrary, device: int) -> int:
    """The memory comes from the array's library, whose pool may hold all that is free."""
    if not (size := kernel.scratch_bytes(words)):
        return kernel.run(words)
    try:
        _owner, scratch = gpu.allocate(size, device)
    except gpu.OutOfMemoryError:
        # Some calls want it only for speed.
        if (outcome := kernel.run(words)) == Outcome.NO_MEMORY:
            raise
        return outcome
    return kernel.run(words, scratch, size)


@functools.cache
def _kernel(
    work: Work,
    library: Library,
    device: int,
    position_dtype: str | None,
    index_dtype: str,
    index_rank: int,
    values_rank: int | None,
    has_rows: bool,
    in_quads: bool,
) -> Kernel:
    signature = Signature(
        function=work.function,
        operation=work.operation,
        cell=work.cell_type,
        position=INTEGERS[position_dtype] if position_dtype else None,
        index=INTEGERS[index_dtype],
        index_rank=index_rank,
        values_rank=values_rank,
        has_rows=has_rows,
        in_quads=in_quads,
        reproducible=work.reproducible,
        compute_capability=None if device == CPU else cast(GpuLibrary, library).compute_capability(device),
    )
    return Kernel(work.headers, signature)


def _first_bad_index(index: "numpy.typing.NDArray[numpy.integer]", out: View) -> str:
    is_bad = (index < 0) | (index >= out.shape[0])
    place = numpy.unravel_index(is_bad.argmax(), index.shape)
    return (
        f"index[{', '.join(map(str, place)) or '()'}] is {index[place]}, and `{out.name}` has {out.shape[0]} "
        f"rows; {is_bad.sum()} of {index.size} indices were out of range and skipped"
    )
