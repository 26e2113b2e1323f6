"""Finds the names in a spec's C++, and says which of them can mean something of the library's."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


KEYWORDS = names(
    """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t
    class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue
    contract_assert decltype default delete do double dynamic_cast else enum explicit export extern false
    float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or
    or_eq private protected public register reinterpret_cast requires return short signed sizeof static
    static_assert static_cast struct switch template this thread_local throw true try typedef typeid
    typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq"""
)

PUBLIC = re.compile(
    r"detail|op|order|scope|space|policy|form|target|origin|unit|concepts|interop|lowering|on_failure(_t)?"
    r"|(memory_order|thread_scope)(_\w+)?|is_(order|scope|space|policy|origin|unit)_v|has_no_padding_v|row_width"
)
"""What the library's own namespace can hold by the time that a formula is read."""

_TOKEN = re.compile(r""""(\\.|[^"\\])*"|'(\\.|[^'\\])*'|\.?\d([eEpP][-+]|[\w.'])*|\w+|::|->|\S""")


class Use(NamedTuple):
    """One mention of a name."""

    name: str
    start: int
    before: str
    after: tuple[str, str]
    """The next two tokens; empty past the end."""

    @property
    def is_free(self) -> bool:
        """Whether the compiler looks for it in the scopes around the expression."""
        return self.before not in ("::", ".", "->")


def qualified(text: str, chosen: Iterable[Use]) -> str:
    """With `::` before each of these uses."""
    for start in sorted((use.start for use in chosen), reverse=True):
        text = f"{text[:start]}::{text[start:]}"
    return text


def free_uses(text: str) -> list[Use]:
    return [use for use in uses(text) if use.is_free]


def uses(text: str) -> Iterator[Use]:
    matches = list(_TOKEN.finditer(text))
    tokens = ["", *(match[0] for match in matches), "", ""]
    for index, match in enumerate(matches, start=1):
        if match[0].isidentifier() and match[0] not in KEYWORDS:
            yield Use(match[0], match.start(), tokens[index - 1], (tokens[index + 1], tokens[index + 2]))
