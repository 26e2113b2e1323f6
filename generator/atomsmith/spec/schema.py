"""The shape of a spec as it is written. The descriptions are what an editor shows for each key."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from atomsmith.spec import fields as f


def _key(description: str, default: Any = ...) -> Any:
    if isinstance(default, list | dict):
        return Field(default_factory=type(default), description=description)
    return Field(default, description=description)


class UnknownKeysError(ValueError):
    def __init__(self, keys: list[str], known: list[str]) -> None:
        super().__init__("unknown keys")
        self.keys, self.known = keys, known


class MissingKeyError(ValueError):
    """For a key that is required unless another stands in for it."""


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: object) -> object:
        """Unlike pydantic's own error, this one carries the keys that could have been meant."""
        if not isinstance(data, dict):
            raise ValueError(
                f"expected a mapping with keys such as `{'`, `'.join(list(cls.model_fields)[:3])}`"
            )
        known = cls.model_fields
        if cls.model_config["extra"] == "forbid" and (keys := [key for key in data if key not in known]):
            raise UnknownKeysError(keys, list(known))
        return data


class Documented(Entry):
    doc: f.Text = _key("Plain text for comments and the docs. Backticks mark code.", "")


class Order(Documented):
    """A memory order. The five of ISO C++ are fixed."""

    acquires: f.Flag = _key("Later accesses stay after it.", False)
    releases: f.Flag = _key("Earlier accesses stay before it.", False)


class Region(Documented):
    """A scope or an address space."""

    within: f.Text | None = _key("The next wider one, which stands in where a target lacks this one.", None)


class Spelling(Entry):
    """A C++ type that stands for a type of the spec."""

    name: f.Expression = _key("Its qualified name.")
    include: f.Include | None = _key("The header that declares it.", None)
    vendor: f.Name | None = _key("The back end whose platform has it, if only one does.", None)
    when: f.Expression | None = _key("A preprocessor condition under which it exists.", None)


class Type(Documented):
    """A type of cell."""

    kind: f.Kind | None = _key("What it is. The default, with `stored_as`, is `encoded`.", None)
    bits: f.Integer | None = _key("The width of a signed, unsigned or floating type.", None)
    stored_as: f.Text | None = _key("The built-in type that has the same size and holds its bits.", None)
    computed_as: f.Text | None = _key("The built-in type that formulas see, in place of `stored_as`.", None)
    decode: f.Expression | None = _key("C++ that turns the stored `bits` into a `computed_as`.", None)
    encode: f.Expression | None = _key("C++ that turns a computed `value` into a `stored_as`.", None)
    largest: f.Number | None = _key("The largest finite value of a computed type, to check examples.", None)
    operations: f.Names | None = _key(
        "Those that it borrows from `stored_as`, instructions included. "
        "With `computed_as`, the only ones of that type that it has.",
        None,
    )
    element: f.Text | None = _key("The type of each component of a vector or a complex number.", None)
    lanes: f.Integer | None = _key("The number of elements in a vector.", None)
    fields: dict[str, f.Text] | None = _key("A struct's members in order, each like `f32` or `f32[3]`.", None)
    alignment: f.Integer | None = _key("The `alignas` of a struct, where that adds to its size.", None)
    header: f.Header | None = _key("The opt-in header that matches `cpp`, in place of the core.", None)
    cpp: f.OneOrMore[Annotated[Spelling, f.or_text("name")]] = _key("The C++ types that stand for it.", [])
    include: f.Include | None = _key("The header for each entry of `cpp` that names none.", None)
    known_as: f.OneOrMore[f.ClassName] = _key("Classes that are matched by name, with no header.", [])
    packed_in: f.OneOrMore[f.ClassName] = _key(
        "Classes, by name, that hold several of it and nothing else.", []
    )


class Primitive(Documented):
    """Load, store, exchange or compare-exchange."""

    intrinsic: f.Name | None = _key("Its name in `intrinsics.hpp`.", None)


class Example(Entry):
    """One application of an operation, which becomes a test."""

    type: f.Text = _key("A scalar type or a struct that the operation exists for.")
    old: f.Value = _key("The value before. That of a struct is a mapping by field.")
    operand: f.Value = _key("The operand.")
    new: f.Value = _key("The value after.")


