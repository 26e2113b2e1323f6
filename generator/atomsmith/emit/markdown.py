"""Jinja filters that keep a spec's text from being read as Markdown. Only backticks keep their meaning."""

import re
from collections.abc import Callable

_CODE_SPAN = re.compile(r"`([^`]+)`")
_MARKUP = re.compile(r"[\\`*\[\]<>|{}#~&$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^([-+=](?![\w.])|\d+[.)](?!\S))")


def text(value: str) -> str:
    """For a paragraph."""
    return _convert(value, code)


def cell(value: str) -> str:
    """For a table."""
    return _convert(value, code_cell)


def code(value: str) -> str:
    return _escape(value) if "`" in value else f"`{value}`"


def code_cell(value: str) -> str:
    # In a table a bar needs a backslash even in code, and parsers disagree about one that follows another.
    return _escape(value) if "`" in value or "\\" in value else code(value.replace("|", r"\|"))


def _convert(value: str, convert_code: Callable[[str], str]) -> str:
    # Spans that touch would run their backticks together.
    parts = _CODE_SPAN.split(value.replace("``", "` `"))
    converted = "".join(
        convert_code(part) if index % 2 else _escape(part) for index, part in enumerate(parts)
    )
    return _BLOCK_START.sub(lambda start: f"{start[0][:-1]}\\{start[0][-1]}", converted)


def _escape(value: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", value)


FILTERS = {"md_text": text, "md_cell": cell, "md_code": code, "md_code_cell": code_cell}
