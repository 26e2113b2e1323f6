"""Generates C++ atomics headers for CUDA, HIP and the host from one YAML spec."""

from atomsmith.resources import INCLUDE, VERSION

__all__ = ["__version__", "get_include"]
__version__ = VERSION


def get_include() -> str:
    """The folder to put on a compiler's include path for `<atomsmith/atomic.hpp>`."""
    return str(INCLUDE)