class Operation(Documented):
    """A read-modify-write operation, for `fetch_NAME`, `NAME_fetch`, `store_NAME` and `reduce_NAME`."""

    types: f.Names | None = _key("The types and groups that it exists for.", None)
    without: f.Names = _key("The types that its groups leave out.", [])
    result: f.ByType[f.Expression] = _key("The new value, as C++ in `old`, `operand`, `T` and `U`.", {})
    by_field: dict[str, dict[str, f.Text]] = _key("By struct, the operation for each of its fields.", {})
    algebra: f.ByType[f.OneOrMore[f.Law]] = _key("The laws that let updates be combined.", {})
    identity: f.ByType[f.Expression] = _key("An operand that leaves every old value as it is.", {})
    tolerance: f.ByType[f.Tolerance] = _key("The relative error up to which its laws and examples hold.", {})
    includes: f.OneOrMore[f.Include] = _key("The headers that its formulas need.", [])
    examples: f.OneOrMore[Example] = _key("Cases that become tests.", [])
    tag: f.Name | None = _key("Its name in `op::`, where its own is a C++ keyword.", None)
    operator: f.Operator | None = _key("The compound assignment that performs it.", None)
    intrinsic: f.Name | None = _key("Its name in `intrinsics.hpp`.", None)
    offsets_pointers: f.Flag = _key("On a pointer, the operand counts elements.", False)

    @model_validator(mode="after")
    def _check_meaning(self) -> "Operation":
        if self.model_fields_set.isdisjoint(("result", "by_field")):
            raise MissingKeyError("result")
        return self


class Rewrite(Documented):
    """A way to reach an instruction that an operation does not have itself."""

    algorithm: f.Algorithm = _key("How the instruction is reached.")
    operations: f.Names = _key("The operations that it serves.")
    types: f.Names = _key("The types and groups that it serves.")
    using: f.Names = _key("The operations that it calls: one for `substitute`, two for `sign_split`.", [])
    operand: f.ByType[f.Expression] = _key("What to pass on, as C++ in `operand`, `T` and `U`.", {})


class TableMethod(Documented):
    """A faster way to update a table in shared memory that the library owns."""

    algorithm: f.TableAlgorithm = _key("How the update is made.")
    operations: f.Names | None = _key("The operations that it serves; by default, all that it can.", None)
    types: f.Names | None = _key("The types and groups that it serves; by default, all that it can.", None)


class Target(Documented):
    """An architecture."""

    when: f.Expression = _key("The preprocessor condition that selects it. The last match wins.")
    follows: f.Text | None = _key("The target whose instructions it also has.", None)
    aliases: f.OneOrMore[f.Processor] = _key("Other processors that `when` selects, for `explain`.", [])


class ScopeSpelling(Entry):
    """How a back end writes a scope."""

    name: f.ScopeName = _key("Its name in the back end's instructions.")
    constant: f.Expression | None = _key("The C++ constant that its builtins take.", None)
    since: f.Names = _key("The first target that has it, or several.", [])


class Where(Entry):
    """Conditions that must all hold."""

    since: f.Names = _key("The first target that has the instruction, or several.", [])
    spaces: f.Names = _key("The address spaces in which it works.", [])
    widest_scope: f.Text | None = _key("The widest scope at which it works.", None)
    forms: f.OneOrMore[f.Form] = _key("The forms that it can serve.", [])
    toolkit_from: f.Count | None = _key("The first toolkit: 12040 for CUDA 12.4, 21 for clang 21.", None)
    toolkit_before: f.Count | None = _key("The first toolkit for which it no longer holds.", None)
    flushes_subnormals: f.Flag = _key("`policy::keep_subnormals` must avoid it.", False)
    loop: f.Flag = _key("The compiler turns it into a retry loop, so it does not count as native.", False)
    locked: f.Flag = _key("The compiler turns it into a call of a library that may take a lock.", False)


class Instruction(Entry):
    """A row of a back end's table. In place of `code`, a back end may have a key that takes a mnemonic."""

    model_config = ConfigDict(extra="allow")

    operation: f.Text = _key("The operation or primitive that it performs.")
    types: f.Names = _key("The types that it works on. A primitive names the unsigned type of a width.")
    where: f.OneOrMore[Where] = _key("It applies under any one of these; by default, always.", [])
    code: f.Expression | None = _key("C++ in `address`, `operand`, `order` and `scope`.", None)
    operand_type: f.Expression | None = _key("The C++ type that `code` takes, if not the cell's own.", None)
    emits: f.Mnemonic | None = _key("A part of the machine instruction's name, like `add_f32`.", None)
    fold: f.Mnemonic | None = _key("The instruction that folds a warp's operands with this operation.", None)
    fenced: f.Flag = _key("`code` is relaxed, so fences around it supply the order.", False)


