"""When a lowering applies: the one place that gives `since`, `spaces` and the rest their meaning."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import get_args

from atomsmith.model import Backend, Form, Spec, Where

ANY_TOOLKIT = sys.maxsize


class Forest:
    """Names that each have at most one parent: targets, scopes or spaces."""

    def __init__(self, parents: Mapping[str, str | None]) -> None:
        self.parents = parents
        self.everything = frozenset(parents)

    def lineage(self, name: str) -> list[str]:
        """`name`, its parent, and so on."""
        parent = self.parents[name]
        return [name] if parent is None else [name, *self.lineage(parent)]

    def under(self, roots: Iterable[str]) -> frozenset[str]:
        """The roots and their descendants; everything if there are no roots."""
        wanted = frozenset(roots)
        return frozenset(name for name in self.parents if not wanted or wanted & set(self.lineage(name)))

    def roots(self, names: frozenset[str]) -> list[str]:
        """The inverse of `under`, in the spec's order."""
        return [name for name, parent in self.parents.items() if name in names and parent not in names]


@dataclass(frozen=True)
class Request:
    """Everything about a call, besides operation and type, that its lowering can depend on."""

    target: str
    form: Form = "fetch"
    scope: str = "system"
    space: str = "generic"
    keep_subnormals: bool = False
    toolkit: int | None = None
    """None stands for the back end's default."""


@dataclass(frozen=True)
class Condition:
    """The requests that something applies to."""

    targets: frozenset[str]
    spaces: frozenset[str]
    scopes: frozenset[str]
    forms: frozenset[Form]
    toolkit_from: int = 0
    toolkit_before: int = ANY_TOOLKIT
    flushes_subnormals: bool = False

    def __and__(self, other: "Condition") -> "Condition":
        return Condition(
            self.targets & other.targets,
            self.spaces & other.spaces,
            self.scopes & other.scopes,
            self.forms & other.forms,
            max(self.toolkit_from, other.toolkit_from),
            min(self.toolkit_before, other.toolkit_before),
            self.flushes_subnormals or other.flushes_subnormals,
        )

    def __bool__(self) -> bool:
        some_toolkit = self.toolkit_from < self.toolkit_before
        return bool(self.targets and self.spaces and self.scopes and self.forms and some_toolkit)

    def implies(self, other: "Condition") -> bool:
        return self & other == self


class Conditions:
    """Builds and judges the conditions of one back end."""

    def __init__(self, spec: Spec, backend: Backend) -> None:
        self.toolkit = backend.toolkit
        self.targets = Forest({name: target.follows for name, target in backend.targets.items()})
        self.scopes = Forest({name: scope.within for name, scope in spec.scopes.items()})
        # A generic address is sorted into one of the others before anything is planned for it.
        self.spaces = Forest({name: space.within for name, space in spec.spaces.items() if name != "generic"})
        self.always = self.of(Where())

    def of(self, where: Where) -> Condition:
        return Condition(
            self.targets.under(where.since),
            self.spaces.under(where.spaces),
            self.scopes.under([where.widest_scope] if where.widest_scope else []),
            frozenset(where.forms or get_args(Form)),
            where.toolkit_from or 0,
            ANY_TOOLKIT if where.toolkit_before is None else where.toolkit_before,
            where.flushes_subnormals,
        )

    def unmet(self, condition: Condition, request: Request) -> list[str]:
        """What the request would need for the condition to hold, in words; nothing if it holds."""
        needs = []
        if request.target not in condition.targets:
            needs.append(" or ".join(self.targets.roots(condition.targets)) + " or later")
        toolkit = self.toolkit if request.toolkit is None else request.toolkit
        if toolkit < condition.toolkit_from:
            needs.append(f"toolkit {condition.toolkit_from} or later")
        if condition.toolkit_before != ANY_TOOLKIT and toolkit >= condition.toolkit_before:
            needs.append(f"a toolkit before {condition.toolkit_before}")
        if request.space not in condition.spaces:
            needs.append(" or ".join(f"space::{name}" for name in self.spaces.roots(condition.spaces)))
        if request.scope not in condition.scopes:
            scopes = " or ".join(f"scope::{name}" for name in self.scopes.roots(condition.scopes))
            needs.append(f"{scopes} or narrower")
        if request.form not in condition.forms:
            needs.append(" or ".join(f"the {form}_* form" for form in sorted(condition.forms)))
        if request.keep_subnormals and condition.flushes_subnormals:
            needs.append("no policy::keep_subnormals")
        return needs
