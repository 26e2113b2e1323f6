"""Keeps `torch.compile` out of code that works with addresses, without importing PyTorch."""

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec

Arguments = ParamSpec("Arguments")


def untraced(function: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """A compiled graph breaks at the call. Tracing it would compile anew for every address."""

    @functools.wraps(function)
    def run(*arguments: Arguments.args, **options: Arguments.kwargs) -> None:
        torch = sys.modules.get("torch")
        if torch is not None and torch.compiler.is_dynamo_compiling():
            torch.compiler.disable(function)(*arguments, **options)
        else:
            function(*arguments, **options)

    return run
