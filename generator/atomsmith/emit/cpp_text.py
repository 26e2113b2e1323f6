"""Puts text from a spec into C++ source so that it stays what it was: a name, a comment or a formula."""

import json
import re
import textwrap

from atomsmith.model import SUFFIXED_KEYWORDS, Code, Field

LINE_LENGTH = 110
RESUME_LINES = "#line resume"
"""Stands for the `#line` that returns to the header; only the finished file knows its number."""


_TAKEN = frozenset(
    """T U Storage bits value storage stored decode encode raw id exact is_vector is_encoded element
    element_count type_id described stored_as vector_of complex_of struct_of field_of detail_spec
    bits8 bits16 bits32 bits64 int128 uint128 half_to_float float_to_half bfloat_to_float float_to_bfloat
    as std Type Element pack_custom unpack_custom pack_indexed unpack_indexed""".split()  # noqa: SIM905
)
"""What a type's own name would hide where the headers, or the generated tests, describe it."""


def identifier(name: str) -> str:
    """A name for use under `detail`, where one that is taken can have a suffix unseen."""
    return f"{name}_" if name in SUFFIXED_KEYWORDS or name in _TAKEN else name


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def comment(text: str, indent: int = 0) -> str:
    """A Doxygen comment. The first line is not indented, since the template has done that."""
    width = LINE_LENGTH - indent - len("/// ")
    lines = textwrap.wrap(_printable(text), width, break_on_hyphens=False) or [""]
    # A backslash at the end of a line, or its trigraph, would pull the next line into the comment.
    closed = [re.sub(r"(\\|\?\?/)$", r"\1 .", line) for line in lines]
    return f"\n{' ' * indent}".join(f"/// {line}".rstrip() for line in closed)


def located(statement: str, code: Code | Field, indent: int) -> str:
    """An indented statement around spec code, marked so that a compile error names the spec's entry.

    The mark holds the entry's key and no line number, so that comments in a spec cannot change the output.
    """
    line = " " * indent + statement
    if code.source.bundled:
        return line
    return f"#line 1 {string_literal(f'spec: {code.source.key}')}\n{line}\n{RESUME_LINES}"


def string_literal(text: str) -> str:
    # Two question marks could start a trigraph.
    return json.dumps(_printable(text), ensure_ascii=False).replace("??", r"?\?")


def resume_lines(text: str, path: str) -> str:
    """Replaces each `RESUME_LINES` with the header's own position."""
    lines = text.split("\n")
    return "\n".join(
        f'#line {number + 1} "{path}"' if line == RESUME_LINES else line
        for number, line in enumerate(lines, start=1)
    )


def words(text: str) -> list[str]:
    """The names and numbers in a text."""
    return re.findall(r"\w+", text, flags=re.ASCII)


def joined_words(text: str) -> str:
    """Words as one identifier, for errors that can only be reported through a function's name."""
    return "_".join(words(text))
