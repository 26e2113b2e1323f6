"""Whatever the loader accepts must compile: every header, and every cell that the spec has."""

import pytest

from atomsmith.spec import load_spec

SPECS = {
    "nothing": "keep: {operations: [], types: []}",
    "one integer": "keep: {operations: [mul], types: [i8]}",
    "no integer operation": "keep: {operations: [fminimum], types: [f64]}",
    "floats by sign": "keep: {operations: [fmaximum_num], types: [f32]}",
    "exact sum of floats": "keep: {operations: [add, or], types: [f32]}",
    "exact sum without floats": "keep: {operations: [add, or], types: [u8]}",
    "one half": "keep: {operations: [add], types: [bf16x2]}",
    "complex": "keep: {operations: [div], types: [c64]}",
    "indexed": "keep: {operations: [min], types: [argmin]}",
    "indexed without its operations": "keep: {operations: [xor], types: [indexed, bool, pointer]}",
    "all operations, few types": "keep: {types: [u32]}",
    "own types": """
        keep: {operations: [add, sub, max, f], types: [q2, e2, odd]}
        types:
          q: {cpp: char16_t, stored_as: u16, operations: [add, sub]}
          q2: {kind: vector, element: q, lanes: 2}
          e: {cpp: wchar_t, stored_as: u32, computed_as: f64, decode: bits, encode: value, operations: [add]}
          e2: {kind: vector, element: e, lanes: 2}
          odd: {cpp: char32_t, stored_as: u32, computed_as: i64, decode: bits * 2LL + 1, encode: value / 2}
        operations: {f: {result: {q: old ^ operand, odd: 1}}}
    """,
    "names that the headers use": """
        keep: {operations: [formula, type, result, T, detail, sum], types: [array, route]}
        scopes: {scope: {within: warp}, id: {within: scope}}
        types:
          array: {cpp: char16_t, stored_as: u16, operations: [add]}
          route: {cpp: char32_t, stored_as: u32, computed_as: f32, decode: bits, encode: value}
        operations:
          formula: &entry {result: {u32: old, route: operand}}
          type: *entry
          result: *entry
          T: *entry
          detail: *entry
          sum: *entry
        backends: {host: {targets: {plan: {when: 0, follows: gnu}, id: {when: 0, follows: gnu}}}}
    """,
    "own tables": """
        keep: {operations: [nand, twice], types: []}
        operations:
          twice: {types: [unsigned], result: U(old) + 2 * U(operand), intrinsic: atomicTwice}
        rewrites:
          doubled:
            {algorithm: substitute, operations: twice, types: unsigned, using: add, operand: 2 * U(operand)}
        units: {pairs: {doc: Pairs of threads.}}
        origins: {block: {positions: {pairs: {index: thread / 2, count: (threads + 1) / 2}}}}
        interop: {mine: {orders: {relaxed: 0, acquire: 1, release: 2, acq_rel: 3, seq_cst: 4}}}
        macros: {COLD: {spellings: {gnu: __attribute__((cold))}}}
    """,
}
COMPILERS = {
    "host": "g++ -fsyntax-only",
    "hip": "clang++-22 -x hip -nogpuinc -nogpulib --cuda-device-only --offload-arch=gfx942 -fsyntax-only",
    "cuda": "nvcc -x cu -arch=sm_90 -ptx",
}


def program(spec, headers):
    lines = [f"#include <atomsmith/{header.name}>" for header in headers if header.name != "interop.hpp"]
    lines += ["#ifndef __CUDACC__", "#include <atomsmith/interop.hpp>", "#endif", "namespace as = atomsmith;"]
    for name, type_ in spec.types.items():
        if type_.kind in ("indexed", "pointer") or name == "bool":
            continue
        calls = ["as::store(at, as::exchange(at, as::load(at)));"]
        for operation in spec.operations.values():
            if name in operation.rules:
                calls += [f"as::fetch_{operation.name}(at, *at);", f"as::store_{operation.name}(at, *at);"]
        if type_.bits < 128:
            cell = f"as::detail::raw<as::detail::types::{name}>"
            lines += [f"ATOMSMITH_HOST_DEVICE void use({cell}* at) {{", *calls, "}"]
    return "\n".join(lines) + "\n"


@pytest.fixture
def compile_spec(mpi_header, generate, compile_cpp, write_spec, tmp_path):
    def generate_and_compile(body, backend, *options):
        path = write_spec(body)
        generate(path, *options)
        headers = sorted(tmp_path.glob("generated/include/atomsmith/*.hpp"))
        compile_cpp(COMPILERS[backend], program(load_spec(path), headers))

    return generate_and_compile


@pytest.mark.parametrize("name", SPECS)
def test_on_the_host(compile_spec, name):
    compile_spec(SPECS[name], "host")


@pytest.mark.parametrize("name", ["nothing", "one half", "own types"])
@pytest.mark.parametrize("backend", ["cuda", "hip"])
def test_on_a_gpu(compile_spec, backend, name):
    compile_spec(SPECS[name], backend)


@pytest.mark.parametrize("backend", COMPILERS)
def test_with_one_back_end(compile_spec, backend):
    compile_spec(SPECS["floats by sign"], backend, "--backends", backend)
