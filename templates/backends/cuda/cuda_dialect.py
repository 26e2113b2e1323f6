"""Rows that are PTX instructions, and the operands of the inline statement that each becomes."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from atomsmith.dialect import Dialect
from atomsmith.model import Form, Instruction, ScopeSpelling, Spec

_OPCODES = {"load": "ld", "store": "st", "exchange": "atom", "compare_exchange": "atom"}
_FOLDED = ("i32", "u32")
_VECTOR = re.compile(r"\.v(\d{1,18})\.")
# PTX has no 8-bit register operands; a byte travels in a 16-bit register.
_CONSTRAINTS = {8: "h", 16: "h", 32: "r", 64: "l"}


@dataclass(frozen=True)
class Statement:
    """The parts of an `asm` statement, around the order, scope and space that follow the opcode."""

    before: str
    spare: str
    """The next three operand numbers, for a compiler that takes order, scope and space as operands."""
    after: str
    outputs: str
    inputs: str


@dataclass(frozen=True)
class Registers:
    """How a cell's bits are spread over registers."""

    bits: int
    count: int
    wide: bool
    """Whether the registers must be packed into one `.b128`, which C++ has no constraint for."""


class Ptx(Dialect):
    spellings = ("ptx",)
    options = ("emits", "fold")
    needs_scopes = True
    is_vendor = True

    def scope_fault(self, spelling: ScopeSpelling) -> str:
        return (
            "" if spelling.name.isidentifier() else "a scope of `cuda` needs its PTX qualifier, such as `gpu`"
        )

    def row_faults(self, row: Instruction, widths: Collection[int]) -> Iterator[tuple[str, str]]:
        if row.fold and (row.operation in _OPCODES or not set(_FOLDED).intersection(row.types)):
            yield "fold", "a warp folds the operands of an operation on `i32` or `u32`"
        if len(widths) > 1:
            yield "types", "one PTX instruction has one width; give each width a row of its own"
        elif vector := _VECTOR.search(f".{row.mnemonic}"):
            for bits in widths:
                if bits not in (int(vector[1]) * width for width in (16, 32, 64)):
                    yield "ptx", f"{bits} bits do not make {vector[1]} registers of 16, 32 or 64 bits"

    def spell(self, row: Instruction, form: Form) -> str:
        return f"{_OPCODES.get(row.operation, 'red' if form == 'store' else 'atom')}.{row.mnemonic}"

    def folds(self, rows: Iterable[Instruction]) -> dict[tuple[str, str], str]:
        """By operation and type, the instruction of the first row that has one."""
        found: dict[tuple[str, str], str] = {}
        for row in rows:
            for type_name in row.types:
                if row.fold and type_name in _FOLDED:
                    found.setdefault((row.operation, type_name), row.fold)
        return found

    def registers(self, spec: Spec, row: Instruction) -> Registers:
        bits = spec.types[row.types[0]].bits
        if vector := _VECTOR.search(f".{row.mnemonic}"):
            count = int(vector[1])
            return Registers(bits // count, count, wide=False)
        return Registers(64, 2, wide=True) if bits == 128 else Registers(max(bits, 16), 1, wide=False)

    def statement(
        self, row: Instruction, layout: Registers, opcode: str, *, returns: bool, sources: list[str]
    ) -> Statement:
        """`sources` names the C++ register arrays that follow the address. The result goes to `old`."""
        numbers = iter(range(100))
        constraint = _CONSTRAINTS[layout.bits]

        def take() -> str:
            listed = ", ".join(f"%{next(numbers)}" for _ in range(layout.count))
            return listed if layout.count == 1 else f"{{{listed}}}"

        def bind(name: str, prefix: str) -> list[str]:
            return [f'"{prefix}{constraint}"({name}.items[{index}])' for index in range(layout.count)]

        result = {"old": take()} if returns else {}
        address = f"[%{next(numbers)}]"
        values = {name: take() for name in sources}

        before = opcode
        if layout.wide:
            packing = "".join(f"mov.b128 {name}, {value}; " for name, value in values.items())
            before = f"{{ .reg .b128 {', '.join([*result, *values])}; {packing}{opcode}"
            unpacking = "".join(f" mov.b128 {value}, {name};" for name, value in result.items())
            after = f".{row.mnemonic} {', '.join([*result, address, *values])};{unpacking} }}"
        else:
            after = f".{row.mnemonic} {', '.join([*result.values(), address, *values.values()])};"
        inputs = ['"l"(at)', *(bound for name in sources for bound in bind(name, ""))]
        spare = "".join(f"%{next(numbers)}" for _ in range(3))
        return Statement(
            before, spare, after, ", ".join(bind("old", "=") if returns else []), ", ".join(inputs)
        )


DIALECT = Ptx()
