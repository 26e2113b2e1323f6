"""Resolves the types, and the groups that they fall into."""

from collections.abc import Mapping

from atomsmith.errors import listing
from atomsmith.model import WIDTHS, Kind, Type
from atomsmith.spec import schema
from atomsmith.spec.expressions import spelling_of
from atomsmith.spec.extends import OTHERWISE
from atomsmith.spec.graph import dependencies_first
from atomsmith.spec.structs import resolve_struct, types_in
from atomsmith.spec.tree import Place

GROUPS = ("integer", "signed", "unsigned", "floating", "vector", "complex", "indexed")
BUILT_IN = ("signed", "unsigned", "floating")

_HALVES = {f"{name}_to_float(bits)": f"float_to_{name}(value)" for name in ("half", "bfloat")}
_COMPUTED = ("computed_as", "decode", "encode")
_KEYS: dict[Kind, tuple[tuple[str, ...], tuple[str, ...]]] = {
    # The keys that a kind requires, and those that it also takes.
    "signed": (("bits",), ()),
    "unsigned": (("bits",), ()),
    "floating": (("bits",), ()),
    "encoded": (
        ("stored_as", "cpp"),
        (*_COMPUTED, "largest", "operations", "header", "include", "known_as", "packed_in"),
    ),
    "pointer": (("stored_as",), ("operations",)),
    "indexed": (("stored_as",), ("operations",)),
    "vector": (("element", "lanes"), ("cpp", "header", "include", "known_as")),
    "complex": (("element",), ()),
    "struct": (("cpp", "fields"), ("include", "alignment")),
}


