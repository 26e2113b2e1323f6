"""The public functions, which have the names and the meaning of those in `scatter.hpp`."""

from typing import Any

from atomsmith.arrays import _checks, _work
from atomsmith.arrays._call import call
from atomsmith.arrays._headers import SpecPath, headers_of
from atomsmith.arrays._untraced import untraced


@untraced
def scatter_reduce(
    out: Any,
    index: Any,
    values: Any,
    operation: str = "add",
    *,
    reproducible: bool = False,
    wait: bool = True,
    threads: int | None = None,
    spec: SpecPath | None = None,
    cell_type: str | None = None,
) -> None:
    """Does `out[index[i]] op= values[i]` for every i, in place.

    Args:
        out: A NumPy, CuPy or PyTorch array. Its first axis is indexed, and any others make up a row.
        index: Integers from 0 to `len(out) - 1`, of any shape.
        values: Of `out`'s dtype, and of the shape `index.shape + out.shape[1:]`.
        operation: An associative and commutative operation of the spec, such as `add` or `max`.
        reproducible: Give the same bits for any order of the input, on any device.
        wait: On a GPU, wait for the current stream, so that a bad index can raise.
        threads: The most threads to use on the CPU. By default all, or as many as PyTorch is set to.
        spec: The path of a spec of your own.
        cell_type: The spec's type for an element, where the dtype does not tell it.

    Raises:
        TypeError, ValueError: An argument does not fit. Nothing has been written.
        IndexError: An index is out of range. Its value was skipped, and all others were applied.
        CompileError: The kernel could not be built.
    """
    library, cells, read = _checks.views(out, index, values)
    work = _work.reduce(headers_of(spec), operation, cells.dtype, cells.itemsize, cell_type, reproducible)
    _checks.check_memory(library, (cells,), read)
    call(work, library, (cells,), read, wait, _checks.thread_count(threads))


@untraced
def scatter_mean(
    out: Any,
    index: Any,
    values: Any,
    *,
    reproducible: bool = False,
    wait: bool = True,
    threads: int | None = None,
    spec: SpecPath | None = None,
    cell_type: str | None = None,
) -> None:
    """Sets each row of `out` to the mean of its values. A row with none is left as it is.

    The arguments and the errors are those of `scatter_reduce`.
    """
    library, cells, read = _checks.views(out, index, values)
    work = _work.mean(headers_of(spec), cells.dtype, cells.itemsize, cell_type, reproducible)
    _checks.check_memory(library, (cells,), read)
    call(work, library, (cells,), read, wait, _checks.thread_count(threads))


@untraced
def scatter_count(counts: Any, index: Any, *, wait: bool = True, threads: int | None = None) -> None:
    """Adds to `counts[k]`, a vector of integers, how often k occurs in `index`.

    The options and the errors are those of `scatter_reduce`.
    """
    library, cells, keys = _checks.counting_views(counts, index)
    _checks.check_memory(library, (cells,), (keys,))
    call(_work.count(cells.dtype), library, (cells,), (keys,), wait, _checks.thread_count(threads))


@untraced
def scatter_arg(
    out: Any,
    positions: Any,
    index: Any,
    values: Any,
    operation: str,
    *,
    wait: bool = True,
    threads: int | None = None,
    spec: SpecPath | None = None,
    cell_type: str | None = None,
) -> None:
    """As `scatter_reduce` with an operation that picks one operand, such as `min`, and tells which it picked.

    `positions` holds signed integers, and has the shape of `out`. Each gets the first i whose value won
    that cell, or -1 if none did. i counts the elements of `index` in C order.
    """
    library, cells, read = _checks.views(out, index, values)
    written = (cells, _checks.positions_view(library, cells, read[0], positions))
    work = _work.arg(headers_of(spec), operation, cells.dtype, cells.itemsize, cell_type)
    _checks.check_memory(library, written, read)
    call(work, library, written, read, wait, _checks.thread_count(threads))
