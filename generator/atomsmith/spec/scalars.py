"""What the text of a scalar may be. Each function returns the value, or raises ValueError with the cause."""

import math
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal

from atomsmith.errors import unknown

IDENTIFIER = r"[A-Za-z](_?[A-Za-z0-9])*"
MAX_NAME_LENGTH = 64

_DECIMAL = re.compile(r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d{1,4})?", re.ASCII)
_RADIX = re.compile(r"[-+]?0([xX][0-9a-fA-F]+(_[0-9a-fA-F]+)*|o[0-7]+|b[01]+(_[01]+)*)")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|nan)", re.IGNORECASE)
_LITERAL = re.compile(r""""(\\.|[^"\\])*"|(?<![0-9A-Fa-f])'(\\.|[^'\\])*'""")
_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def parse_text(value: object) -> str:
    """Text on one line, however the YAML was wrapped."""
    if value is None:
        raise ValueError("a value is missing here")
    if not isinstance(value, str):
        found = "a list" if isinstance(value, list) else "a mapping"
        raise ValueError(f"expected one value but found {found}; if it is meant as text, put it in quotes")
    text = " ".join(value.split())
    if not text.isprintable():
        for c in text:
            if unicodedata.category(c) == "Cs":
                raise ValueError(
                    f"U+{ord(c):04X} is half of a surrogate pair; write the character itself, "
                    "or its code as `\\U` and eight digits"
                )
            if unicodedata.category(c) == "Cc" or unicodedata.bidirectional(c) in _DIRECTION_CONTROLS:
                raise ValueError(f"the control character U+{ord(c):04X} is not allowed")
    return text


def parse_name(value: object) -> str:
    name = parse_text(value)
    if len(name) > MAX_NAME_LENGTH:
        raise ValueError(f"a name has at most {MAX_NAME_LENGTH} characters")
    if not re.fullmatch(IDENTIFIER, str(value)):
        mended = "_".join(re.findall(r"[A-Za-z0-9]+", name))
        hint = f"; did you mean `{mended}`?" if name.isascii() and re.fullmatch(IDENTIFIER, mended) else ""
        raise ValueError(
            f"`{value}` is not usable as a C++ identifier: start with a letter, and go on with ASCII "
            f"letters, digits and single inner underscores{hint}"
        )
    return name


def parse_snippet(value: object) -> str:
    """C++ that cannot swallow what is printed after it. It may be empty."""
    text = parse_text(value)
    bare = _LITERAL.sub("0", text)
    if "//" in bare or "/*" in bare or "*/" in bare:
        raise ValueError(
            "C++ in a spec is joined into one line and cannot hold a comment; use a YAML comment"
        )
    if stray := re.search(r'[\\"]|[^\x00-\x7f]', bare):
        raise ValueError(f"stray `{stray[0]}` (U+{ord(stray[0]):04X}) in C++")
    expected: list[str] = []
    for bracket in re.findall(r"[][(){}]", bare):
        if bracket in "([{":
            expected.append(")]}"["([{".index(bracket)])
        elif not expected or expected.pop() != bracket:
            raise ValueError(f"unmatched `{bracket}` in C++")
    if expected:
        raise ValueError(f"missing `{expected[-1]}` in C++; inside YAML's `{{...}}`, a comma needs quotes")
    return text


def parse_expression(value: object) -> str:
    text = parse_snippet(value)
    if not text:
        raise ValueError("expected a C++ expression, but this is empty")
    if text.endswith(";") or re.match(r"return\b", text):
        raise ValueError("expected a C++ expression: leave out `return` and `;`")
    if _NOT_FINITE.fullmatch(text):
        call = "not_a_number<T>()" if "nan" in text.lower() else "infinity<T>()"
        raise ValueError(f"`{text}` is YAML, and this is C++; did you mean `{text.split('.')[0]}{call}`?")
    return text


def parse_number(value: object) -> Decimal:
    """Exact, and with the sign of zero, so that the type that it is meant for can judge it."""
    text = parse_text(value)
    if len(text) > 400:
        raise ValueError("a number has at most 400 characters")
    if _NOT_FINITE.fullmatch(text):
        return Decimal(text.replace(".", ""))
    if _RADIX.fullmatch(text):
        return Decimal(int(text, 0))
    if re.fullmatch(r"[-+]?0[0-9_]+", text):
        raise ValueError(f"`{text}` is ambiguous: drop the leading zero for decimal, or write `0o` for octal")
    if _DECIMAL.fullmatch(text):
        return Decimal(text)
    raise ValueError(f"`{text}` is not a number; write it like `12`, `0xFF`, `-1.5e-40`, `.inf` or `.nan`")


def parse_value(value: object) -> Decimal | dict[str, object]:
    """A number, or the fields of a struct, which only its type can judge."""
    return value if isinstance(value, dict) else parse_number(value)


def parse_tolerance(value: object) -> float:
    number = parse_number(value)
    if not number.is_finite() or not 0 < float(number) < 1:
        raise ValueError(f"a tolerance lies between 0 and 1, like `1e-5`, but this is `{value}`")
    return float(number)


def parse_integer(value: object) -> int:
    number = parse_number(value)
    if not math.isfinite(number) or number != number.to_integral_value():
        raise ValueError(f"expected a whole number but found `{value}`")
    return int(number)


def parse_count(value: object) -> int:
    number = parse_integer(value)
    if number < 0:
        raise ValueError(f"expected zero or more but found `{value}`")
    return number


def parse_flag(value: object) -> bool:
    text = parse_text(value)
    if text.lower() not in ("true", "false"):
        raise ValueError(f"expected `true` or `false` but found `{text}`")
    return text.lower() == "true"


def one_of(what: str, choices: tuple[str, ...]) -> Callable[[object], str]:
    def parse(value: object) -> str:
        text = parse_text(value)
        if text not in choices:
            raise ValueError(unknown(what, text, choices))
        return text

    return parse


def matching(pattern: str, expected: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        text = parse_text(value)
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"expected {expected}, but found `{text}`")
        return text

    return parse