class TypeTable:
    def __init__(self, entries: Mapping[str, schema.Type], at: Place) -> None:
        self.entries = entries
        self.at = at
        self.types: dict[str, Type] = {}
        needs = {
            name: [other for other in (entry.stored_as, entry.computed_as, entry.element) if other]
            + types_in(entry)
            for name, entry in entries.items()
        }
        for name in dependencies_first(needs, self._report_cycle):
            resolved = self._resolve(name, entries[name], at / name)
            if resolved is None:
                at.problems.broken.add(name)
            else:
                self.types[name] = resolved
        self._check_distinct()
        self._groups = {name: self._find_groups(type_) for name, type_ in self.types.items()}
        self.selectors = dict.fromkeys([*self.types, *GROUPS])

    def groups_of(self, name: str) -> tuple[str, ...]:
        """From the most specific to the least."""
        return self._groups[name]

    def scalar_of(self, name: str) -> Type:
        """A vector's element, or any other type itself."""
        type_ = self.types[name]
        return self.types[type_.element] if type_.kind == "vector" and type_.element else type_

    def kind_seen(self, name: str) -> Kind:
        """The kind of a formula's `T`."""
        type_ = self.scalar_of(name)
        base = None if type_.kind == "indexed" else type_.computed_as or type_.stored_as
        return self.types[base or type_.name].kind

    def has_own_encoding(self, name: str) -> bool:
        """Whether `encode` is the spec's own, and may saturate, round coarsely, or lack signs and NaN."""
        type_ = self.scalar_of(name)
        if not type_.decode or not type_.encode:
            return False
        return (_HALVES.get(type_.decode.text), type_.computed_as) != (type_.encode.text, "f32")

    def members(self, selectors: list[str], at: Place) -> tuple[str, ...]:
        """The types that a list of types and groups names, in the order of the table."""
        wanted = set(at.each_known("type", selectors, self.selectors))
        return tuple(name for name in self.types if name in wanted or wanted.intersection(self._groups[name]))

    def expand(self, selectors: list[str], at: Place) -> tuple[str, ...]:
        """As `members`, for an instruction or a rewrite, which serves a type's own encoding only by name."""
        members = self.members(selectors, at)
        if structs := [name for name in members if self.types[name].kind == "struct"]:
            at.report(f"`{structs[0]}` is a struct, which reaches instructions only through `by_field`")
        members = tuple(name for name in members if name not in structs)
        return tuple(name for name in members if name in selectors or not self.has_own_encoding(name))

    def check_keys(self, by_type: Mapping[str, object], at: Place) -> None:
        for key in by_type:
            if key != OTHERWISE:
                (at / key).refers("type", key, self.selectors, key=True)

    def key_for(self, name: str, by_type: Mapping[str, object]) -> str | None:
        """The most specific key of a mapping by type that matches a type."""
        type_ = self.types[name]
        keys = [name, *self._groups[name]]
        if type_.kind == "vector" and type_.element:
            return next((key for key in keys if key in by_type), None) or self.key_for(type_.element, by_type)
        if type_.computed_as and not self._groups[name]:
            keys += [type_.computed_as, *self._groups[type_.computed_as]]
        return next((key for key in (*keys, OTHERWISE) if key in by_type), None)

    def _find_groups(self, type_: Type) -> tuple[str, ...]:
        kind = type_.kind
        if type_.computed_as and self.entries[type_.name].operations is None:
            kind = self.types[type_.computed_as].kind
        if kind in ("signed", "unsigned"):
            return (kind, "integer")
        return (kind,) if kind in GROUPS else ()

    def _report_cycle(self, cycle: list[str]) -> None:
        (self.at / cycle[0]).report_key(f"cycle of types built on each other: {' -> '.join(cycle)}")
        self.at.problems.broken.update(cycle)

    def _resolve(self, name: str, entry: schema.Type, at: Place) -> Type | None:
        kind = entry.kind or ("encoded" if entry.stored_as else None)
        if name in (*GROUPS, OTHERWISE):
            at.report_key(f"`{name}` already names a group of types")
            return None
        if kind is None and entry.fields is not None:
            at.report_key(f"the type `{name}` has `fields`, and so needs `kind: struct`")
            return None
        if kind is None:
            at.report_key(f"the type `{name}` needs `stored_as`, such as `stored_as: u32`, or a `kind`")
            return None
        if not _has_right_keys(name, kind, entry, at):
            return None
        if kind == "struct":
            return resolve_struct(name, self.entries, self.types, at)
        for key in ("stored_as", "computed_as", "element"):
            other = getattr(entry, key)
            if other is not None and not self._can_build_on(other, key, kind, at / key):
                return None

        lanes = 2 if kind == "complex" else 1 if entry.lanes is None else entry.lanes
        base = entry.stored_as or entry.element
        bits = self.types[base].bits * lanes if base else entry.bits or 0
        widths = (32, 64) if kind == "floating" else WIDTHS
        if kind == "vector" and (lanes < 2 or bits not in widths):
            (at / "lanes").report("a vector has 2, 4, 8 or 16 lanes, and at most 128 bits in all")
            return None
        if bits not in widths:
            (at / "bits").report(
                f"a {kind} type has {listing(map(str, widths), 'or')} bits; for any other, use `stored_as`"
            )
            return None
        return Type(
            name=name,
            doc=entry.doc,
            kind=kind,
            bits=bits,
            stored_as=entry.stored_as,
            computed_as=entry.computed_as,
            decode=(at / "decode").code(entry.decode) if entry.decode else None,
            encode=(at / "encode").code(entry.encode) if entry.encode else None,
            element=entry.element,
            lanes=lanes,
            header=entry.header,
            spellings=tuple(spelling_of(each, entry.include, at / "cpp") for each in entry.cpp),
            known_as=tuple(entry.known_as),
            packed_in=tuple(entry.packed_in),
        )

    def _can_build_on(self, other: str, key: str, kind: Kind, at: Place) -> bool:
        if not at.refers("type", other, self.types if other in at.problems.broken else self.entries):
            return False
        allowed = {"vector": (*BUILT_IN, "encoded"), "complex": ("floating",)}.get(kind, BUILT_IN)
        if self.types[other].kind not in allowed:
            at.report(f"`{key}` names a type of kind {listing(allowed, 'or')}, and `{other}` is not one")
        return self.types[other].kind in allowed

    def _check_distinct(self) -> None:
        """C++ types are matched by spelling, or else by shape. No two entries may claim the same one."""
        owners: dict[object, str] = {}
        for name, type_ in self.types.items():
            for claim in claims_of(type_):
                owner = owners.setdefault(claim, name)
                if owner != name:
                    (self.at / name).report_key(f"`{name}` stands for the same C++ type as `{owner}`")


def claims_of(type_: Type) -> list[object]:
    """The spellings and the shape by which C++ types are matched to it."""
    claims: list[object] = [(s.name.removeprefix("::"), s.vendor) for s in type_.spellings]
    claims += type_.known_as + type_.packed_in
    if type_.kind not in ("encoded", "indexed", "struct"):
        claims.append((type_.kind, type_.bits, type_.element))
    return claims


def _has_right_keys(name: str, kind: Kind, entry: schema.Type, at: Place) -> bool:
    required, optional = _KEYS[kind]
    given = [key for key, value in entry if value not in (None, []) or (key, value) == ("operations", [])]
    if entry.known_as:
        required, optional = tuple(key for key in required if key != "cpp"), (*optional, "cpp")
    if any(key in given for key in (*_COMPUTED, "largest")) and kind == "encoded":
        required += _COMPUTED
    extra = [key for key in given if key not in (*required, *optional, "doc", "kind")]
    for key in extra:
        (at / key).report_key(f"`{key}` does not apply to a type of kind `{kind}`")
    if missing := [key for key in required if key not in given]:
        at.report_key(f"the type `{name}` also needs {listing(missing)}")
    return not extra and not missing
