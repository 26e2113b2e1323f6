"""scatter.hpp serves a user's own operation, also in a spec that keeps no other."""

import pytest

OPERATION = """
    operations:
      gcd: {types: u32, includes: numeric, result: "std::gcd(old, operand)",
            algebra: [associative, commutative]}
"""
PROGRAM = """
#include <atomsmith/scatter.hpp>
#include <vector>
#include "simulated_gpu.hpp"
namespace as = atomsmith;

template <class Where>
bool finds_divisors(Where where, unsigned size) {
  std::vector<unsigned> index, values, out(size);
  for (unsigned i = 0; i < 400'000; ++i) {
    index.push_back(i % size);
    values.push_back((i % size + 1) * (i / size + 2));
  }
  auto status =
      as::scatter_reduce<as::op::gcd>(where, out.data(), size, index.data(), values.data(), index.size());
  for (unsigned k = 0; k < size; ++k) {
    if (out[k] != k + 1) return false;
  }
  return status.wait() == as::scatter_error::none;
}

int main() {
  for (unsigned size : {9U, 100'000U}) {
    if (!finds_divisors(as::on_cpu{3}, size) || !finds_divisors(suite::OnSimulatedGpu{}, size)) return 1;
  }
}
"""


@pytest.mark.parametrize("rest", ['identity: "0"', ""], ids=["with an identity", "alone, and with none"])
def test_an_operation_of_the_users(rest, atomsmith, write_spec, tool, run, tmp_path, pytestconfig):
    spec = OPERATION.replace("]}", f"], {rest}}}") if rest else OPERATION + "    keep: {operations: [gcd]}\n"
    result = atomsmith("generate", write_spec(spec))
    assert result.exit_code == 0, result.output
    (tmp_path / "main.cpp").write_text(PROGRAM)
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
