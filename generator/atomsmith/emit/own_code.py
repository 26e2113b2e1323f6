"""Decides how the C++ of a user's spec is printed, so that its names mean what their author meant.

Inside `detail`, any private name of the library would hide a user's name. So each expression that has names
gets an enclosure outside it, into which only the helpers that it mentions are let.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from atomsmith.emit.cpp_text import joined_words
from atomsmith.model import Code, Helper, Spec, Spelling, Type
from atomsmith.spec import cpp_names
from atomsmith.spec.expressions import users_public_names

_SIGNED = {8: "signed char", 16: "short", 32: "int", 64: "long long"}

_LIMIT = re.compile(
    r"(?<![\w:])((?:::)?std::numeric_limits<\s*(?:[TU]|(?:std::)?\w+_t|(?:(?:un)?signed|char|short|int|long"
    r"|float|double|\s)+)\s*>)(?=::(?:min|max|lowest|epsilon|infinity|quiet_NaN|denorm_min)\(\))"
)


@dataclass(frozen=True)
class Call:
    """A helper that is called. A function of the user's that takes the same arguments comes first."""

    name: str
    helper: str
    explicit: bool
    """It is given a template argument."""
    yields: bool
    """False where the name is the helper's alone."""


@dataclass(frozen=True)
class Enclosure:
    name: str
    code: Code
    role: str
    """`result`, `identity`, `operand`, `decode`, `encode` or `cpp`."""
    calls: tuple[Call, ...]
    pinned: tuple[str, ...]
    """Declarations of helpers that hide any name of the user's."""
    offered: tuple[str, ...]
    """Declarations of helpers that are ambiguous with a global name of the user's."""


def scalar_spelling(type_: Type, prefix: str = "") -> str:
    """The C++ type of a built-in one. `prefix` is the way to `detail`."""
    if type_.kind == "floating":
        return "float" if type_.bits == 32 else "double"
    if type_.bits == 128:
        return prefix + ("int128" if type_.kind == "signed" else "uint128")
    return _SIGNED[type_.bits] if type_.kind == "signed" else f"{prefix}bits{type_.bits}"


def _formulas(spec: Spec) -> Iterator[tuple[str, Code]]:
    """The role and code of each expression of the operations and rewrites."""
    for operation in spec.operations.values():
        for rule in operation.rules.values():
            if not rule.borrowed and not rule.by_field:
                yield "result", rule.result
                if rule.identity:
                    yield "identity", rule.identity
    for rewrite in spec.rewrites.values():
        yield from (("operand", code) for code in rewrite.operands.values())


