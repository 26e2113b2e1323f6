"""Rows that are C++ expressions, or AArch64 LSE instructions for which GCC has no builtin."""

from atomsmith.dialect import Dialect
from atomsmith.model import ScopeSpelling


class Cpu(Dialect):
    spellings = ("code", "lse")
    options = ("emits",)

    def scope_fault(self, spelling: ScopeSpelling) -> str:
        return "the host has no scopes: every access is atomic for the whole system"


DIALECT = Cpu()
