"""Keeps `torch.compile` out of code that works with addresses, without importing PyTorch."""

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def untraced(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A compiled graph breaks at the call. Tracing it would compile anew for every address."""

    @functools.wraps(function)
    def run(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        torch = sys.modules.get("torch")
        if torch is not None and torch.compiler.is_dynamo_compiling():
            from atomsmith.arrays._graph_break import call

            result: Result = call(function, *arguments, **options)
            return result
        return function(*arguments, **options)

    return run
