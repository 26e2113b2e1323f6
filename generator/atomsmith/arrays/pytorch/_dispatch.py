"""Takes a call to its kernel by the shortest way that still tells PyTorch all that it needs."""

import ctypes
import os
from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import forward_ad

from atomsmith.arrays import _checks
from atomsmith.arrays._call import Terms, call
from atomsmith.arrays._libraries import torch as library
from atomsmith.arrays._untraced import untraced
from atomsmith.arrays._view import View
from atomsmith.arrays._work import Work


class Operator:
    """Makes a custom operator of a function whose first argument is a tensor.

    `rules` has the static methods of an autograd function, apart from `forward`. In place of `jvp` it has
    `tangent`, which also gets the saved tensors. PyTorch's layers around a custom operator take several times
    as long as a small call, so plain tensors go around them.
    """

    def __init__(self, name: str, compute: Callable[..., Any], fake: Callable[..., Any], rules: Any) -> None:
        operator = self._operator = torch.library.custom_op(f"atomsmith::{name}", compute, mutates_args=())
        operator.register_fake(fake)
        operator.register_autograd(rules.backward, setup_context=rules.setup_context)
        compute = untraced(compute)

        def jvp(ctx: Any, *tangents: Any) -> Any:
            # PyTorch turns forward derivatives off here, which would drop those of an outer transform.
            with forward_ad._set_fwd_grad_enabled(True):
                saved = [
                    one if one is None else forward_ad.unpack_dual(one).primal for one in ctx.saved_tensors
                ]
                return rules.tangent(ctx, saved, *tangents)

        class Transformed(rules, torch.autograd.Function):
            @staticmethod
            def forward(*arguments: Any) -> Any:
                return operator(*arguments)

        class Direct(torch.autograd.Function):
            backward = staticmethod(rules.backward)

            @staticmethod
            def forward(ctx: Any, *arguments: Any) -> Any:
                rules.setup_context(ctx, arguments, out := compute(*arguments))
                return out

        for function in (Transformed, Direct):
            function.jvp = staticmethod(jvp)
        self._transformed, self._direct = Transformed.apply, Direct.apply

    def __call__(self, *arguments: Any) -> torch.Tensor:
        # The compiler traces no function that has forward derivatives.
        if torch.compiler.is_compiling():
            way = self._operator
        else:
            way = self._transformed if is_watched(arguments) else self._direct
        result: torch.Tensor = way(*arguments)
        return result


def is_watched(arguments: tuple[Any, ...]) -> bool:
    """Whether a transform, a tracer, a mode or a subclass of tensors must see the call."""
    return bool(
        torch._C._are_functorch_transforms_active()
        or torch._C._len_torch_dispatch_stack()
        or library.is_traced()
        or not all(_is_plain(one) for one in arguments if isinstance(one, torch.Tensor))
    )


def _is_plain(tensor: torch.Tensor) -> bool:
    """Autograd has zeros with no memory, and batches of its own."""
    is_unusual = tensor.is_meta or tensor._is_zerotensor() or not torch._C._has_storage(tensor)
    return type(tensor) in (torch.Tensor, torch.nn.Parameter) and not is_unusual


class Output:
    """A new tensor, which needs none of the checks that a user's output does."""

    # PyTorch's threads spin for milliseconds after each of its operators, and would keep any others off the
    # cores. So a call borrows them, through the entry that OpenMP's runtimes on Linux have in common.
    team = (
        ctypes.cast(getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", 0), ctypes.c_void_p).value or 0
    )

    def __init__(self, tensor: torch.Tensor, name: str) -> None:
        """Errors call it by the `name` of the argument that it was made after."""
        self.cells = library.memory_of(tensor, name)

    def beside(self, tensor: torch.Tensor, name: str) -> View:
        return _checks.on_device_of(self.cells, library.memory_of(tensor, name))

    def fill(
        self, work: Work, terms: Terms, wait: bool = False, shape: tuple[int, ...] | None = None
    ) -> None:
        call(work, library, (self.cells,), terms, wait, None, shape, team=Output.team)


# A child of `fork` would wait for threads that it does not have.
os.register_at_fork(after_in_child=lambda: setattr(Output, "team", 0))
