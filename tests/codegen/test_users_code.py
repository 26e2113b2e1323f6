"""The headers get along with what a user's program has around them."""

import pytest

from .front_ends import assert_builds
from .test_headers import CHEAPEST, EVERYTHING
from .toolchains import run

# Looking into the namespaces of a `trap` instantiates `holder<incomplete>`, which is an error.
LOOKUP = """
namespace as = atomsmith;
struct incomplete;
template <class T> struct holder { T member; };
using trap = holder<incomplete>*;
template <int Size, class = trap> struct value { char bytes[Size]; };

template <class T, class = trap>
struct same {
  ATOMSMITH_HOST_DEVICE T operator()(T old) const { return old; }
};

template <class Cell, class T>
ATOMSMITH_HOST_DEVICE void use(Cell&& cell, T v) {
  cell.store(cell.load());
  cell.compare_exchange_strong(v, cell.exchange(v));
  cell.fetch_update(same<T>{});
  cell.wait(v);
}

template <class T>
ATOMSMITH_HOST_DEVICE void use(void* memory, as::lock_table<>& table) {
  T* const p = static_cast<T*>(memory);
  ::use(*static_cast<as::atomic<T>*>(memory), *p);
  ::use(as::atomic_ref<T>(*p, table), *p);
  if constexpr (as::atomic_ref<T>::is_always_lock_free) {
    ::use(as::atomic_span<T>(p, 1)[0], *p);
    as::store(p, as::exchange(p, as::load(p)));
    as::compare_exchange_weak(p, p[1], as::fetch_update(p, same<T>{}));
  }
}

ENTRY void everything(void* memory, as::lock_table<>* table) {
  ::use<trap>(memory, *table);
  ::use<value<1>>(memory, *table);
  ::use<value<6>>(memory, *table);
  ::use<value<24>>(memory, *table);
  as::max_fetch(static_cast<trap*>(memory), nullptr);
}
"""

CONSTANTS = """
#include <atomsmith/atomic.hpp>
namespace as = atomsmith;
struct narrow { int low = 0, high = 0; };
struct wide { long words[3] = {}; };
CONSTANT as::atomic<narrow> first{narrow{1, 2}};
CONSTANT as::atomic<wide> second{wide{{1, 2, 3}}};
CONSTANT as::atomic<as::value_index<float, int>> third{{3e38f, 0}};
CONSTANT as::lock_table<> fourth{};
"""

THROWING = """
#include <atomsmith/atomic.hpp>
struct wide { long words[3]; };
int main() {
  atomsmith::atomic<wide> cell{wide{{1, 2, 3}}};
  try {
    cell.fetch_update([](wide) -> wide { throw 0; });
  } catch (int) {
    return cell.load().words[2] == 3 ? 0 : 1;
  }
  return 1;
}
"""


def on_gpu(front_end):
    return front_end in ("nvcc", "hip")


@pytest.mark.parametrize("front_end", CHEAPEST)
def test_no_call_looks_into_a_users_namespace(front_end, tmp_path):
    entry = "-DENTRY=__attribute__((global))" if on_gpu(front_end) else "-DENTRY="
    source = f"#include <atomsmith/span.hpp>\n{LOOKUP}"
    assert_builds(front_end, tmp_path, source, entry, *CHEAPEST[front_end])


@pytest.mark.parametrize("front_end", CHEAPEST)
def test_an_atomic_is_initialised_at_compile_time(front_end, tmp_path):
    constant = "-DCONSTANT=__attribute__((device))" if on_gpu(front_end) else "-DCONSTANT=constinit"
    assert_builds(front_end, tmp_path, CONSTANTS, constant, *CHEAPEST[front_end], standard="c++20")


def test_the_macros_of_qt_windows_and_x11_do_no_harm(tmp_path):
    words = "emit slots signals foreach forever near far small interface IN OUT None Bool Status Success"
    macros = "".join(f"#define {word} @\n" for word in words.split())
    macros += "#define min(a, b) @\n#define max(a, b) @\n"
    # The standard library cannot bear such macros, so a program has these before them.
    standard = "".join(f"#include <{name}>\n" for name in ("atomic", "memory", "thread"))
    assert_builds("gcc", tmp_path, f"{standard}{macros}{EVERYTHING}", "-fsyntax-only")


def test_an_exception_releases_the_lock(tmp_path):
    assert_builds("gcc", tmp_path, THROWING)
    run("g++", tmp_path / "source.o", "-o", tmp_path / "program")
    run("timeout", 10, tmp_path / "program")
