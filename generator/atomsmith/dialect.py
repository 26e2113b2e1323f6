"""What the rows and scopes of a back end may say, and how they are shown.

The defaults suit a back end whose rows are C++ expressions. One that differs has a file `NAME_dialect.py` in
its folder, which sets `DIALECT` to an instance of a subclass.
"""

import re
import runpy
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from atomsmith.errors import InputError
from atomsmith.model import Form, Instruction, ScopeSpelling


class Dialect:
    spellings: tuple[str, ...] = ("code",)
    """A row has exactly one of these keys. Each but `code` takes a mnemonic."""
    options: tuple[str, ...] = ("emits", "operand_type")
    """The further keys that the back end's templates honour."""
    needs_scopes = False
    is_vendor = False
    """Whether a type's C++ spelling can name the back end as its `vendor`."""

    def scope_fault(self, spelling: ScopeSpelling) -> str:
        """What is wrong with an entry of `scopes`; empty if nothing is."""
        return ""

    def row_faults(self, row: Instruction, widths: Collection[int]) -> Iterable[tuple[str, str]]:
        """Each key that is wrong, with the reason. `widths` are those of the row's types, in bits."""
        return ()

    def spell(self, row: Instruction, form: Form) -> str:
        """The row as `explain` and the docs name it, without order, scope and space."""
        if row.code is None:
            return row.mnemonic or row.name
        function = re.fullmatch(r"(\w+)(<[^()]*>)?\(address\b[^()]*\)", row.code.text)
        return function[1] if function else row.code.text

    def emitted(self, row: Instruction, space: str) -> str | None:
        """The machine instruction to name beside the row, for an address in this space."""
        return row.emits


def dialect_file(folder: Path) -> Path:
    return folder / f"{folder.name}_dialect.py"


@cache
def dialect_in(folder: Path) -> Dialect:
    path = dialect_file(folder)
    if not path.is_file():
        return Dialect()
    # Unlike an import, this leaves no `__pycache__` among the templates.
    dialect = runpy.run_path(str(path)).get("DIALECT")
    if not isinstance(dialect, Dialect):
        raise InputError(f"{path}: `DIALECT` must be an instance of atomsmith.dialect.Dialect")
    return dialect
