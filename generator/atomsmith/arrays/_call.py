"""Takes checked arrays to their kernel, and its outcome back."""

import functools
import math
from typing import NamedTuple, cast

import numpy

from atomsmith.arrays._dtypes import INTEGERS, TYPES
from atomsmith.arrays._groups import Ranks
from atomsmith.arrays._kernel import Form, Kernel, Outcome, kernel_for, words_of
from atomsmith.arrays._libraries import GpuLibrary, Library
from atomsmith.arrays._view import CPU, View
from atomsmith.arrays._work import Work

_EXCEPTIONS = {
    Outcome.BAD_INDEX: IndexError,
    Outcome.BAD_ARGUMENT: ValueError,
    Outcome.NO_MEMORY: MemoryError,
    Outcome.LAUNCH_FAILED: RuntimeError,
}


class Terms(NamedTuple):
    """What a call reads."""

    keys: View
    values: View | None = None
    skip: int | None = None
    is_planned: bool = False
    """Whether the `keys` are the entries of a plan."""
    source: View | None = None
    """Of a gather, whose table is the `values`. Its arrays are plain."""
    weights: View | None = None


def call(
    work: Work,
    library: Library,
    written: tuple[View, ...],
    terms: Terms,
    wait: bool,
    threads: int | None,
    shape: tuple[int, ...] | None = None,
    ranks: Ranks | None = None,
    team: int = 0,
) -> None:
    """`written` is `out` and perhaps `positions`. `shape` is the output's, if that is not among them.

    `team` is the address of a function that lends its threads, as pool.hpp describes it.
    """
    device, shape = written[0].device, shape or written[0].shape
    given = (work, library, written, shape, terms, ranks, team)
    if device == CPU:
        _run(*given, library.threads() if threads is None else threads, True)
        return
    gpu = cast(GpuLibrary, library)
    if gpu.current_device() == device:
        _run(*given, gpu.current_stream(device), wait)
        return
    with gpu.using(device):
        _run(*given, gpu.current_stream(device), wait)


def _run(
    work: Work,
    library: Library,
    written: tuple[View, ...],
    shape: tuple[int, ...],
    terms: Terms,
    ranks: Ranks | None,
    team: int,
    stream_or_threads: int,
    wait: bool,
) -> None:
    # C++ writes through a pointer, so any other output goes by way of a copy.
    out, *positions = targets = [
        view if view.is_plain else library.view(library.plain_copy(view.array), view.name) for view in written
    ]
    index, values, skip, is_planned, source, weights = terms
    size, *row = shape
    width = math.prod(row)
    if width == 0 and not ranks:
        return
    index_words = words_of(index)
    values_words = words_of(values) if values else (0,)
    on_gpu = out.device != CPU
    form = Form(
        None if is_planned else INTEGERS[index.dtype],
        len(index_words) // 2,
        len(values_words) // 2 if values else None,
        width != 1,
        on_gpu and width * work.parts % 4 == 0,
        cast(GpuLibrary, library).compute_capability(out.device) if on_gpu else None,
        skip is not None,
        INTEGERS[positions[0].dtype] if positions else None,
        TYPES[values.dtype] if values and values.dtype != out.dtype else None,
        INTEGERS[source.dtype] if source else None,
        weights is not None,
        ranks is not None,
    )
    kernel = kernel_for(work, form)
    words = (
        *(team, stream_or_threads, wait, size, math.prod(index.shape), width, skip or 0),
        *(out.address, positions[0].address if positions else 0),
        *(
            (values.shape[0], source.address, weights.address if weights else 0)
            if values and source
            else (0, 0, 0)
        ),
        *index_words,
        *values_words,
    )
    if ranks:
        outcome = ranks.run(functools.partial(kernel.run, words, 0, 0), tuple(row), on_gpu)
    elif on_gpu:
        outcome = _run_with_scratch(kernel, words, cast(GpuLibrary, library), out.device)
    else:
        outcome = kernel.run(words)
    for view, target in zip(written, targets, strict=True):
        if target is not view:
            view.array[...] = target.array
        library.note_written(view.array)
    if ranks and ranks.failure:
        raise ranks.failure
    if outcome == Outcome.BAD_INDEX and not ranks:
        raise IndexError(_first_bad_index(library, terms, size))
    if outcome:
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


def _first_bad_index(library: Library, terms: Terms, size: int) -> str:
    if terms.is_planned:
        return "the plan's index or a source was out of range, and its terms were skipped"
    index = library.to_numpy(terms.keys.array)
    is_bad = (index < 0) | (index >= size)
    if terms.skip is not None:
        is_bad &= index != terms.skip
    place = numpy.unravel_index(is_bad.argmax(), index.shape)
    return (
        f"index[{', '.join(map(str, place)) or '()'}] is {index[place]}, and `out` has {size} "
        f"rows; {is_bad.sum()} of {index.size} indices were out of range and skipped"
    )
