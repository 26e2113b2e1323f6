"""The loaded spec: frozen, with every group, default and `extends` already resolved."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Kind = Literal[
    "signed", "unsigned", "floating", "encoded", "pointer", "indexed", "vector", "complex", "struct"
]
Algorithm = Literal["substitute", "word", "sign_split", "components"]
TableAlgorithm = Literal["carry", "overlap", "swap"]
Law = Literal["associative", "commutative", "idempotent"]
Form = Literal["fetch", "store"]
Effect = Literal["loops", "misses_cluster"]

WIDTHS = (8, 16, 32, 64, 128)

SUFFIXED_KEYWORDS = ("and", "or", "xor", "bool")
"""C++ keywords that may name a type, rewrite or instruction, since the headers give them a suffix."""


@dataclass(frozen=True)
class Source:
    """Where a piece of C++ stands in a spec, so that a compile error can lead back to it."""

    file: str
    """Relative to the folder of the spec that was asked for, so that output is the same anywhere."""
    key: str
    """The dotted path, such as `operations.add.result.integer`."""
    bundled: bool
    """It stands in the bundled spec, or in a copy that has left it as it is."""


@dataclass(frozen=True)
class Helper:
    """A name of the library's that an expression uses."""

    name: str
    use: Literal["call", "call_with_type", "name"]
    """As in `sum(a, b)`, `lowest<T>()` and `width<T>`."""


@dataclass(frozen=True)
class Code:
    """A C++ expression on one line."""

    text: str
    source: Source
    helpers: tuple[Helper, ...] = ()
    """All that it sees of the library, unless it `is_internal`."""
    is_internal: bool = False
    """It is written against the generated code, and sees every name in `detail`."""


@dataclass(frozen=True)
class Order:
    name: str
    doc: str
    acquires: bool
    releases: bool


@dataclass(frozen=True)
class Region:
    """A scope or a space. Each lies `within` a wider one, or is outermost."""

    name: str
    doc: str
    within: str | None


@dataclass(frozen=True)
class Spelling:
    """A C++ type that stands for a spec type, where its vendor, header and condition are present."""

    name: str
    include: str | None = None
    vendor: str | None = None
    when: str | None = None
    code: Code | None = field(default=None, compare=False)
    """The name as an expression, if a name in `detail` could hide a part of it."""


@dataclass(frozen=True)
class Field:
    """A member of a struct."""

    name: str
    type: str
    length: int | None
    """None unless it is an array."""
    offset: int
    source: Source

    @property
    def count(self) -> int:
        return self.length or 1


@dataclass(frozen=True)
class Type:
    """A type of cell. One with `stored_as` and no other kind is `encoded`."""

    name: str
    doc: str
    kind: Kind
    bits: int
    stored_as: str | None = None
    computed_as: str | None = None
    decode: Code | None = None
    encode: Code | None = None
    element: str | None = None
    lanes: int = 1
    """2 for a complex number."""
    header: str | None = None
    """The opt-in header that matches the spellings; the core if None."""
    spellings: tuple[Spelling, ...] = ()
    known_as: tuple[str, ...] = ()
    """The full names of further C++ types, which need no declaration."""
    packed_in: tuple[str, ...] = ()
    """The full names of C++ types that are vectors of it."""
    fields: tuple[Field, ...] = ()

    @property
    def is_one_cell(self) -> bool:
        """Only a struct can have a size for which no target has atomics."""
        return self.bits in WIDTHS

    @property
    def is_bool(self) -> bool:
        return any(spelling.name == "bool" for spelling in self.spellings)


@dataclass(frozen=True)
class Rule:
    """What an operation means on one type. On a vector it is the rule of each element."""

    result: Code
    algebra: frozenset[Law]
    identity: Code | None
    """An operand that leaves every old value as it is."""
    borrowed: bool = False
    """The type has the operation of its `stored_as`, instructions included."""
    tolerance: float = 0
    """How far the tests let two results lie apart, relative to the larger or to 1. Zero if none is given."""
    by_field: tuple[str, ...] = ()
    """The operation for each field of a struct. `result` and `identity` are then for readers, and no C++."""


Number = int | float
"""`int` for a type that is computed as an integer, and `float` otherwise."""
Value = Number | Mapping[str, tuple[Number, ...]]
"""A struct has the elements of each field, in the order of its fields."""


@dataclass(frozen=True)
class Example:
    type: str
    old: Value
    operand: Value
    new: Value
    source: Source


@dataclass(frozen=True)
class Primitive:
    """Load, store, exchange or compare-exchange."""

    name: str
    doc: str
    intrinsic: str | None


@dataclass(frozen=True)
class Operation:
    name: str
    doc: str
    tag: str
    """Its name in `op::`."""
    reduce_name: str | None
    """The name of its fastest form. Without one, `reduce_op` is the way to that."""
    rules: Mapping[str, Rule]
    """By type name, in the order of `Spec.types`. The operation exists for these types alone."""
    operator: str | None
    intrinsic: str | None
    offsets_pointers: bool
    includes: tuple[str, ...]
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class Rewrite:
    name: str
    doc: str
    algorithm: Algorithm
    operations: tuple[str, ...]
    types: tuple[str, ...]
    """It covers each of `operations` on each of these that the operation exists for."""
    using: tuple[str, ...]
    """One operation for `substitute`, two for `sign_split`, none otherwise."""
    operands: Mapping[str, Code]
    """By type name; a vector has its element's. Empty if the operand is passed on unchanged."""


