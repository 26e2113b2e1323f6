"""A function that only the host can call is refused in a kernel, and accepted beside one."""

import pytest

from .front_ends import build
from .source_files import included

HOST_FUNCTIONS = included("host_functions/objects.hpp")
HOST_CALLS = [
    "as::fetch_update(p, twice{})",
    "as::fetch_update(p, std::negate<>{})",
    "as::atomic_ref<int>(*p).fetch_update(twice{}, as::memory_order_relaxed)",
    "((as::atomic<wide>*)p)->fetch_update(same{})",
    "as::wait_until(p, twice{})",
    "((as::mutex<>*)p)->run(nothing{})",
    "((as::barrier<as::thread_scope_system, nothing>*)p)->arrive_and_wait()",
]


@pytest.mark.parametrize("call", HOST_CALLS)
def test_a_host_function_in_a_kernel_stops_the_build(call, tmp_path):
    done = build("nvcc", tmp_path, f"{HOST_FUNCTIONS}KERNEL use(int* p) {{ {call}; }}", "-cubin")
    assert done.returncode != 0 and "fetch_update_was_given_a_host_function" in done.stderr


def test_a_span_of_a_host_container_in_a_kernel_stops_the_build(tmp_path):
    text = "#include <atomsmith/span.hpp>\n#include <vector>\n__global__ void use(std::vector<int>* items) {"
    done = build("nvcc", tmp_path, text + "atomsmith::atomic_span<int>{*items}[0] += 1; }", "-cubin")
    assert done.returncode != 0 and "needs_a_host_function" in done.stderr


def test_a_host_function_serves_the_host_code_beside_a_kernel(tmp_path):
    uses = f"void use(int* p) {{ {'; '.join(HOST_CALLS)}; }}"
    kernel = "KERNEL fine(int* p) { as::fetch_update(p, [](int x) { return x + 1; }); }"
    done = build("nvcc", tmp_path, HOST_FUNCTIONS + uses + kernel, "-cubin")
    assert (done.returncode, done.stderr) == (0, "")
