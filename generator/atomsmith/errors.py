"""How bad input is reported."""

from collections.abc import Iterable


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
    if near := get_close_matches(name.lower(), choices):
        best = next((each for each in near if each.startswith(name.lower())), near[0])
        return f"{message}; did you mean `{choices[best]}`?"
    return f"{message}; expected {listing(choices.values(), 'or')}" if 0 < len(choices) <= 40 else message
