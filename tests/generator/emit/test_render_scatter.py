"""scatter.hpp serves a user's own operation, also in a spec that keeps no other."""

import pytest

OPERATION = """
    operations:
      gcd: {types: u32, includes: numeric, result: "std::gcd(old, operand)",
            algebra: [associative, commutative]}
"""


@pytest.mark.parametrize("rest", ['identity: "0"', ""], ids=["with an identity", "alone, and with none"])
def test_an_operation_of_the_users(rest, atomsmith, write_spec, tool, run, pytestconfig, copy_cpp):
    spec = OPERATION.replace("]}", f"], {rest}}}") if rest else OPERATION + "    keep: {operations: [gcd]}\n"
    result = atomsmith("generate", write_spec(spec))
    assert result.exit_code == 0, result.output
    copy_cpp("scatter_gcd.cpp", "main.cpp")
    includes = ["-Igenerated/include", f"-I{pytestconfig.rootpath}/tests/scenarios"]
    run(
        tool("g++"),
        "-std=c++17",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-pthread",
        *includes,
        "main.cpp",
        "-o",
        "main",
    )
    run("./main")
