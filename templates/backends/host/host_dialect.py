"""Rows that are C++ expressions, AArch64's LSE instructions, or RISC-V's AMOs."""

from collections.abc import Collection, Iterable

from atomsmith.dialect import Dialect
from atomsmith.model import Instruction, ScopeSpelling


class Cpu(Dialect):
    spellings = ("code", "lse", "amo")
    options = ("emits",)

    def scope_fault(self, spelling: ScopeSpelling) -> str:
        return "the host has no scopes: every access is atomic for the whole system"

    def row_faults(self, row: Instruction, widths: Collection[int]) -> Iterable[tuple[str, str]]:
        if row.spelled_by != "amo":
            return
        bits = {"w": 32, "d": 64}.get((row.mnemonic or "").partition(".")[2])
        if bits is None:
            yield "amo", "an AMO ends in `.w` or `.d`, without its order: `amomin.w`"
        elif set(widths) - {bits}:
            yield "types", f"`{row.mnemonic}` works on types of {bits} bits"


DIALECT = Cpu()
