"""The public functions, which have the names and the meaning of those in `scatter.hpp`."""

from typing import Any

from atomsmith.arrays import _checks, _work
from atomsmith.arrays._call import Terms, call
from atomsmith.arrays._groups import Ranks, collective
from atomsmith.arrays._headers import SpecPath, headers_of
from atomsmith.arrays._libraries import Library
from atomsmith.arrays._plan import ScatterPlan
from atomsmith.arrays._untraced import untraced
from atomsmith.arrays._view import View


@untraced
@collective
def scatter_reduce(
    out: Any,
    index: Any,
    values: Any,
    operation: str = "add",
    *,
    skip: int | None = None,
    reproducible: bool = False,
    wait: bool = True,
    threads: int | None = None,
    spec: SpecPath | None = None,
    cell_type: str | None = None,
    group: Any = None,
    sharded: bool = False,
) -> None:
    """Does `out[index[i]] op= values[i]` for every i, in place.

    Args:
        out: A NumPy, CuPy or PyTorch array. Its first axis is indexed, and any others make up a row.
        index: Integers from 0 to `len(out) - 1`, of any shape, or a `ScatterPlan` of them.
        values: A number, or an array of the shape `index.shape + out.shape[1:]`. It has `out`'s dtype,
            or 16 bits if that is wider.
        operation: An associative and commutative operation of the spec, such as `add` or `max`.
        skip: An index to ignore, such as -1 for padding.
        reproducible: Give the same bits for any order of the input, on any device.
        wait: On a GPU, wait for the current stream, so that a bad index can raise. Otherwise one fails
            an assertion on the device, as in PyTorch.
        threads: The most threads to use on the CPU. By default all, or as many as PyTorch is set to.
        spec: The path of a spec of your own.
        cell_type: The spec's type for an element, where the dtype does not tell it.
        group: A process group of `torch.distributed`, or a communicator of mpi4py. Each of its ranks makes
            the call with its own terms and the same `out`, and gets the whole result. If one raises, all do.
        sharded: With a `group`, `out` has only this rank's rows. An index counts through those of all ranks.

    Raises:
        TypeError, ValueError: An argument does not fit. Nothing has been written.
        IndexError: An index is out of range. Its value was skipped, and all others were applied.
        CompileError: The kernel could not be built.
    """
    library, cells = _checks.first_view(out, "out")
    terms = _terms(library, cells, index, skip, values)
    work = _work.reduce(headers_of(spec), operation, cells.dtype, cells.itemsize, cell_type, reproducible)
    _check_and_call(work, library, (cells,), terms, wait, threads, group)


@untraced
@collective
def scatter_mean(
    out: Any,
    index: Any,
    values: Any,
    *,
    skip: int | None = None,
    reproducible: bool = False,
    wait: bool = True,
    threads: int | None = None,
    spec: SpecPath | None = None,
    cell_type: str | None = None,
    group: Any = None,
    sharded: bool = False,
) -> None:
    """Sets each row of `out` to the mean of its values. A row with none is left as it is.

    The arguments and the errors are those of `scatter_reduce`.
    """
    library, cells = _checks.first_view(out, "out")
    terms = _terms(library, cells, index, skip, values)
    work = _work.mean(headers_of(spec), cells.dtype, cells.itemsize, cell_type, reproducible)
    _check_and_call(work, library, (cells,), terms, wait, threads, group)


@untraced
@collective
def scatter_count(
    counts: Any,
    index: Any,
    *,
    skip: int | None = None,
    wait: bool = True,
    threads: int | None = None,
    group: Any = None,
    sharded: bool = False,
) -> None:
    """Adds to `counts[k]`, a vector of integers, how often k occurs in `index`.

    The options and the errors are those of `scatter_reduce`.
    """
    library, cells = _checks.counts_view(counts)
    _check_and_call(
        _work.count(cells.dtype), library, (cells,), _keys(library, cells, index, skip), wait, threads, group
    )


@untraced
def scatter_arg(
    out: Any,
    positions: Any,
    index: Any,
    values: Any,
    operation: str,
    *,
    skip: int | None = None,
    wait: bool = True,
    threads: int | None = None,
    spec: SpecPath | None = None,
    cell_type: str | None = None,
) -> None:
    """As `scatter_reduce` with an operation that picks one operand, such as `min`, and tells which it picked.

    `positions` holds signed integers, and has the shape of `out`. Each gets the first i whose value won
    that cell, or -1 if none did. i counts the elements of `index` in C order.
    """
    library, cells = _checks.first_view(out, "out")
    terms = _terms(library, cells, index, skip, values)
    written = (cells, _checks.positions_view(library, cells, terms.keys, positions))
    work = _work.arg(headers_of(spec), operation, cells.dtype, cells.itemsize, cell_type)
    _check_and_call(work, library, written, terms, wait, threads)


def _keys(library: Library, out: View, index: Any, skip: int | None) -> Terms:
    if not isinstance(index, ScatterPlan):
        keys = _checks.keys_view(library, out, index)
        return Terms(keys, None, _checks.skipped(skip, keys))
    keys = _checks.keys_view(library, out, index.entries)
    if index.size != out.shape[0]:
        raise ValueError(f"the plan was made for {index.size} rows, and `{out.name}` has {out.shape[0]}")
    if skip is not None:
        raise ValueError("give `skip` to the plan when it is made")
    return Terms(keys, is_planned=True)


def _terms(library: Library, out: View, index: Any, skip: int | None, values: Any) -> Terms:
    keys, _, skipped, is_planned, *_ = _keys(library, out, index, skip)
    return Terms(keys, _checks.values_view(library, out, keys, values), skipped, is_planned)


def _check_and_call(
    work: _work.Work,
    library: Library,
    written: tuple[View, ...],
    terms: Terms,
    wait: bool,
    threads: int | None,
    ranks: Ranks | None = None,
) -> None:
    if ranks and terms.is_planned:
        raise ValueError("a plan belongs to one process; with a `group`, pass the index itself")
    _checks.check_memory(library, written, (terms.keys, terms.values) if terms.values else (terms.keys,))
    call(work, library, written, terms, wait, _checks.thread_count(threads), ranks=ranks)
