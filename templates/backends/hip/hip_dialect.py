"""Rows that call clang's builtins, which take a scope as a constant or by its name in LLVM."""

from atomsmith.dialect import Dialect
from atomsmith.model import Instruction, ScopeSpelling

# gfx9 has `ds_wrxchg` and `ds_cmpst`, and gfx11 `ds_storexchg` and `ds_cmpstore`.
_IN_SHARED_MEMORY = {"swap": "xchg", "cmpswap": "cmpst"}


class Builtins(Dialect):
    options = ("emits", "operand_type", "fenced")
    needs_scopes = True
    is_vendor = True

    def scope_fault(self, spelling: ScopeSpelling) -> str:
        return "" if spelling.constant else "a scope of `hip` needs a `name` and a `constant`"

    def emitted(self, row: Instruction, space: str) -> str | None:
        return _IN_SHARED_MEMORY.get(row.emits, row.emits) if row.emits and space == "shared" else row.emits


DIALECT = Builtins()
