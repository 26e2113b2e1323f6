"""The key `optional` of version 1, with which a spec gained entries without breaking one that extends it.

An optional entry gives way to a later file of version 1. Here it is removed, or left out of the lists that
would reach it, so that the loader sees a spec with no conflict.
"""

from collections.abc import Iterator, Mapping

from atomsmith.spec import schema
from atomsmith.spec.cpp_names import names
from atomsmith.spec.operations import OperationTable
from atomsmith.spec.scalars import parse_flag
from atomsmith.spec.tree import Location, Node, Place, Problems
from atomsmith.spec.types import GROUPS, TypeTable, claims_of

_Path = tuple[str, ...]

_BUNDLED: Mapping[_Path, frozenset[str]] = {
    ("operations",): names("log_add_exp"),
    ("types",): names("f8_e4m3 f8_e5m2 f8_e4m3fnuz f8_e5m2fnuz f16x4 f16x8 bf16x4 bf16x8"),
    ("backends", "cuda", "instructions"): names(
        """add_f16x4 add_f16x8 add_bf16x4 add_bf16x8 min_f16x2 min_f16x4 min_f16x8 min_bf16x2 min_bf16x4
        min_bf16x8 max_f16x2 max_f16x4 max_f16x8 max_bf16x2 max_bf16x4 max_bf16x8
        add_noftz_f32 add_noftz_f32x2 add_noftz_f32x4"""
    ),
    ("backends", "hip", "instructions"): names("""min_f32 max_f32 fminimum_num_f32 fmaximum_num_f32"""),
    ("backends", "host", "instructions"): names(
        """narrow_load narrow_store narrow_exchange narrow_compare_exchange narrow_add narrow_and narrow_or
        narrow_xor double_word_load double_word_store double_word_compare_exchange riscv_load
        riscv_load_d riscv_store riscv_store_d lr_sc_w lr_sc_d amoswap_w amoadd_w amoand_w amoor_w
        amoxor_w amomin_w amomax_w amominu_w amomaxu_w amoswap_d amoadd_d amoand_d amoor_d amoxor_d
        amomin_d amomax_d amominu_d amomaxu_d"""
    ),
}
"""The bundled entries that version 1 takes as optional. Each new bundled entry belongs here too."""

_DEFINING_KEYS = {"types": {"kind", "stored_as"}, "operations": {"result"}, "instructions": {"operation"}}
"""An entry with one of these keys stands by itself, where one without amends the inherited entry."""


class OptionalEntries:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._paths: set[_Path] = set()

    @property
    def bundled(self) -> set[_Path]:
        """The paths of those that come from the bundled spec, or from a copy of it."""
        return {path for path in self._paths if path[-1] in _BUNDLED.get(path[:-1], ())}

    def take_from(self, chain: list[Node]) -> list[Node]:
        """The files without the key, and without the optional entries that a later one defines again."""
        roots = [_copied(root) for root in chain]
        for index in reversed(range(len(roots))):
            for path, entry in _entries(roots[index]):
                if entry.location.file.version == 1:
                    for replaced in self._replaced_by(path, entry, roots[index]):
                        self._remove(replaced, roots[index + 1 :])
            for path, entry in _entries(roots[index]):
                self._note(path, entry)
        return roots

    def _replaced_by(self, path: _Path, entry: Node, root: Node) -> list[_Path]:
        found = [] if _DEFINING_KEYS[path[-2]].isdisjoint(entry.entries) else [path]
        tag = entry.entries["tag"].value if path[0] == "operations" and "tag" in entry.entries else None
        if isinstance(tag, str) and tag not in root.entries["operations"].entries:
            found.append(("operations", tag))
        return [each for each in found if each in self._paths]

    def _remove(self, path: _Path, roots: list[Node]) -> None:
        self._paths.remove(path)
        for root in roots:
            root.entries_at(*path[:-1]).pop(path[-1], None)

    def _note(self, path: _Path, entry: Node) -> None:
        file = entry.location.file
        if file.bundled and path[-1] in _BUNDLED.get(path[:-1], ()):
            self._paths.add(path)
        elif file.version == 1 and (flag := entry.entries.pop("optional", None)):
            try:
                is_optional = parse_flag(flag.value)
            except ValueError as error:
                self._problems.add(flag.location, str(error))
                return
            if is_optional:
                self._paths.add(path)
            else:
                self._paths.discard(path)

    def give_way(self, document: schema.Document, root: Place) -> schema.Document:
        """The document without the conflicts that show only once its types and operations are resolved."""
        trial = _Trial(document, Place(root.node, _Silence(root.problems), root.key_location), self._paths)
        trial.narrow_rewrites()
        trial.narrow_instructions()
        trial.narrow_keep()
        return trial.document


