"""No alias template has the form that crashes clang 21.

It crashes in about one run of forty, by where its tables lie in memory, so compiling would prove little.
"""

import re

import pytest

from .toolchains import INCLUDE, run

ALIAS_TEMPLATE = re.compile(r"template\s*<([^;{}]*?)>\s*using\s+(\w+)\s*=([^;]*);")


def crashing_aliases(code):
    """Those that pass a member template of their parameter `P` something that they work out from `P`."""
    found = []
    for parameters, name, target in ALIAS_TEMPLATE.findall(re.sub(r"//.*", "", code)):
        for parameter in re.findall(r"\b(?:class|typename)\s+(\w+)", parameters):
            use = re.search(rf"\b{parameter}::template\s+\w+\s*<(.*)>", target, re.DOTALL)
            arguments = [argument.strip(" \n>") for argument in use[1].split(",")] if use else []
            # A member that is passed on as it is does no harm.
            computed = [text for text in arguments if not re.fullmatch(r"\w+::\w+", text)]
            if any(re.search(rf"\b{parameter}::", text) for text in computed):
                found.append(name)
    return found


def test_no_header_has_such_an_alias():
    """Make it a member of the parameter's class, as `call::on_word` is."""
    found = {path: crashing_aliases(path.read_text()) for path in INCLUDE.rglob("*.hpp")}
    assert found and {path: aliases for path, aliases in found.items() if aliases} == {}


@pytest.mark.parametrize(
    ("target", "crashes"),
    [
        ("with_space<Call::space == space_id::generic ? space_id::global : Call::space>", True),
        ("with_scope<\n    Narrow ? Call::scope : scope_with_neighbours(Call::scope, Call::space)>", True),
        ("step<Narrow && acquires(Call::order) ? memory_order::acquire : memory_order::relaxed>", True),
        ("step<Call::order>", False),
        ("on_word<!Narrow>", False),
    ],
    ids=["space", "scope", "order", "passed on", "another parameter"],
)
def test_such_an_alias_is_noticed(target, crashes):
    code = f"template <class Call, bool Narrow>\nusing derived = typename Call::template {target};"
    assert crashing_aliases(code) == ["derived"] * crashes


def test_clang_21_compiles_the_aliases():
    flags = ["-x", "hip", "--cuda-device-only", "--offload-arch=gfx942", "-nogpulib", "-nogpuinc"]
    source = "#include <atomsmith/span.hpp>\n"
    run("clang++-21", *flags, "-std=c++17", f"-I{INCLUDE}", "-fsyntax-only", "-", stdin=source)
