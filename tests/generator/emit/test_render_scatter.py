"""scatter.hpp serves a user's own operation, also in a spec that keeps no other."""

import pytest

OPERATION = """
    operations:
      gcd: {types: u32, includes: numeric, result: "std::gcd(old, operand)",
            algebra: [associative, commutative]}
"""


@pytest.mark.parametrize("rest", ['identity: "0"', ""], ids=["with an identity", "alone, and with none"])
def test_an_operation_of_the_users(rest, generate, compile_cpp, write_spec, run, pytestconfig):
    spec = OPERATION.replace("]}", f"], {rest}}}") if rest else OPERATION + "    keep: {operations: [gcd]}\n"
    generate(write_spec(spec))
    compile_cpp("g++ -pthread", "scatter_gcd.cpp", f"-I{pytestconfig.rootpath}/tests/scenarios")
    run("./a.out")