class _Trial:
    """Resolves the types and operations of a copy of the document, and takes out of it what gives way."""

    def __init__(self, document: schema.Document, root: Place, optional: set[_Path]) -> None:
        self.document = document.model_copy(deep=True)
        self._root = root
        self._optional = optional

        self._types = TypeTable(self.document.types, root / "types")
        self._displaced = set(_displaced(self._types, self._optional_types()))
        if self._displaced:
            for name in self._displaced:
                del self.document.types[name]
            self._types = TypeTable(self.document.types, root / "types")
        self._table = self._narrow_operations()

    def _optional_types(self) -> set[str]:
        return {name for name in self._types.types if ("types", name) in self._optional}

    def _unknown_to(self, at: Place) -> set[str]:
        """The optional types that the author of this value may not know of."""
        return {name for name in self._optional_types() if _is_later(at, self._types.at / name)}

    def _narrow_operations(self) -> OperationTable:
        entries, at, optional = self.document.operations, self._root / "operations", self._optional_types()
        for name, entry in entries.items():
            entry.without.extend(sorted(self._unknown_to(at / name / "types")))
        table = OperationTable(entries, self._types, at)
        left = {
            name: _left_behind(name, entry, self._types, table, optional) for name, entry in entries.items()
        }
        for name, entry in entries.items():
            entry.without.extend(left[name])
        return OperationTable(entries, self._types, at) if any(left.values()) else table

    def narrow_rewrites(self) -> None:
        for name, rewrite in self.document.rewrites.items():
            at = self._root / "rewrites" / name
            unfit = {
                each for each in self._optional_types() if not _can_serve(rewrite, each, self._table, at)
            }
            _leave_out(
                rewrite.types, unfit | self._unknown_to(at / "types"), self._types, for_instructions=True
            )

    def narrow_instructions(self) -> None:
        for backend_name, backend in self.document.backends.items():
            for name, row in list(backend.instructions.items()):
                at = self._root / "backends" / backend_name / "instructions" / name
                if at.path in self._optional and _is_outdated(
                    row, self._displaced, self._types, self._table, at
                ):
                    del backend.instructions[name]
                    for erratum in backend.errata.values():
                        erratum.instructions[:] = [each for each in erratum.instructions if each != name]
                else:
                    _leave_out(row.types, self._unknown_to(at / "types"), self._types, for_instructions=True)

    def narrow_keep(self) -> None:
        if (keep := self.document.keep) and keep.types:
            unwanted = self._unknown_to(self._root / "keep" / "types")
            _leave_out(keep.types, unwanted, self._types, for_instructions=False)


class _Silence(Problems):
    """Reports nothing, since the loader goes over the same entries afterwards."""

    def __init__(self, real: Problems) -> None:
        super().__init__()
        self.broken = set(real.broken)

    def add(self, location: Location, message: str) -> None:
        pass


def _copied(node: Node) -> Node:
    """An alias shares its node with the anchor, and a change to one must not reach the other."""
    if not isinstance(node.value, dict):
        return node
    return Node({key: _copied(child) for key, child in node.value.items()}, node.location, node.keys)


def _entries(root: Node) -> Iterator[tuple[_Path, Node]]:
    """Those that can be optional."""
    tables = [("backends", name, "instructions") for name in root.entries_at("backends")]
    for section in (("types",), ("operations",), *tables):
        yield from (((*section, name), entry) for name, entry in root.entries_at(*section).items())


def _is_later(at: Place, than: Place) -> bool:
    return at.node.location.file.version == 1 and at.layer > than.layer


def _displaced(types: TypeTable, optional: set[str]) -> Iterator[str]:
    """The optional types whose C++ type or shape a later type claims."""
    for name in optional:
        claims = set(claims_of(types.types[name]))
        later = (other for other in types.types.values() if _is_later(types.at / other.name, types.at / name))
        if any(claims.intersection(claims_of(other)) for other in later):
            yield name


def _left_behind(
    name: str, entry: schema.Operation, types: TypeTable, table: OperationTable, optional: set[str]
) -> list[str]:
    """The optional vectors that could not stand in for another, since a later file changed its formula."""
    rules = table.operations[name].rules
    return [
        each
        for each in rules
        if each in optional
        and each not in (*entry.result, *(entry.types or ()))
        and types.types[each].kind == "vector"
        and any(
            types.types[other].element == types.types[each].element
            and _is_later(table.formulas[name, other], table.formulas[name, each])
            for other in rules
        )
    ]


def _has_later_formula(operation: str, type_name: str, table: OperationTable, row: Place) -> bool:
    formula = table.formulas.get((operation, type_name))
    return formula is not None and _is_later(formula, row / "types")


def _can_serve(rewrite: schema.Rewrite, type_name: str, table: OperationTable, at: Place) -> bool:
    steps = [table.operations[name] for name in rewrite.using if name in table.operations]
    return all(type_name in step.rules for step in steps) and not any(
        _has_later_formula(name, type_name, table, at) for name in (*rewrite.operations, *rewrite.using)
    )


def _is_outdated(
    row: schema.Instruction, displaced: set[str], types: TypeTable, table: OperationTable, at: Place
) -> bool:
    """Whether a later file has replaced the row's type or formula, or dropped its cell."""
    operation = table.operations.get(row.operation)
    if operation is None or (at / "types").layer == 0:
        return False
    return not displaced.isdisjoint(row.types) or any(
        each not in operation.rules
        or _is_later(types.at / each, at / "types")
        or _has_later_formula(row.operation, each, table, at)
        for each in row.types
        if each in types.entries
    )


def _leave_out(selectors: list[str], unwanted: set[str], types: TypeTable, *, for_instructions: bool) -> None:
    """Replaces each group that has an unwanted type with its other types.

    A type with its own encoding stays out of an instruction or a rewrite, since no group brings it there.
    """
    for group in [each for each in GROUPS if each in selectors]:
        members = [name for name in types.types if group in types.groups_of(name)]
        if unwanted.intersection(members):
            wanted = [name for name in members if not (for_instructions and types.has_own_encoding(name))]
            selectors[:] = [name for name in selectors if name != group]
            selectors += [name for name in wanted if name not in unwanted]
