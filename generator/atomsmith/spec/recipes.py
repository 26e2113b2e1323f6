"""The steps of each rewrite algorithm. The loader, the plan and the headers all take them from here."""

from dataclasses import dataclass
from typing import Literal

from atomsmith.model import Form, Rewrite, Type

WORD_BITS = 32
"""The narrowest compare-and-swap that every target has; narrower cells are reached through their word."""

View = Literal["same", "word", "signed", "unsigned", "element"]


@dataclass(frozen=True)
class Step:
    """An update that a rewrite makes in place of the one that was asked for."""

    operation: str | None
    """None stands for the caller's."""
    view: View
    """The type that it works on, in terms of the caller's."""
    fetches: bool = False
    """It needs the old value, also where the caller does not."""

    def cell(self, operation: str, type_: Type) -> tuple[str, str]:
        names: dict[View, str] = {
            "same": type_.name,
            "word": f"u{WORD_BITS}",
            "signed": f"i{type_.bits}",
            "unsigned": f"u{type_.bits}",
            "element": type_.element or type_.name,
        }
        return self.operation or operation, names[self.view]

    def form(self, callers: Form) -> Form:
        return "fetch" if self.fetches else callers

    def count(self, type_: Type) -> int:
        return type_.lanes if self.view == "element" else 1


@dataclass(frozen=True)
class Recipe:
    steps: tuple[Step, ...]
    accepts: Literal["no_loop", "shortcut", "any"]
    """The slowest route of a step that makes the rewrite worthwhile. A shortcut may be a compiler's loop."""
    forms: tuple[Form, ...] = ("fetch", "store")
    retries: bool = False
    """Where the steps turn out to have changed nothing, a loop on the caller's own cell follows."""


def recipe_of(rewrite: Rewrite) -> Recipe:
    match rewrite.algorithm:
        case "substitute":
            return Recipe((Step(rewrite.using[0], "same"),), "shortcut")
        case "word":
            return Recipe((Step(None, "word"),), "no_loop")
        case "sign_split":
            # Only the old value tells whether the cell held a NaN that the integer order left in place.
            non_negative = Step(rewrite.using[0], "signed", fetches=True)
            negative = Step(rewrite.using[1], "unsigned", fetches=True)
            return Recipe((non_negative, negative), "no_loop", retries=True)
        case "components":
            # Only a reduction may treat components one by one.
            return Recipe((Step(None, "element"),), "any", forms=("store",))
