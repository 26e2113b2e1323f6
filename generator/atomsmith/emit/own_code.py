"""Decides how the C++ of a user's spec is printed, so that its names mean what their author meant.

Inside `detail`, any private name of the library would hide a user's name. So each expression that has names
gets an enclosure outside it, into which only the helpers that it mentions are let.
"""

import functools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from atomsmith.emit.cpp_text import joined_words
from atomsmith.model import Code, Source, Spec, Spelling, Type
from atomsmith.resources import BUNDLED_SPEC
from atomsmith.spec import cpp_names, load_spec

_SIGNED = {8: "signed char", 16: "short", 32: "int", 64: "long long"}

_NEGATED_INFINITY = re.compile(r"(^|[-+*/%?:,(<>=&|^{]\s*)-\s*infinity<T>\(\)")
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


def _formulas(spec: Spec) -> Iterator[tuple[str, Code, str]]:
    """The role, code and type of each expression of the operations and rewrites."""
    for operation in spec.operations.values():
        for name, rule in operation.rules.items():
            if not rule.borrowed and not rule.by_field:
                yield "result", rule.result, name
                if rule.identity:
                    yield "identity", rule.identity, name
    for rewrite in spec.rewrites.values():
        yield from (("operand", code, name) for name, code in rewrite.operands.items())


def _codes(spec: Spec) -> list[Code]:
    conversions = (code for type_ in spec.types.values() for code in (type_.decode, type_.encode) if code)
    return [*(code for _, code, _ in _formulas(spec)), *conversions]


@functools.cache
def _bundled_codes() -> frozenset[tuple[str, str]]:
    return frozenset((code.source.key, code.text) for code in _codes(load_spec(BUNDLED_SPEC)))