class OwnCode:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._detail = f"::{spec.namespace}::detail::"
        headers = [header for operation in spec.operations.values() for header in operation.includes]
        headers += [s.include or "" for t in spec.types.values() for s in t.spellings if not s.vendor]
        # Standard headers have no dot. Without another, a global `infinity` is no function for formulas.
        self._has_own_headers = any("." in header for header in headers)

        self._enclosures: dict[tuple[str, str], Enclosure] = {}
        for type_ in spec.types.values():
            self._enclose_type(type_)
        for role, code in _formulas(spec):
            if _needs_enclosure(code, "T", "U", "old", "operand"):
                self._enclose(role, code)

    @property
    def has_any(self) -> bool:
        return bool(self._enclosures)

    @property
    def further_helpers(self) -> str:
        return self._spec.further_helpers.replace("ATOMSMITH", self._spec.namespace.upper())

    def converts_outside(self, type_: Type) -> bool:
        """Whether `decode` or `encode` has an enclosure, and so may need the type's header."""
        return any(map(self.enclosure_of, (type_.decode, type_.encode)))

    def enclosures(self, *roles: str) -> list[Enclosure]:
        return [each for each in self._enclosures.values() if each.role in roles]

    def enclosure_of(self, code: Code | None) -> Enclosure | None:
        return self._enclosures.get((code.source.key, code.text)) if code else None

    def spelling(self, spelling: Spelling) -> Enclosure | None:
        return self.enclosure_of(spelling.code)

    def printed(self, code: Code, type_name: str) -> Code:
        """What stands for an expression inside `detail`."""
        text = code.text
        if enclosure := self.enclosure_of(code):
            arguments = {"result": "old, operand", "identity": "", "decode": "bits", "encode": "value"}
            types = "T, Storage" if enclosure.role in ("decode", "encode") else "T"
            text = f"{self._function(enclosure)}<{types}>({arguments.get(enclosure.role, 'operand')})"
        if self._spec.scalar_of(type_name).is_bool:
            text = f"static_cast<T>({text}) != 0"
        return replace(code, text=text)

    def _function(self, enclosure: Enclosure) -> str:
        namespace = self._spec.namespace
        return f"detail_spec::{enclosure.name}::{namespace}_code::{namespace}_value"

    def _enclose_type(self, type_: Type) -> None:
        for spelling in type_.spellings:
            if spelling.code:
                self._enclose("cpp", spelling.code)
        if not (type_.decode and type_.encode and type_.stored_as and type_.computed_as):
            return
        stored = self._spec.types[type_.stored_as]
        storage = scalar_spelling(stored, self._detail)
        value = scalar_spelling(self._spec.types[type_.computed_as], self._detail)
        decode, encode = type_.decode, type_.encode

        functions = {}
        if Helper("decode", "call") in encode.helpers or _needs_enclosure(decode, "T", "bits"):
            enclosure = self._enclose("decode", decode, {"storage": storage, "value": value})
            functions["decode"] = f"::{self._spec.namespace}::{self._function(enclosure)}<{value}, {storage}>"
        if _needs_enclosure(encode, "T", "value"):
            aliases = {"storage": storage, "bits": f"{self._detail}bits{stored.bits}"}
            self._enclose("encode", encode, aliases, functions)

    def _enclose(
        self,
        role: str,
        code: Code,
        aliases: Mapping[str, str] | None = None,
        functions: Mapping[str, str] | None = None,
    ) -> Enclosure:
        """`aliases` and `functions` give the meaning of the helpers that belong to one type."""
        if found := self.enclosure_of(code):
            return found
        aliases, functions = aliases or {}, functions or {}
        calls, declarations = [], {}
        for helper in code.helpers:
            name, explicit = helper.name, helper.use == "call_with_type"
            meaning = functions.get(name, f"{self._detail}vocabulary::{name}")
            if helper.use != "name":
                yields = name != self._spec.namespace and (self._has_own_headers or not explicit)
                calls.append(Call(name, meaning, explicit, yields))
            else:
                declarations[name] = (
                    f"using {name} = {aliases[name]};" if name in aliases else f"using {meaning};"
                )
        # Many programs have a variable of this name, which must not get in the documented helper's way.
        pinned = [line for name, line in declarations.items() if name == "width"]

        name = joined_words(code.source.key)
        if name in (each.name for each in self._enclosures.values()):
            name += f"_{len(self._enclosures)}"
        text = _LIMIT.sub(rf"{self._detail}vocabulary::limits<\1>", self._past_public_names(role, code.text))
        offered = tuple(line for line in declarations.values() if line not in pinned)
        enclosure = Enclosure(name, replace(code, text=text), role, tuple(calls), tuple(pinned), offered)
        self._enclosures[code.source.key, code.text] = enclosure
        return enclosure

    def _past_public_names(self, role: str, text: str) -> str:
        """Qualifies a user's global function, type or namespace that the library's own name would hide."""
        uses = users_public_names(text, self._spec)
        return cpp_names.qualified(
            text, (use for use in uses if role == "cpp" or use.after[0] in ("(", "::"))
        )


def _needs_enclosure(code: Code, *variables: str) -> bool:
    return not code.is_internal and any(use.name not in variables for use in cpp_names.uses(code.text))
