"""One instantiation of a function of `scatter.hpp`: its source, and the call into it."""

import ctypes
import enum
import struct
from string import Template
from typing import NamedTuple

from atomsmith.arrays import _cache
from atomsmith.arrays._compilers import version_of
from atomsmith.arrays._dtypes import cpp_type
from atomsmith.arrays._view import View
from atomsmith.arrays._work import BINDING_FUNCTIONS, Work

_SOURCE = Template("""\
// The half of scatter.hpp that is needed, which compiles sooner than the whole.
#include <$namespace/detail/array/$executor.hpp>
#include <$namespace/detail/array/functions.hpp>
$includes
namespace atomsmith_arrays {
namespace as = ::$namespace;
}

#include <binding.hpp>

namespace atomsmith_arrays {

using arguments = request<$cell, $position, $index, $values>;

template <class... Scratch>
as::scatter_status start(const arguments& a, [[maybe_unused]] bool waits, Scratch... scratch) {
  return $function($arguments, scratch...);
}
$entries
}  // namespace atomsmith_arrays
""")
_OWN_MEMORY_ENTRIES = """
ATOMSMITH_ARRAYS_EXPORT outcome run(const arguments& a) {
  borrow_threads(a.team);
  return finish(start(a, true), true);
}
"""
_GPU_ENTRIES = """
ATOMSMITH_ARRAYS_EXPORT std::size_t scratch_bytes(const arguments& a) {
  std::size_t bytes = 0;
  static_cast<void>(start(a, true, as::scratch_query{&bytes}));  // If it fails, so does `run`.
  return bytes;
}

ATOMSMITH_ARRAYS_EXPORT outcome run(const arguments& a) {
  const bool waits = a.waits != 0 && can_wait(a.stream_or_threads);
  return finish(start(a, waits, as::scratch{a.scratch, a.scratch_bytes}), waits);
}
"""


class Outcome(enum.IntEnum):
    """As `outcome` in binding.hpp."""

    DONE = 0
    BAD_INDEX = 1
    BAD_ARGUMENT = 2
    NO_MEMORY = 3
    LAUNCH_FAILED = 4


class Form(NamedTuple):
    """What a kernel is compiled for, besides its `Work`. Types have the spec's names."""

    index_type: str | None
    """None for a plan."""
    index_rank: int
    """The number of axes that `words_of` gives; 0 for a pointer."""
    values_rank: int | None
    has_rows: bool
    in_quads: bool
    """Whether a row has a multiple of four numbers. Of a GPU's two kernels, only one is built."""
    compute_capability: str | None
    """None for the CPU."""
    skips: bool = False
    position_type: str | None = None
    narrow_type: str | None = None
    """That of the values, if it is not that of the cells."""
    source_type: str | None = None
    has_weights: bool = False
    has_ranks: bool = False


class Kernel:
    def __init__(self, work: Work, form: Form) -> None:
        library, headers = _cache.load(source_of(work, form))
        self._versions = {str(path): version_of(path) for path in headers}
        self._run = library.run
        self._message = library.message
        self._message.restype = ctypes.c_char_p
        if form.compute_capability is not None and not form.has_ranks:
            self._scratch_bytes = library.scratch_bytes
            self._scratch_bytes.restype = ctypes.c_size_t
        self._request = struct.Struct(f"{17 + 2 * (form.index_rank + (form.values_rank or 0))}q").pack

    def is_current(self) -> bool:
        """Whether the user's headers are as they were."""
        return not self._versions or all(version_of(path) == known for path, known in self._versions.items())

    def scratch_bytes(self, words: tuple[int, ...]) -> int:
        size: int = self._scratch_bytes(self._request(0, 0, 0, *words))
        return size

    def run(self, words: tuple[int, ...], scratch: int = 0, scratch_bytes: int = 0, group: int = 0) -> int:
        """Gives an `Outcome`. The words are the members of a `request` that follow these others."""
        outcome: int = self._run(self._request(scratch, scratch_bytes, group, *words))
        return outcome

    def message(self) -> str:
        """Why this thread's last `run` failed."""
        text: bytes = self._message()
        return text.decode(errors="replace")


_loaded: dict[tuple[Work, Form], Kernel] = {}


def kernel_for(work: Work, form: Form) -> Kernel:
    kernel = _loaded.get((work, form))
    if kernel is None or not kernel.is_current():
        kernel = _loaded[work, form] = Kernel(work, form)
    return kernel


def words_of(view: View) -> tuple[int, ...]:
    """An input as a pointer, or else as a `strided`."""
    if view.is_plain:
        return (view.address,)
    return (view.address, *[word for axis in view.axes() for word in axis])


def source_of(work: Work, form: Form) -> _cache.Source:
    headers, on_cpu = work.headers, form.compute_capability is None
    widths = "quads" if form.in_quads else "others"
    values = "a.values"
    if form.narrow_type:
        values = f"widened({values})"
    if form.source_type:
        gather = "weighted" if form.has_weights else "unweighted"
        values = f"{gather}<{cpp_type(headers, form.source_type)}>(a, {values})"
    where = (
        "as::on_cpu{a.stream_or_threads}"
        if on_cpu
        else f"on_gpu<widths::{widths}>(a.stream_or_threads, waits)"
    )
    arguments = [
        f"in_group{{*a.ranks, {where}}}" if form.has_ranks else where,
        "a.out",
        form.position_type and "a.positions",
        "a.size",
        "a.index" if form.index_type else "plan_of(a)",
        None if form.values_rank is None else values,
        "a.count",
        "as::row_width{a.width}" if form.has_rows else None,
        "as::skip_index{a.skipped}" if form.skips else None,
        "as::policy::reproducible" if work.reproducible else None,
    ]
    operation = f"<as::op::{headers.operations[work.operation].tag}>" if work.operation else ""
    text = _SOURCE.substitute(
        namespace=headers.namespace,
        includes=f"#include <{headers.namespace}/detail/ranks/across_ranks.hpp>\n" if form.has_ranks else "",
        executor="cpu" if on_cpu else "gpu",
        cell=cpp_type(headers, work.cell_type),
        position=cpp_type(headers, form.position_type) if form.position_type else "void",
        index=_input_type(cpp_type(headers, form.index_type), form.index_rank)
        if form.index_type
        else "void*",
        values=_input_type(cpp_type(headers, form.narrow_type or work.cell_type), form.values_rank or 0),
        function=work.function if work.function in BINDING_FUNCTIONS else f"as::{work.function}{operation}",
        arguments=", ".join(filter(None, arguments)),
        entries=_OWN_MEMORY_ENTRIES if on_cpu or form.has_ranks else _GPU_ENTRIES,
    )
    name = "-".join(filter(None, [work.function, work.operation, work.cell_type]))
    return _cache.Source(name, text, headers.files, headers.search_path, form.compute_capability)


def _input_type(element: str, rank: int) -> str:
    return f"strided<{element}, {rank}>" if rank else f"{element} const*"