class Erratum(Documented):
    """A fault of a compiler or a processor that changes the route of some rows; `doc` gives the reason."""

    instructions: f.Names = _key("Rows, by their names or by parts of their mnemonics, like `min.s64`.")
    effect: f.Effect = _key("`loops`, or `misses_cluster` if it is wrong on another block's shared memory.")
    unless: f.OneOrMore[Where] = _key("It applies wherever none of these holds; by default, always.", [])


class Backend(Documented):
    """The entry that goes with a folder `backends/NAME` of templates."""

    when: f.Expression = _key("The preprocessor condition under which it claims a pass. The last match wins.")
    borrows: f.Names = _key("The back ends whose targets and instructions it also uses.", [])
    switches: dict[f.Name, f.Text] = _key("Macros, without their prefix, that each select a target.", {})
    toolkit: f.Count = _key("The toolkit to assume when the compiler is not this back end's.", 0)
    targets: dict[f.Name, Target] = _key("Its architectures.", {})
    scopes: dict[str, Annotated[ScopeSpelling, f.or_text("name")]] = _key("The scopes that it has.", {})
    errors: dict[f.ErrorName, f.Words] = _key("What the build error for an unavailable cell says.")
    instructions: dict[f.Name, Instruction] = _key("Its instructions, under names of your choice.", {})
    errata: dict[f.Name, Erratum] = _key("The faults that change the route of its instructions.", {})


class Position(Entry):
    """Formulas in `thread`, `threads`, `block`, `blocks`, `lanes` and `warps`."""

    index: f.Expression = _key("What `index_in` returns.")
    count: f.Expression = _key("What `count_in` returns.")


class Origin(Documented):
    """A group of threads that `index.hpp` counts within."""

    scope: f.Text = _key("What `scope_of` returns.")
    positions: dict[str, Position] = _key("By unit.")


class Interop(Documented):
    """Another library's constants, which give `interop::to_NAME`."""

    include: f.Include | None = _key("The header that declares them.", None)
    when: f.Expression | None = _key("A preprocessor condition under which they exist.", None)
    orders: dict[str, f.Expression] = _key("The constant for each order.", {})
    scopes: dict[str, f.Expression] = _key("The constant for each scope that it has.", {})


class Macro(Documented):
    """A macro of `macros.hpp`."""

    parameters: f.OneOrMore[f.Name] = _key("Those of a function-like macro.", [])
    spellings: dict[str, f.Snippet] = _key("By compiler. The first that matches is used.", {})
    otherwise: f.Snippet = _key("The spelling for any other compiler.", "")


class Keep(Entry):
    """Trims the output. What the named entries depend on is kept too."""

    operations: f.Names | None = _key("The operations to keep; by default, all.", None)
    types: f.Names | None = _key("The types and groups to keep; by default, all.", None)
    backends: f.Names | None = _key("The back ends to keep; by default, all.", None)


class Document(Entry):
    """An atomsmith spec: the operations, types, orders, scopes and instructions to generate."""

    version: f.Integer = _key("The version of the spec format.", 2)
    extends: f.Text | None = _key("`default` for the bundled spec, or a path relative to this file.", None)
    include: f.Names = _key("Files that are read as part of this one: beside it, or else bundled.", [])
    namespace: f.Name = _key("Gives `<NAME/atomic.hpp>`, `NAME::` and the prefix of macros.", "atomsmith")
    keep: Keep | None = _key("Trims the output.", None)
    orders: dict[f.Name, Order] = _key("The memory orders.", {})
    scopes: dict[f.Name, Region] = _key("The sets of threads that an access can be atomic for.", {})
    spaces: dict[f.Name, Region] = _key("The promises that a caller can make about an address.", {})
    types: dict[f.Name, Type] = _key("The types of cell.", {})
    primitives: dict[f.Name, Primitive] = _key("What every type has, whatever its meaning.", {})
    operations: dict[f.Name, Operation] = _key("The read-modify-write operations.", {})
    rewrites: dict[f.Name, Rewrite] = _key("Ways to reach another cell's instruction.", {})
    table_methods: dict[f.Name, TableMethod] = _key("Ways to update the library's own tables.", {})
    backends: dict[f.Name, Backend] = _key("The targets and instructions of each back end.", {})
    units: dict[f.Name, Documented] = _key("What `index.hpp` counts.", {})
    origins: dict[f.Name, Origin] = _key("What `index.hpp` counts within.", {})
    interop: dict[f.Name, Interop] = _key("The libraries that `interop.hpp` maps tags to.", {})
    compilers: dict[f.Name, f.Expression] = _key("Preprocessor conditions that `macros` refers to.", {})
    macros: dict[f.Name, Macro] = _key("The macros of `macros.hpp`, without their prefix.", {})
