"""Imported only while `torch.compile` traces, since making this function loads the compiler."""

from collections.abc import Callable
from typing import Any

import torch


def _call(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    return function(*arguments, **options)


call = torch.compiler.disable(_call)
