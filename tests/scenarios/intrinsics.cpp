// CUDA's names, on their own and beside the vendor's global overloads.
#include <atomsmith/half.hpp>
#include <atomsmith/intrinsics.hpp>
#include <cstdint>

#include "scenario.hpp"

namespace suite {
namespace {

namespace ours = as::intrinsics;

template <class T>
SUITE_DEVICE void exercise_arithmetic(Thread self, T* cell) {
  self.expect(ours::atomicExch(cell, 10), 0);
  self.expect(ours::atomicAdd(cell, 5), 10);
  self.expect(ours::atomicSub(cell, 3), 15);
  self.expect(ours::atomicMax(cell, 20), 12);
  self.expect(ours::atomicMin(cell, 6), 20);
  self.expect(ours::atomicCAS(cell, 5, 1), 6);
  self.expect(ours::atomicCAS(cell, 6, 7), 6);
  self.expect(ours::atomicAdd_block(cell, 1), 7);
  self.expect(ours::atomicMax_system(cell, 12), 8);
}

template <class T>
void every_name() {
  const Buffer<T> cells(1);
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread self, T* cell) {
    exercise_arithmetic(self, cell);
    if constexpr (std::is_integral_v<T>) {
      self.expect(ours::atomicAnd(cell, 6), 12);
      self.expect(ours::atomicOr(cell, 5), 4);
      self.expect(ours::atomicXor(cell, 3), 5);
      self.expect(ours::atomicInc(cell, 6), 6);
      self.expect(ours::atomicDec(cell, 12), 0);
    }
  });
  expect(cells[0], 12);
}

/// Each element is atomic by itself, so each has every old value once.
template <class Vector, class Element, unsigned count>
void vectors_give_old_elements() {
  using Cell = as::detail::raw<Vector>;
  constexpr unsigned threads = 96;
  const Buffer<Cell> cells(1), olds(threads);
  launch({1, threads}, cells, olds, [] SUITE_DEVICE(Thread self, Cell * cell, Cell * old) {
    as::detail::array<typename Element::bits, int{count}> steps;
    for (int k = 0; k < int{count}; ++k) steps[k] = Element::encode(typename Element::value(k + 1));
    old[self.id] = ours::atomicAdd(cell, as::detail::bit_cast<Cell>(steps));
  });
  auto all = olds.read();
  all.push_back(cells[0]);
  for (int k = 0; k < int{count}; ++k) {
    std::vector<float> got, wanted;
    for (const Cell& each : all) {
      wanted.push_back(float(got.size()) * float(k + 1));
      got.push_back(float(Element::decode(
          as::detail::bit_cast<as::detail::array<typename Element::bits, int{count}>>(each)[k])));
    }
    std::sort(got.begin(), got.end() - 1);
    expect_all(got, wanted, "component " + std::to_string(k));
  }
}

namespace types = as::detail::types;

#if SUITE_CUDA_SYNTAX
// Both see the same operands on cells of their own, so every returned value has to match.
void the_same_answers_as_the_vendor() {
  const Buffer<unsigned> cells(2 * 64);
  launch({1, 64}, cells, [] SUITE_DEVICE(Thread self, unsigned* all) {
    unsigned *a = all + 2 * self.id, *b = a + 1;
    for (unsigned i = 0; i < 50; ++i) {
      const unsigned x = (self.id * 7 + i * 13) % 11 - 2;
      self.expect(ours::atomicAdd(a, x), ::atomicAdd(b, x));
      self.expect(ours::atomicXor(a, x), ::atomicXor(b, x));
      self.expect(ours::atomicMin(a, x + 4), ::atomicMin(b, x + 4));
// HIP 5 builds these two on intrinsics that LLVM has since removed.
#if !defined(__HIP__) || HIP_VERSION_MAJOR >= 6
      self.expect(ours::atomicInc(a, i % 9), ::atomicInc(b, i % 9));
      self.expect(ours::atomicDec(a, i % 7), ::atomicDec(b, i % 7));
#endif
      self.expect(ours::atomicCAS(a, i % 3, x), ::atomicCAS(b, i % 3, x));
      self.expect(ours::atomicSub(a, x), ::atomicSub(b, x));
      self.expect(ours::atomicMax(a, i % 5), ::atomicMax(b, i % 5));
    }
  });
}

template <class T>
void sharing_a_cell_with_the_vendor() {
  const Buffer<T> cells(1);
  launch({8, 128}, cells, [] SUITE_DEVICE(Thread self, T* cell) {
    if (self.id % 3 == 0) ::atomicAdd(cell, T(1));
    ours::atomicAdd(cell, T(2));
  });
  expect(cells[0], 342 + 2048);
}

void halves() {
  const Buffer<__half> cells(2);
  launch({1, 32}, cells, [] SUITE_DEVICE(Thread, __half * cell) {
    const auto one = from_bits<__half>(0x3C00);
    ours::atomicAdd(cell, one);
#if defined(__HIP__)
    ours::atomicAdd(cell, one);
#else
        ::atomicAdd(cell, one);
#endif
  });
  expect(bits_of(cells[0]), 0x5400);
  expect(bits_of(cells[1]), 0);
}
#endif

const Scenario scenarios[] = {
    {"CUDA's names on unsigned", every_name<unsigned>},
    {"CUDA's names on long", every_name<long>},
    {"CUDA's names on int8_t", every_name<std::int8_t>},
    {"CUDA's names on float", every_name<float>},
    {"CUDA's names on double", every_name<double>},
    {"atomicAdd on two halves", vectors_give_old_elements<types::f16x2, types::f16, 2>},
    {"atomicAdd on two bfloat16s", vectors_give_old_elements<types::bf16x2, types::bf16, 2>},
    {"atomicAdd on two floats", vectors_give_old_elements<types::f32x2, types::f32, 2>},
    {"atomicAdd on four floats", vectors_give_old_elements<types::f32x4, types::f32, 4>},
    {"atomicAdd on two doubles", vectors_give_old_elements<types::f64x2, types::f64, 2>},
#if SUITE_CUDA_SYNTAX
    {"the same answers as the vendor's intrinsics", the_same_answers_as_the_vendor},
    {"an int shared with the vendor's atomicAdd", sharing_a_cell_with_the_vendor<int>},
    {"a float shared with the vendor's atomicAdd", sharing_a_cell_with_the_vendor<float>},
    {"a half shared with the vendor's atomicAdd", halves},
#endif
};

}  // namespace
}  // namespace suite
