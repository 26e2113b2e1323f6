"""Gives the C++ of version 1 the meaning that it had, which in places depended on its text."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path

from atomsmith.model import Code, Helper, Spec, Type
from atomsmith.spec.cpp_names import Use, free_uses, names, qualified
from atomsmith.spec.expressions import (
    HELPERS,
    Role,
    Vocabulary,
    lowest_bit,
    map_expressions,
    users_public_names,
    with_helpers,
)

RETIRED = Vocabulary(
    functions=names("to_bits sort_key opaque shift_rounding"),
    typed_functions=names("bit_cast all_ones"),
    templates=names(
        "wrapping_t format complex array bits_t is_signed is_float is_integer is_same choose_t plain_t"
    ),
    types=names("bits8 bits16 bits32 bits64 bits128 int128 uint128 size_t ptrdiff_t"),
)
"""Helpers that version 1 alone has. retired_helpers.hpp declares them."""

_IN_MACROS = (
    "is_nan() below() sum() product() lowest<> highest<> infinity<> not_a_number<> from_bits<> width<>"
)


def upgrade_formulas(spec: Spec, old_files: Collection[str]) -> Spec:
    """`old_files` holds the labels of the files of version 1."""
    retired: set[Helper] = set()

    @cache
    def bind(code: Code, role: Role, own_type: str) -> Code:
        if role != "cpp" and _names_internals(code.text, spec, own_type):
            return replace(code, is_internal=True, helpers=())
        uses = free_uses(code.text)
        helpers = list(RETIRED.helpers_in(uses))
        retired.update(helpers)
        code = with_helpers(code, [*helpers, *HELPERS.helpers_in(_hidden_in_macros(uses))])
        if ";" in code.text:  # It has a lambda, whose variables the names below may be.
            return code
        variables = [use for use in users_public_names(code.text, spec) if use.after[0] not in ("(", "::")]
        return replace(code, text=qualified(code.text, variables))

    def upgrade(code: Code, role: Role, type_: Type) -> Code:
        if code.is_internal or code.source.file not in old_files:
            return code
        code = bind(code, role, "" if role == "formula" else type_.name)
        if role == "encode" and Helper("decode", "call") in code.helpers:
            assert type_.decode
            if _names_internals(type_.decode.text, spec, type_.name):
                code = replace(code, is_internal=True, helpers=())
        is_complement = role != "cpp" and spec.scalar_of(type_.name).is_bool and "~" in code.text
        return lowest_bit(code) if is_complement else code

    upgraded = map_expressions(spec, upgrade)
    declarations = Path(__file__).with_name("retired_helpers.hpp").read_text(encoding="utf-8")
    return replace(upgraded, further_helpers=declarations if retired else "")


def _names_internals(text: str, spec: Spec, own_type: str) -> bool:
    """Whether it was written against the generated code around it, and can only stand there."""
    others = "|".join(name for name in spec.types if name != own_type)
    siblings = "(types::)?" if own_type else "types::"
    pattern = (
        rf"(?<![\w:])(Type\s*[,=!]|type_id::|formula<op::|stored::(decode|encode|value|bits)\b"
        rf"|{siblings}({others})::(decode|encode|value|bits)\b)|detail::(types::|type_id::|formula<)"
    )
    return re.search(pattern, text) is not None


def _hidden_in_macros(uses: list[Use]) -> list[Use]:
    """A macro can expand to any of these helpers."""
    if not any(len(use.name) > 1 and use.name.isupper() and use.after[0] == "(" for use in uses):
        return []
    mentioned = {use.name for use in uses}
    return [use for use in free_uses(_IN_MACROS) if use.name not in mentioned]
