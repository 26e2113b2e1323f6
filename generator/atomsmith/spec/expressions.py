"""Decides what the names in each C++ expression of a spec refer to."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from atomsmith.model import Code, Helper, Rule, Spec, Spelling, Type
from atomsmith.spec import cpp_names, schema
from atomsmith.spec.cpp_names import Use, free_uses, names
from atomsmith.spec.tree import Node, Place

Role = Literal["formula", "decode", "encode", "cpp"]


@dataclass(frozen=True)
class Vocabulary:
    """Helpers, by the token that follows them in an expression."""

    functions: frozenset[str] = frozenset()
    """`(`, or `<` where the call names its type."""
    typed_functions: frozenset[str] = frozenset()
    """`<`."""
    templates: frozenset[str] = frozenset()
    """`<`. They are types or constants."""
    types: frozenset[str] = frozenset()
    """Anything but `::`."""

    def helpers_in(self, uses: Iterable[Use]) -> Iterator[Helper]:
        for name, _, _, (after, _) in uses:
            if after == "(" and name in self.functions:
                yield Helper(name, "call")
            elif after == "<" and name in self.functions | self.typed_functions:
                yield Helper(name, "call_with_type")
            elif (after == "<" and name in self.templates) or (after != "::" and name in self.types):
                yield Helper(name, "name")


HELPERS = Vocabulary(
    functions=names(
        "is_nan below sum product log_sum_exp half_to_float float_to_half bfloat_to_float float_to_bfloat"
    ),
    typed_functions=names("lowest highest infinity not_a_number from_bits"),
    templates=names("width"),
)
"""Those of docs/spec-reference.md, which detail/plan/vocabulary.hpp declares."""

_OF_THE_TYPE = {
    "decode": Vocabulary(types=names("storage value")),
    "encode": Vocabulary(functions=names("decode"), types=names("storage bits")),
}
_NEGATED_INFINITY = re.compile(r"(^|[-+*/%?:,(<>=&|^{]\s*)-\s*infinity<T>\(\)")


def map_expressions(spec: Spec, change: Callable[[Code, Role, Type], Code]) -> Spec:
    """With each expression of the types, operations and rewrites changed. The `Type` is the one it serves."""

    def in_type(type_: Type) -> Type:
        return replace(
            type_,
            decode=type_.decode and change(type_.decode, "decode", type_),
            encode=type_.encode and change(type_.encode, "encode", type_),
            spellings=tuple(
                replace(s, code=s.code and change(s.code, "cpp", type_)) for s in type_.spellings
            ),
        )

    def in_rule(rule: Rule, type_: Type) -> Rule:
        if rule.by_field:
            return rule
        if rule.borrowed and type_.stored_as:
            type_ = spec.types[type_.stored_as]
        identity = rule.identity and change(rule.identity, "formula", type_)
        return replace(rule, result=change(rule.result, "formula", type_), identity=identity)

    return replace(
        spec,
        types={name: in_type(type_) for name, type_ in spec.types.items()},
        operations={
            name: replace(each, rules={t: in_rule(rule, spec.types[t]) for t, rule in each.rules.items()})
            for name, each in spec.operations.items()
        },
        rewrites={
            name: replace(
                each,
                operands={t: change(code, "formula", spec.types[t]) for t, code in each.operands.items()},
            )
            for name, each in spec.rewrites.items()
        },
    )


def spelling_of(entry: schema.Spelling, include: str | None, at: Place) -> Spelling:
    """`include` is the type's own, and `at` its `cpp`."""
    code = None
    if any(use.name != "std" and not use.name.startswith("_") for use in free_uses(entry.name)):
        code = at.code(entry.name)
    return Spelling(entry.name, entry.include or include, entry.vendor, entry.when, code)


def lowest_bit(code: Code) -> Code:
    """For a `bool`, whose byte has seven more bits that a complement sets."""
    return replace(code, text=f"static_cast<T>({code.text}) & 1")


def with_helpers(code: Code, helpers: Iterable[Helper]) -> Code:
    return replace(code, helpers=tuple(dict.fromkeys([*code.helpers, *helpers])))


def users_public_names(text: str, spec: Spec) -> list[Use]:
    """The uses of a name that the library's own namespace has too, other than `detail::x` and `op::tag`."""
    tags = {*spec.primitives, *(operation.tag for operation in spec.operations.values())}
    return [
        use
        for use in free_uses(text)
        if cpp_names.PUBLIC.fullmatch(use.name)
        and not (
            use.after[0] == "::" and (use.name == "detail" or (use.name == "op" and use.after[1] in tags))
        )
    ]


def bind_names(spec: Spec, bundled: Node) -> Spec:
    """Gives each expression its helpers. Those of the bundled spec, also in a copy of it, are internal."""
    is_copy = not any(
        rule.result.source.bundled for each in spec.operations.values() for rule in each.rules.values()
    )

    @cache
    def bind(code: Code, role: Role, on_integers: bool) -> Code:
        if is_copy and role != "cpp" and _text_at(bundled, code.source.key) == code.text:
            code = replace(code, source=replace(code.source, bundled=True))
        if on_integers:  # Their `infinity` is the highest value, whose negation is not the lowest.
            code = replace(code, text=_NEGATED_INFINITY.sub(r"\1lowest<T>()", code.text))
        uses = free_uses(code.text)
        helpers = [*HELPERS.helpers_in(uses), *_OF_THE_TYPE.get(role, Vocabulary()).helpers_in(uses)]
        return replace(with_helpers(code, helpers), is_internal=code.source.bundled and role != "cpp")

    def is_integer(type_: Type) -> bool:
        scalar = spec.scalar_of(type_.name)
        return spec.types[scalar.computed_as or scalar.stored_as or scalar.name].kind in (
            "signed",
            "unsigned",
        )

    def change(code: Code, role: Role, type_: Type) -> Code:
        code = bind(code, role, is_integer(type_))
        is_complement = code.source.bundled and code.source.key == "operations.nand.result"
        return lowest_bit(code) if is_complement and spec.scalar_of(type_.name).is_bool else code

    return map_expressions(spec, change)


def _text_at(root: Node, key: str) -> str | None:
    *path, last = key.split(".")
    node = root.entries_at(*path).get(last)
    return " ".join(node.value.split()) if node and isinstance(node.value, str) else None
