"""How bad input is reported."""

from collections.abc import Iterable

# C++'s names for types are too far from the spec's for a comparison of letters.
_TYPE_NAMES = {"float": "f32", "double": "f64", "half": "f16", "bfloat16": "bf16", "int": "i32"}
_TYPE_NAMES |= {
    f"{sign}int{bits}_t": f"{sign or 'i'}{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


class InputError(Exception):
    """A mistake that the user can mend. The command prints it as it is, and exits with status 2."""


def listing(names: Iterable[str], conjunction: str = "and") -> str:
    """Joins names as prose: `a`, `b` and `c`."""
    *first, last = (f"`{name}`" for name in names)
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Says that `name` is not among `known`, with the near miss or else the choices."""
    from difflib import get_close_matches

    choices = {choice.lower(): choice for choice in known}
    name = name if len(name) <= 60 else f"{name[:60]}..."
    message = f"unknown {what} `{name}`"
    if near := get_close_matches(_TYPE_NAMES.get(name, name.lower()), choices):
        best = next((each for each in near if each.startswith(name.lower())), near[0])
        return f"{message}; did you mean `{choices[best]}`?"
    return f"{message}; expected {listing(choices.values(), 'or')}" if 0 < len(choices) <= 40 else message