class OwnCode:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._detail = f"::{spec.namespace}::detail::"
        self._may_be_copy = not any(
            code.source.bundled for role, code, _ in _formulas(spec) if role == "result"
        )
        headers = [header for operation in spec.operations.values() for header in operation.includes]
        headers += [s.include or "" for t in spec.types.values() for s in t.spellings if not s.vendor]
        # Standard headers have no dot. Without another, a global `infinity` is no function for formulas.
        self._has_own_headers = any("." in header for header in headers)

        self._enclosures: dict[tuple[str, str], Enclosure] = {}
        for type_ in spec.types.values():
            self._enclose_type(type_)
        for role, code, type_name in _formulas(spec):
            code = self._for_integers(code, type_name)
            if self._needs_enclosure(code):
                self._enclose(role, code)

    @property
    def has_any(self) -> bool:
        return bool(self._enclosures)

    def converts_outside(self, type_: Type) -> bool:
        """Whether `decode` or `encode` has an enclosure, and so may need the type's header."""
        codes = (self._for_integers(code, type_.name) for code in (type_.decode, type_.encode) if code)
        return any(map(self.enclosure_of, codes))

    def enclosures(self, *roles: str) -> list[Enclosure]:
        return [each for each in self._enclosures.values() if each.role in roles]

    def enclosure_of(self, code: Code | None) -> Enclosure | None:
        return self._enclosures.get((code.source.key, code.text)) if code else None

    def spelling(self, type_: Type, spelling: Spelling) -> Enclosure | None:
        return self.enclosure_of(_as_code(type_, spelling))

    def printed(self, code: Code, type_name: str) -> Code:
        """What stands for an expression inside `detail`."""
        code = self._for_integers(code, type_name)
        text = code.text
        if enclosure := self.enclosure_of(code):
            arguments = {"result": "old, operand", "identity": "", "decode": "bits", "encode": "value"}
            types = "T, Storage" if enclosure.role in ("decode", "encode") else "T"
            text = f"{self._function(enclosure)}<{types}>({arguments.get(enclosure.role, 'operand')})"
        if any(spelling.name == "bool" for spelling in self._scalar(type_name).spellings):
            # Formulas see a byte, so `~` sets seven bits that the `bool` does not have.
            text = f"static_cast<T>({text}) {'& 1' if '~' in code.text else '!= 0'}"
        return replace(code, text=text)

    def _function(self, enclosure: Enclosure) -> str:
        namespace = self._spec.namespace
        return f"detail_spec::{enclosure.name}::{namespace}_code::{namespace}_value"

    def _scalar(self, type_name: str) -> Type:
        type_ = self._spec.types[type_name]
        return self._spec.types[type_.element] if type_.kind == "vector" and type_.element else type_

    def _for_integers(self, code: Code, type_name: str) -> Code:
        """An integer's `infinity` is its highest value, whose negation is not its lowest."""
        type_ = self._scalar(type_name)
        seen = self._spec.types[type_.computed_as or type_.stored_as or type_.name]
        if seen.kind not in ("signed", "unsigned") or "infinity" not in code.text:
            return code
        return replace(code, text=_NEGATED_INFINITY.sub(r"\1lowest<T>()", code.text))

    def _needs_enclosure(self, code: Code, own_type: str = "") -> bool:
        if code.source.bundled:
            return False
        variables = ("T", "bits" if code.source.key.endswith("decode") else "value")
        plain = variables if own_type else ("T", "U", "old", "operand")
        if all(use.name in plain for use in cpp_names.uses(code.text)):
            return False
        if self._may_be_copy and (code.source.key, code.text) in _bundled_codes():
            return False
        return not self._names_internals(code, own_type)

    def _names_internals(self, code: Code, own_type: str) -> bool:
        """Whether it was written against the generated code around it, and can only stand there."""
        others = "|".join(name for name in self._spec.types if name != own_type)
        siblings = "(types::)?" if own_type else "types::"
        pattern = (
            rf"(?<![\w:])(Type\s*[,=!]|type_id::|formula<op::|stored::(decode|encode|value|bits)\b"
            rf"|{siblings}({others})::(decode|encode|value|bits)\b)|detail::(types::|type_id::|formula<)"
        )
        return re.search(pattern, code.text) is not None

    def _enclose_type(self, type_: Type) -> None:
        for spelling in type_.spellings:
            free = [use.name for use in cpp_names.uses(spelling.name) if use.is_free]
            if any(name != "std" and not name.startswith("_") for name in free):
                self._enclose("cpp", _as_code(type_, spelling))
        if not (type_.decode and type_.encode and type_.stored_as and type_.computed_as):
            return
        stored = self._spec.types[type_.stored_as]
        storage = scalar_spelling(stored, self._detail)
        value = scalar_spelling(self._spec.types[type_.computed_as], self._detail)
        decode, encode = (self._for_integers(code, type_.name) for code in (type_.decode, type_.encode))

        rounds_by_decoding = any(use.is_free and use.name == "decode" for use in cpp_names.uses(encode.text))
        if rounds_by_decoding and self._names_internals(decode, type_.name):
            return
        functions = {}
        if rounds_by_decoding or self._needs_enclosure(decode, type_.name):
            enclosure = self._enclose("decode", decode, {"storage": storage, "value": value})
            functions["decode"] = f"::{self._spec.namespace}::{self._function(enclosure)}<{value}, {storage}>"
        if self._needs_enclosure(encode, type_.name):
            aliases = {"storage": storage, "bits": f"{self._detail}bits{stored.bits}"}
            self._enclose("encode", encode, aliases, functions)

    def _enclose(
        self,
        role: str,
        code: Code,
        aliases: Mapping[str, str] | None = None,
        functions: Mapping[str, str] | None = None,
    ) -> Enclosure:
        """`aliases` and `functions` are helpers that this expression alone has."""
        if found := self.enclosure_of(code):
            return found
        aliases, functions = aliases or {}, functions or {}
        free = [use for use in cpp_names.uses(code.text) if use.is_free]
        calls, declarations = {}, {}
        for name, _, _, (after, _) in free + _hidden_in_macros(free):
            helper = functions.get(name, f"{self._detail}vocabulary::{name}")
            yields = name != self._spec.namespace
            if after == "(" and (name in cpp_names.FUNCTIONS or name in functions):
                calls[name, False] = Call(name, helper, explicit=False, yields=yields)
            elif after == "<" and name in cpp_names.FUNCTION_TEMPLATES:
                calls[name, True] = Call(name, helper, explicit=True, yields=yields and self._has_own_headers)
            elif (after == "<" and name in cpp_names.TEMPLATES) or (
                after != "::" and name in cpp_names.TYPES
            ):
                declarations[name] = f"using {self._detail}{name};"
            elif after != "::" and name in aliases:
                declarations[name] = f"using {name} = {aliases[name]};"
        # Many programs have a variable of this name, which must not get in the documented helper's way.
        pinned = [line for name, line in declarations.items() if name == "width"]

        name = joined_words(code.source.key)
        if name in (each.name for each in self._enclosures.values()):
            name += f"_{len(self._enclosures)}"
        text = _LIMIT.sub(rf"{self._detail}vocabulary::limits<\1>", self._past_public_names(code.text))
        offered = tuple(line for line in declarations.values() if line not in pinned)
        enclosure = Enclosure(
            name, replace(code, text=text), role, tuple(calls.values()), tuple(pinned), offered
        )
        self._enclosures[code.source.key, code.text] = enclosure
        return enclosure

    def _past_public_names(self, text: str) -> str:
        """Qualifies a user's global name that the library's own namespace has too."""
        spec = self._spec
        tags = {*spec.primitives, *(operation.tag for operation in spec.operations.values())}
        for use in reversed(list(cpp_names.uses(text))):
            is_local = ";" in text and use.after[0] not in ("(", "::")  # A lambda's variable, perhaps.
            is_ours = use.after[0] == "::" and (
                use.name == "detail" or (use.name == "op" and use.after[1] in tags)
            )
            if use.is_free and cpp_names.PUBLIC.fullmatch(use.name) and not is_ours and not is_local:
                text = f"{text[: use.start]}::{text[use.start :]}"
        return text


def _as_code(type_: Type, spelling: Spelling) -> Code:
    return Code(spelling.name, Source("", 0, f"types.{type_.name}.cpp", bundled=False))


def _hidden_in_macros(free: list[cpp_names.Use]) -> list[cpp_names.Use]:
    """A macro can expand to any of the documented helpers."""
    if not any(len(use.name) > 1 and use.name.isupper() and use.after[0] == "(" for use in free):
        return []
    mentioned = {use.name for use in free}
    every = (
        "is_nan() below() sum() product() lowest<> highest<> infinity<> not_a_number<> from_bits<> width<>"
    )
    return [use for use in cpp_names.uses(every) if use.name not in mentioned]
