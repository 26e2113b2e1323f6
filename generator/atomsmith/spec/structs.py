"""Lays out a struct's fields, and resolves the operations that go through them one by one."""

import re
from collections.abc import Mapping

from atomsmith.errors import listing
from atomsmith.model import Field, Operation, Rule, Type
from atomsmith.spec import schema
from atomsmith.spec.cpp_names import KEYWORDS
from atomsmith.spec.expressions import spelling_of
from atomsmith.spec.tree import Place

MAX_BYTES = 65536
MAX_FIELDS = 64

_FIELD_KINDS = ("signed", "unsigned", "floating", "encoded")
_DECLARATION = re.compile(r"([^\s\[\]]+)(?: ?\[ ?([1-9][0-9]{0,8}) ?\])?")


def types_in(entry: schema.Type) -> list[str]:
    """The names of the types of a struct's fields, as they are written."""
    return [text.partition("[")[0].strip() for text in (entry.fields or {}).values()]


def resolve_struct(
    name: str, entries: Mapping[str, schema.Type], resolved: Mapping[str, Type], at: Place
) -> Type | None:
    """Each field follows the one before it at its own alignment, as in C."""
    entry = entries[name]
    written = entry.fields or {}
    if not 1 <= len(written) <= MAX_FIELDS:
        (at / "fields").report_key(f"a struct has from 1 to {MAX_FIELDS} fields; a field may be an array")
        return None
    if len(entry.cpp) != 1 or entry.cpp[0].vendor or entry.cpp[0].when:
        (at / "cpp").report_key("a struct is one C++ type in every build, so it has no `vendor` or `when`")
        return None

    fields, end, alignment = [], 0, 1
    for member, text in written.items():
        place = at / "fields" / member
        if declared := _declaration(member, text, entries, resolved, place):
            type_name, length = declared
            size = resolved[type_name].bits // 8
            offset = end + -end % size
            fields.append(Field(member, type_name, length, offset, place.source()))
            end, alignment = offset + size * (length or 1), max(alignment, size)
    if len(fields) != len(written):
        return None

    if entry.alignment is not None:
        if entry.alignment < alignment or entry.alignment.bit_count() != 1:
            (at / "alignment").report(f"expected a power of two, and no less than the fields' {alignment}")
            return None
        alignment = entry.alignment
    size = end + -end % alignment
    if size > MAX_BYTES:
        at.report_key(f"`{name}` has {size:,} bytes, which is over the limit of {MAX_BYTES:,}")
        return None
    spelling = spelling_of(entry.cpp[0], entry.include, at / "cpp")
    return Type(name, entry.doc, "struct", 8 * size, spellings=(spelling,), fields=tuple(fields))


def _declaration(
    member: str, text: str, entries: Mapping[str, schema.Type], resolved: Mapping[str, Type], at: Place
) -> tuple[str, int | None] | None:
    """The type of a field and, for an array, its length."""
    if not re.fullmatch(r"[A-Za-z_]\w*", member, re.ASCII) or member in KEYWORDS:
        at.report_key(f"`{member}` cannot be the name of a C++ member")
        return None
    match = _DECLARATION.fullmatch(text)
    if match is None:
        at.report(f"expected a type like `f32`, or an array like `f32[3]`, but found `{text}`")
        return None
    name = match[1]
    if name in at.problems.broken or not at.refers("type", name, entries) or name not in resolved:
        return None
    type_ = resolved[name]
    if type_.kind not in _FIELD_KINDS:
        hint = f"; write `{type_.element}[{type_.lanes}]`" if type_.element else ""
        at.report(f"a field is a number or an array of them, and `{name}` is of kind `{type_.kind}`{hint}")
        return None
    return name, int(match[2]) if match[2] else None


def rule_by_field(
    type_: Type, steps: Mapping[str, str], operations: Mapping[str, Operation], at: Place
) -> Rule | None:
    """The struct has the laws that all of its fields' operations have, and an identity if each has one."""
    members = [field.name for field in type_.fields]
    is_spelt_right = all([(at / key).refers("field", key, members, key=True) for key in steps])  # noqa: C419
    if missing := [member for member in members if member not in steps]:
        if is_spelt_right:
            at.report_key(
                f"`by_field` needs an operation for each field, and has none for {listing(missing)}"
            )
        return None

    rules = []
    for field in type_.fields:
        step, place = steps[field.name], at / field.name
        if not place.refers("operation", step, operations):
            continue
        if rule := operations[step].rules.get(field.type):
            rules.append(rule)
        else:
            place.report(f"`{step}` does not exist for `{field.type}`, the type of `{field.name}`")
    if len(rules) != len(members):
        return None

    def summary(texts: list[str]) -> str:
        return ", ".join(f"{member}: {text}" for member, text in zip(members, texts, strict=True))

    by_field = tuple(steps[member] for member in members)
    identities = [rule.identity.text for rule in rules if rule.identity]
    return Rule(
        result=at.code(summary(list(by_field))),
        algebra=frozenset.intersection(*(rule.algebra for rule in rules)),
        identity=at.code(summary(identities)) if len(identities) == len(rules) else None,
        by_field=by_field,
    )
