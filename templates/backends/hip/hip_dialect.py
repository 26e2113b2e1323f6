"""Rows that call clang's builtins, which take a scope as a constant or by its name in LLVM."""

from atomsmith.dialect import Dialect
from atomsmith.model import ScopeSpelling


class Builtins(Dialect):
    options = ("emits", "operand_type", "fenced")
    needs_scopes = True
    is_vendor = True

    def scope_fault(self, spelling: ScopeSpelling) -> str:
        return "" if spelling.constant else "a scope of `hip` needs a `name` and a `constant`"


DIALECT = Builtins()