@dataclass(frozen=True)
class TableMethod:
    name: str
    doc: str
    algorithm: TableAlgorithm
    operations: tuple[str, ...] | None
    """None stands for all that the algorithm can serve, also those in plain C++. Likewise for `types`."""
    types: tuple[str, ...] | None

    def covers(self, operation: str, type_name: str) -> bool:
        has_operation = self.operations is None or operation in self.operations
        return has_operation and (self.types is None or type_name in self.types)


@dataclass(frozen=True)
class Target:
    name: str
    doc: str
    when: str
    follows: str | None
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class ScopeSpelling:
    name: str
    constant: str | None = None
    since: tuple[str, ...] = ()


@dataclass(frozen=True)
class Where:
    """One set of conditions, as the spec states them. An empty or absent one always holds."""

    since: tuple[str, ...] = ()
    spaces: tuple[str, ...] = ()
    widest_scope: str | None = None
    forms: tuple[Form, ...] = ()
    toolkit_from: int | None = None
    toolkit_before: int | None = None
    flushes_subnormals: bool = False
    loop: bool = False
    locked: bool = False


@dataclass(frozen=True)
class Instruction:
    """A row of a back end's table. It has either `code` or a `mnemonic`."""

    name: str
    operation: str
    """An operation or a primitive."""
    types: tuple[str, ...]
    where: tuple[Where, ...]
    """Never empty: a row without conditions has one `Where()`."""
    spelled_by: str
    """The key that spells it in the spec: `code`, or one that the back end's dialect has for a mnemonic."""
    code: Code | None = None
    mnemonic: str | None = None
    operand_type: str | None = None
    emits: str | None = None
    fold: str | None = None
    """The instruction that folds a warp's operands with the same operation."""
    fenced: bool = False

    @property
    def is_update(self) -> bool:
        """Whether it takes an operand and returns the old value."""
        return self.operation not in ("load", "store", "compare_exchange")


@dataclass(frozen=True)
class Erratum:
    """A fault of a compiler or a processor that changes the route of some rows."""

    name: str
    doc: str
    rows: tuple[str, ...]
    effect: Effect
    unless: tuple[Where, ...]
    """It applies wherever none of these holds."""


@dataclass(frozen=True)
class Backend:
    name: str
    doc: str
    folder: Path
    """Holds its templates and its dialect."""
    borrows: tuple[str, ...]
    """The back ends whose targets, with their plans, it also builds for."""
    switches: Mapping[str, str]
    """Macros, without their prefix, each with the target that it selects whatever the compiler."""
    toolkit: int
    """The version to assume where the compiler in use does not build for this back end."""
    targets: Mapping[str, Target]
    """Each after the one that it follows."""
    scopes: Mapping[str, ScopeSpelling]
    errors: Mapping[str, str]
    """`unknown_target`, `too_wide` and, optionally, `const_load`: words that can join into a name."""
    instructions: Mapping[str, Instruction]
    errata: Mapping[str, Erratum]

    @property
    def has_runtime(self) -> bool:
        """Whether it can launch kernels, as `scatter.hpp` needs."""
        return any((self.folder / name).is_file() for name in ("runtime.hpp", "runtime.hpp.j2"))


@dataclass(frozen=True)
class Position:
    index: Code
    count: Code


@dataclass(frozen=True)
class Unit:
    name: str
    doc: str


@dataclass(frozen=True)
class Origin:
    name: str
    doc: str
    scope: str
    positions: Mapping[str, Position]
    """By unit name."""


@dataclass(frozen=True)
class Interop:
    name: str
    doc: str
    include: str | None
    when: str | None
    orders: Mapping[str, str]
    scopes: Mapping[str, str]


@dataclass(frozen=True)
class Macro:
    name: str
    doc: str
    parameters: tuple[str, ...]
    spellings: Mapping[str, str]
    """By key of `Spec.compilers`, in order of precedence."""
    otherwise: str


@dataclass(frozen=True)
class Spec:
    namespace: str
    orders: Mapping[str, Order]
    scopes: Mapping[str, Region]
    spaces: Mapping[str, Region]
    types: Mapping[str, Type]
    """Each after those that it is built on. The unsigned types are always there: they carry bits."""
    primitives: Mapping[str, Primitive]
    operations: Mapping[str, Operation]
    rewrites: Mapping[str, Rewrite]
    table_methods: Mapping[str, TableMethod]
    backends: Mapping[str, Backend]
    """Those that are kept."""
    passes: Mapping[str, str]
    """The condition under which each back end, kept or not, claims a compiler pass. The last match wins."""
    units: Mapping[str, Unit]
    origins: Mapping[str, Origin]
    interop: Mapping[str, Interop]
    compilers: Mapping[str, str]
    macros: Mapping[str, Macro]
    further_helpers: str = ""
    """C++ that declares those helpers of its expressions that `vocabulary.hpp` lacks."""

    def scalar_of(self, name: str) -> Type:
        """A vector's element, or any other type itself."""
        type_ = self.types[name]
        return self.types[type_.element] if type_.kind == "vector" and type_.element else type_

    @property
    def structs(self) -> list[Type]:
        return [type_ for type_ in self.types.values() if type_.kind == "struct"]
