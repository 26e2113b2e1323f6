"""An index that has been grouped once for many calls."""

import operator
from typing import Any

from atomsmith.arrays import _checks, _work
from atomsmith.arrays._call import Terms, call
from atomsmith.arrays._untraced import untraced


class ScatterPlan:
    """Groups an index by row, and then stands in its place in any call whose output has `size` rows.

    Such a call gives the same bits on every run. The plan holds 8 bytes for each index, on the index's
    device, and does not follow later changes to it. The options and errors are those of `scatter_reduce`.
    """

    size: int
    entries: Any
    """An array in the shape of the index, whose contents mean nothing to a user."""

    @untraced
    def __init__(
        self, index: Any, size: int, *, skip: int | None = None, wait: bool = True, threads: int | None = None
    ) -> None:
        self.size = operator.index(size)
        if not 0 <= self.size < 2**63:
            raise ValueError(f"`size` is {size}, and must be from 0 to 2^63 - 1")
        library, keys = _checks.index_view(index)
        self.entries = library.empty_integers(index)
        written = (library.view(self.entries, "the plan"),)
        _checks.check_memory(library, written, (keys,))
        terms = Terms(keys, skip=_checks.skipped(skip, keys))
        call(_work.plan(), library, written, terms, wait, _checks.thread_count(threads), (self.size,))
