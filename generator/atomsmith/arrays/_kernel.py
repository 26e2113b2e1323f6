"""One instantiation of a function of `scatter.hpp`: its source, and the call into it."""

import ctypes
import enum
import struct
from dataclasses import dataclass
from pathlib import Path
from string import Template

from atomsmith.arrays import _build
from atomsmith.arrays._dtypes import cpp_type
from atomsmith.arrays._headers import Headers
from atomsmith.arrays._view import View

_SOURCE = Template("""\
// The half of scatter.hpp that is needed, which compiles sooner than the whole.
#include <$namespace/detail/array/$executor.hpp>
#include <$namespace/detail/array/functions.hpp>

namespace atomsmith_arrays {
namespace as = ::$namespace;
}

#include <binding.hpp>

namespace atomsmith_arrays {

using arguments = request<$cell, $position, $index, $values>;

template <class... Scratch>
as::scatter_status start(const arguments& a, Scratch... scratch) {
  return as::$function($arguments, scratch...);
}
$entries
}  // namespace atomsmith_arrays
""")
_CPU_ENTRIES = """
ATOMSMITH_ARRAYS_EXPORT outcome run(const arguments& a) { return finish(start(a), true); }
"""
_GPU_ENTRIES = """
ATOMSMITH_ARRAYS_EXPORT std::size_t scratch_bytes(const arguments& a) {
  std::size_t bytes = 0;
  static_cast<void>(start(a, as::scratch_query{&bytes}));  // If it fails, so does `run`.
  return bytes;
}

ATOMSMITH_ARRAYS_EXPORT outcome run(const arguments& a) {
  const bool waits = a.waits != 0 && can_wait(a.stream_or_threads);
  return finish(start(a, as::scratch{a.scratch, a.scratch_bytes}), waits);
}
"""


class Outcome(enum.IntEnum):
    """As `outcome` in binding.hpp."""

    DONE = 0
    BAD_INDEX = 1
    BAD_ARGUMENT = 2
    NO_MEMORY = 3
    LAUNCH_FAILED = 4


@dataclass(frozen=True)
class Signature:
    """All that a kernel is compiled for. Types and the operation have the spec's names."""

    function: str
    operation: str | None
    cell: str
    position: str | None
    index: str
    index_rank: int
    """The number of axes that `words_of` gives; 0 for a pointer."""
    values_rank: int | None
    has_rows: bool
    in_quads: bool
    """Whether a row has a multiple of four numbers. Of a GPU's two kernels, only one is built."""
    reproducible: bool
    compute_capability: str | None
    """None for the CPU."""


class Kernel:
    def __init__(self, headers: Headers, signature: Signature) -> None:
        name = "-".join(filter(None, [signature.function, signature.operation, signature.cell]))
        includes = [Path(__file__).parent, *headers.include_path]
        library = _build.load(name, _source(headers, signature), includes, signature.compute_capability)
        self._run = library.run
        self._message = library.message
        self._message.restype = ctypes.c_char_p
        if signature.compute_capability is not None:
            self._scratch_bytes = library.scratch_bytes
            self._scratch_bytes.restype = ctypes.c_size_t
        axes = signature.index_rank + (signature.values_rank or 0)
        self._request = struct.Struct(f"{11 + 2 * axes}q").pack

    def scratch_bytes(self, words: tuple[int, ...]) -> int:
        size: int = self._scratch_bytes(self._request(0, 0, *words))
        return size

    def run(self, words: tuple[int, ...], scratch: int = 0, scratch_bytes: int = 0) -> int:
        """Gives an `Outcome`. The words are the members of a `request` that follow the scratch memory."""
        outcome: int = self._run(self._request(scratch, scratch_bytes, *words))
        return outcome

    def message(self) -> str:
        """Why this thread's last `run` failed."""
        text: bytes = self._message()
        return text.decode(errors="replace")


def words_of(view: View) -> tuple[int, ...]:
    """An input as a pointer, or else as a `strided`."""
    if view.is_plain:
        return (view.address,)
    return (view.address, *[word for axis in view.axes() for word in axis])


def _source(headers: Headers, signature: Signature) -> str:
    on_cpu = signature.compute_capability is None
    widths = "quads" if signature.in_quads else "others"
    arguments = [
        "as::on_cpu{a.stream_or_threads}" if on_cpu else f"on_gpu<widths::{widths}>(a.stream_or_threads)",
        "a.out",
        signature.position and "a.positions",
        "a.size",
        "a.index",
        None if signature.values_rank is None else "a.values",
        "a.count",
        "as::row_width{a.width}" if signature.has_rows else None,
        "as::policy::reproducible" if signature.reproducible else None,
    ]
    operation = f"<as::op::{headers.operations[signature.operation].tag}>" if signature.operation else ""
    cell = cpp_type(headers, signature.cell)
    return _SOURCE.substitute(
        namespace=headers.namespace,
        executor="cpu" if on_cpu else "gpu",
        cell=cell,
        position=cpp_type(headers, signature.position) if signature.position else "void",
        index=_input_type(cpp_type(headers, signature.index), signature.index_rank),
        values=_input_type(cell, signature.values_rank or 0),
        function=signature.function + operation,
        arguments=", ".join(filter(None, arguments)),
        entries=_CPU_ENTRIES if on_cpu else _GPU_ENTRIES,
    )


def _input_type(element: str, rank: int) -> str:
    return f"strided<{element}, {rank}>" if rank else f"{element} const*"
