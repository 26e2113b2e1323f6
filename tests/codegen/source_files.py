"""The C++ of these tests. That of test_NAME.py lies in sources/NAME."""

import re
from pathlib import Path

SOURCES = Path(__file__).resolve().with_name("sources")


def included(name, **macros):
    """C++ that defines the macros and includes the file, so that a compiler's messages point into it."""
    path = (SOURCES / name).resolve(strict=True)
    return "".join(f"#define {macro} {value}\n" for macro, value in macros.items()) + f'#include "{path}"\n'


def functions_in(name, prefix=""):
    """The names of the file's own `PROBE` and `KERNEL` functions that start with the prefix."""
    found = re.findall(
        rf"^(?:PROBE|KERNEL)\b[^(]*\s({prefix}\w+)\(", (SOURCES / name).read_text(), re.MULTILINE
    )
    assert found, f"{name} has no such function"
    return found
