"""The options of a call, as `explain` and `matrix` are asked about them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import get_args

from atomsmith.errors import InputError, unknown
from atomsmith.model import Form
from atomsmith.plan.conditions import Request
from atomsmith.plan.ladders import Plan


def require_known(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(f"atomsmith: {unknown(what, name, known)}")


def target_named(plan: Plan, name: str) -> str:
    """The target of this name, or else the last one that has it as an alias."""
    targets = [target for backend in plan.backends.values() for target in backend.backend.targets.values()]
    owners = {alias: target.name for target in targets for alias in target.aliases}
    if name in owners and name not in plan.targets:
        return owners[name]
    require_known("target", name, plan.targets)
    return name


@dataclass(frozen=True)
class Question:
    order: str = "seq_cst"
    scope: str = "system"
    space: str = "generic"
    form: Form | None = None
    """None asks about each form that can have the order."""
    toolkit: int | None = None
    keep_subnormals: bool = False

    def check(self, plan: Plan) -> None:
        require_known("order", self.order, plan.spec.orders)
        require_known("scope", self.scope, plan.spec.scopes)
        require_known("space", self.space, plan.spec.spaces)
        if not self.forms:
            raise InputError(f"atomsmith: store_* cannot have the order `{self.order}`")

    def suits(self, *, reads: bool, writes: bool) -> bool:
        """Whether an access can have the order, as in ISO C++."""
        return (reads or self.order not in ("acquire", "acq_rel")) and (
            writes or self.order not in ("release", "acq_rel")
        )

    def suits_operation(self, operation: str) -> bool:
        return self.suits(reads=operation != "store", writes=operation != "load")

    @property
    def forms(self) -> tuple[Form, ...]:
        asked: tuple[Form, ...] = (self.form,) if self.form else get_args(Form)
        return tuple(form for form in asked if self.suits(reads=form == "fetch", writes=True))

    def request(self, target: str, form: Form) -> Request:
        return Request(target, form, self.scope, self.space, self.keep_subnormals, self.toolkit)

    def __str__(self) -> str:
        options = [f"order::{self.order}", f"scope::{self.scope}", f"space::{self.space}"]
        options += ["policy::keep_subnormals"] if self.keep_subnormals else []
        return ", ".join(options + ([f"toolkit {self.toolkit}"] if self.toolkit is not None else []))
