"""Works out the operands of an inline PTX statement from its row in the instruction table."""

import re
from dataclasses import dataclass

from atomsmith.model import Instruction, Spec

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


def registers(spec: Spec, row: Instruction) -> Registers:
    bits = spec.types[row.types[0]].bits
    if vector := re.search(r"\.v(\d+)\.", f".{row.ptx}"):
        count = int(vector[1])
        return Registers(bits // count, count, wide=False)
    return Registers(64, 2, wide=True) if bits == 128 else Registers(max(bits, 16), 1, wide=False)


def statement(
    row: Instruction, layout: Registers, opcode: str, *, returns: bool, sources: list[str]
) -> Statement:
    """`sources` names the C++ register arrays that follow the address. The result goes to `old`."""
    numbers = iter(range(100))
    constraint = _CONSTRAINTS[layout.bits]

    def take() -> str:
        listed = ", ".join(f"%{next(numbers)}" for _ in range(layout.count))
        return listed if layout.count == 1 else f"{{{listed}}}"

    def bind(name: str, prefix: str) -> list[str]:
        return [f'"{prefix}{constraint}"({name}[{index}])' for index in range(layout.count)]

    result = {"old": take()} if returns else {}
    address = f"[%{next(numbers)}]"
    values = {name: take() for name in sources}

    before = opcode
    if layout.wide:
        packing = "".join(f"mov.b128 {name}, {value}; " for name, value in values.items())
        before = f"{{ .reg .b128 {', '.join([*result, *values])}; {packing}{opcode}"
        unpacking = "".join(f" mov.b128 {value}, {name};" for name, value in result.items())
        after = f".{row.ptx} {', '.join([*result, address, *values])};{unpacking} }}"
    else:
        after = f".{row.ptx} {', '.join([*result.values(), address, *values.values()])};"
    inputs = ['"l"(at)', *(bound for name in sources for bound in bind(name, ""))]
    spare = "".join(f"%{next(numbers)}" for _ in range(3))
    return Statement(before, spare, after, ", ".join(bind("old", "=") if returns else []), ", ".join(inputs))
