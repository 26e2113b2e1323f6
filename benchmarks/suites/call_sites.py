"""The code size, compile time and registers of 50 calls in one kernel, beside libcu++. It needs no GPU."""

from dataclasses import dataclass
from itertools import product

from nvcc_cost import Cost, compile_cost, side_by_side
from report import Timing
from rounds import FILTER, print_case

ROUNDS = 3

KERNEL = """
#include <{header}>
using T = {cell};
using reference = {namespace}::atomic_ref<T, {namespace}::thread_scope_device>;
constexpr auto relaxed = {namespace}::memory_order_relaxed;
{helper}
__global__ void calls({parameter}, T* values) {{
#pragma unroll
  for (int i = 0; i < 50; ++i) {call};
}}
"""

# libcu++ has no member for the other operations, so its users write this.
LOOP = """
__device__ T multiply(reference cell, T operand) {
  T old = cell.load(relaxed);
  while (!cell.compare_exchange_weak(old, T(old * operand), relaxed)) {}
  return old;
}
"""

POINTERS = {
    "in an array": ("T* cells, const unsigned* keys", "cells[keys[50 * threadIdx.x + i]]"),
    "behind pointers": ("T** cells", "*cells[i]"),
}
"""The compiler knows the first to be in global memory, and knows nothing of the second."""

CELLS = {
    "u8": "unsigned char",
    "i16": "short",
    "i32": "int",
    "i64": "long long",
    "f32": "float",
    "f64": "double",
}
FETCHES = [*product(CELLS, ["add"]), *product(["f32", "f64"], ["max"]), *product(["i32", "f64"], ["mul"])]
# libcu++ has no reductions, so these stand beside a fetch whose result is unused.
REDUCTIONS = [*product(["store", "reduce"], ["i32", "f32"], ["add"]), ("reduce", "f32", "max")]
CALLS = [("fetch", *call) for call in FETCHES] + REDUCTIONS


@dataclass(frozen=True)
class Kernel:
    form: str
    type: str
    operation: str
    pointers: str

    def __str__(self) -> str:
        return f"50 of {self.type} {self.form}_{self.operation}, {self.pointers}"

    def source(self, namespace: str, header: str) -> str:
        parameter, cell = POINTERS[self.pointers]
        by_hand = namespace == "cuda" and self.operation == "mul"
        call = (
            f"multiply(reference({cell}), values[i])"
            if by_hand
            else f"reference({cell}).fetch_{self.operation}(values[i], relaxed)"
        )
        if self.form == "fetch":
            call = f"values[i] = {call}"
        elif namespace == "atomsmith":
            call = f"reference({cell}).{self.form}_{self.operation}(values[i], atomsmith::order::relaxed)"
        return KERNEL.format(
            header=header,
            namespace=namespace,
            cell=CELLS[self.type],
            helper=LOOP if by_hand else "",
            parameter=parameter,
            call=call,
        )


def costs(kernel: Kernel) -> list[list[Cost]]:
    sources = [kernel.source("atomsmith", "atomsmith/atomic.hpp"), kernel.source("cuda", "cuda/atomic")]
    return [[compile_cost(source, "-cubin") for _ in range(ROUNDS)] for source in sources]


def main() -> None:
    every = (Kernel(*call, pointers) for pointers, call in product(POINTERS, CALLS))
    kernels = [kernel for kernel in every if FILTER.search(str(kernel))]
    for kernel, (ours, theirs) in zip(kernels, side_by_side(costs, kernels), strict=True):
        for what, field, target in [
            ("bytes of cubin", "output_bytes", 1 / 3),
            ("compile time", "microseconds", 1 / 1.5),
            ("registers", "registers", 0),
        ]:
            timings = [
                Timing("atomsmith", [getattr(cost, field) for cost in ours]),
                Timing("libcu++", [getattr(cost, field) for cost in theirs], target=target),
            ]
            print_case(f"{kernel}: {what}", 0, timings)


if __name__ == "__main__":
    main()
