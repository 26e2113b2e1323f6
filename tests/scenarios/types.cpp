// The C++ spellings of the spec's types, and types that the spec does not name.
#include <atomsmith/complex.hpp>
#include <atomsmith/half.hpp>
#include <complex>
#include <cstdint>

#include "scenario.hpp"

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuComplex.h>
#endif

namespace suite {
namespace {

template <class T>
void integer_spelling() {
  const Buffer<T> cells{T(7), T(100), T(7), T(7)};
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread self, T* cell) {
    self.expect(as::fetch_add(cell + 1, T(3)), T(100));
    // Only a signed type finds this smaller.
    self.expect(as::min_fetch(cell + 1, T(-1)), std::is_signed_v<T> ? T(-1) : T(103));
    as::store(cell + 1, T(1));
  });
  expect_all(cells.read(), {T(7), T(1), T(7), T(7)});
}

void integer_spellings() {
  integer_spelling<char>();
  integer_spelling<wchar_t>();
  integer_spelling<char16_t>();
  integer_spelling<char32_t>();
#if defined(__cpp_char8_t)
  integer_spelling<char8_t>();
#endif
  integer_spelling<long>();
  integer_spelling<long long>();
  integer_spelling<unsigned long long>();
}

enum class Stage : std::int16_t { failed = -1, idle, running, done };

void enumerations() {
  const Buffer<Stage> cells{Stage::idle, Stage::done};
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread self, Stage * cell) {
    self.expect(as::exchange(cell, Stage::running), Stage::idle);
    Stage expected = Stage::running;
    self.check(as::compare_exchange_strong(cell, expected, Stage::done));
    self.expect(as::fetch_min(cell, Stage::failed), Stage::done);
  });
  expect_all(cells.read(), {Stage::failed, Stage::done});
}

template <unsigned Size>
struct Bytes {
  unsigned char bytes[Size];
};

// Sizes that are no power of two must be padded, and the padding must not make a comparison fail.
template <unsigned Size>
void struct_of_size() {
  using T = Bytes<Size>;
  if (Size > 8 && Size <= 16) require_wide_atomics();
  const Buffer<as::atomic<T>> cells(1);
  launch({2, 50}, cells, [] SUITE_DEVICE(Thread, as::atomic<T> * cell [[maybe_unused]]) {
    if constexpr (Size <= 8 || Size > 16 || has_wide_atomics) {
      T old = cell->load(), next;
      do {
        for (unsigned i = 0; i < Size; ++i) next.bytes[i] = static_cast<unsigned char>(old.bytes[i] + i + 1);
      } while (!cell->compare_exchange_weak(old, next));
    }
  });
  launch({1, 1}, cells, [] SUITE_DEVICE(Thread self [[maybe_unused]], as::atomic<T> * cell [[maybe_unused]]) {
    if constexpr (Size <= 8 || Size > 16 || has_wide_atomics) {
      const T last = cell->exchange(T{});
      for (unsigned i = 0; i < Size; ++i)
        self.expect(last.bytes[i], static_cast<unsigned char>(100 * (i + 1)));
      self.expect(cell->load().bytes[Size - 1], 0);
    }
  });
}

struct alignas(16) Halves {
  std::uint64_t low, high;
};

template <class T>
void wide_values_do_not_tear() {
  require_wide_atomics();
  const Buffer<T> cells{T{0, ~std::uint64_t(0)}};
  launch({4, 2}, cells, [] SUITE_DEVICE(Thread self [[maybe_unused]], T* cell [[maybe_unused]]) {
    if constexpr (sizeof(T) != 16 || has_wide_atomics) {
      for (std::uint64_t i = 1; i <= 5000; ++i) {
        const T next{i * self.total + self.id, ~(i * self.total + self.id)};
        if (self.id % 4 == 0) as::store(cell, next, as::order::relaxed);
        const T seen = self.id % 4 == 2 ? as::exchange(cell, next) : as::load(cell, as::order::relaxed);
        self.expect(seen.high, ~seen.low);
      }
    }
  });
}

#if !SUITE_CUDA_SYNTAX
struct alignas(4) Padded {
  short number;
  char letter;
};

void padding_is_ignored() {
  auto cell = from_bits<Padded>(0), expected = cell;
  const std::uint32_t dirty_cell = 0xAA410007, dirty_expected = 0x55410007;
  copy_bytes(&cell, &dirty_cell, sizeof cell);
  copy_bytes(&expected, &dirty_expected, sizeof expected);
  check(as::compare_exchange_strong(&cell, expected, Padded{8, 'B'}), "equal members compare equal");
  expect(cell.number, 8);
  check(!as::compare_exchange_strong(&cell, expected, Padded{9, 'C'}), "different members do not");
  expect(expected.letter, 'B');
}
#endif

/// Applies 64 adds and a maximum to a type given by its bits, so that no vendor's operator is needed.
template <class T>
void vendor_type(Bits one, Bits sixty_four, Bits hundred) {
  const Buffer<T> cells(4);
  launch({1, 64}, cells, one, hundred, [] SUITE_DEVICE(Thread, T* cell, Bits unit, Bits large) {
    as::store_add(cell, from_bits<T>(unit), as::order::relaxed, as::scope::device);
    if constexpr (sizeof(T) < 16 || has_wide_atomics) {
      as::atomic_ref<T>(cell[1]).fetch_add(from_bits<T>(unit));
    } else {
      as::store_add(cell + 1, from_bits<T>(unit));
    }
    as::store_max(cell + 2, from_bits<T>(large));
  });
  expect(bits_of(cells[0]), sixty_four);
  expect(bits_of(cells[1]), sixty_four);
  expect(bits_of(cells[2]), hundred);
  expect(bits_of(cells[3]), 0);
}

#if !SUITE_CUDA_SYNTAX
struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};
struct alignas(16) double2 {
  double x, y;
};
#endif

void vector_types() {
  vendor_type<float2>(bits_of(float2{1, -2}), bits_of(float2{64, -128}), bits_of(float2{100, 3}));
  vendor_type<float4>(bits_of(float4{1, 2, 3, -4}), bits_of(float4{64, 128, 192, -256}),
                      bits_of(float4{9, 8, 7, 6}));
  vendor_type<double2>(bits_of(double2{1, -2}), bits_of(double2{64, -128}), bits_of(double2{100, 3}));
}

void half_types() {
#if SUITE_CUDA_SYNTAX
  vendor_type<__half>(0x3C00, 0x5400, 0x5640);
  vendor_type<__half2>(0xC0003C00, 0xD8005400, 0x3C005640);
#elif defined(__FLT16_MANT_DIG__) && (defined(__clang__) || defined(__x86_64__) || __GNUC__ >= 13)
  vendor_type<_Float16>(0x3C00, 0x5400, 0x5640);
#else
  skip("this compiler has no half-precision type");
#endif
#if defined(__CUDACC__) && !defined(__HIP__)
  vendor_type<__nv_bfloat16>(0x3F80, 0x4280, 0x42C8);
  vendor_type<__nv_bfloat162>(0xC0003F80, 0xC3004280, 0x3F8042C8);
#elif defined(__HIP__) && __has_include(<hip/hip_bf16.h>)
  vendor_type<__hip_bfloat16>(0x3F80, 0x4280, 0x42C8);
  vendor_type<__hip_bfloat162>(0xC0003F80, 0xC3004280, 0x3F8042C8);
#endif
}

// A std::complex is aligned only as its parts are, which is enough for a reduction.
template <class Real>
void complex_sums() {
  using Complex = std::complex<Real>;
  const Buffer<Real> parts{9, 0, 0, 9};
  const Buffer<Complex> operands{Complex(1, -2), Complex(0.5, 0)};
  launch({1, 64}, parts, operands, [] SUITE_DEVICE(Thread, Real * part, const Complex* operand) {
    auto* cell = reinterpret_cast<Complex*>(part + 1);
    as::store_add(cell, operand[0]);
    as::store_sub(cell, operand[1], as::order::relaxed, as::policy::contended);
  });
  expect_all(parts.read(), {9, 32, -128, 9});
}

void complex_products() {
  using Complex = std::complex<float>;
  const Buffer<Complex> numbers{Complex(3, 4), Complex(0, 1), Complex(2, 0)};
  launch({1, 33}, numbers, [] SUITE_DEVICE(Thread self, Complex * number) {
    as::store_mul(number, number[1]);
    if (self.id == 0) as::store_div(number, number[2]);
  });
  expect(numbers[0], Complex(-2, 1.5));
}

#if defined(__CUDACC__) && !defined(__HIP__)
void vendor_complex() {
  vendor_type<cuFloatComplex>(bits_of(make_cuFloatComplex(1, 2)), bits_of(make_cuFloatComplex(64, 128)), 0);
}
#endif

template <class Value, class Index>
void value_with_index() {
  using Pair = as::value_index<Value, Index>;
  if (sizeof(Pair) > 8) require_wide_atomics();
  const Buffer<Pair> cells{Pair(100, 0), Pair(0, 0)};
  launch({2, 100}, cells, [] SUITE_DEVICE(Thread self [[maybe_unused]], Pair * cell [[maybe_unused]]) {
    if constexpr (sizeof(Pair) <= 8 || has_wide_atomics) {
      const Pair own(Value((self.id + 5) % 17 + 1), Index(self.id));
      as::store_min(cell, own, as::order::relaxed, as::policy::contended);
      as::fetch_max(cell + 1, own);
    }
  });
  expect(cells[0].value(), 1);
  expect(cells[0].index(), 12);
  expect(cells[1].value(), 17);
  expect(cells[1].index(), 11);
}

template <class Value, class Tuned>
SUITE_DEVICE void check_zeroed_pairs(Thread self) {
  using Pair = as::value_index<Value, int, Tuned>;
  for (int step = -1; step <= 1; ++step) {
    const auto value = Value(3 * step);
    as::atomic<Pair> least, greatest;
    least.reduce_min({value, 7});
    self.expect(greatest.max_fetch({value, 7}), Pair(value, 7));
    self.expect(least.min_fetch(Pair{}), Pair(value, 7));
    self.expect(greatest.max_fetch(Pair{}), Pair(value, 7));
  }
  self.expect(Pair{}.index(), 0x7FFF'FFFF);
}

void zeroed_pairs_lose() {
  using Nearest = as::value_index<float, int>;
  const Buffer<Nearest> cell(1);
  launch({2, 40}, cell, [] SUITE_DEVICE(Thread self, Nearest * nearest) {
    as::reduce_min(nearest, {float(self.id % 9) + 2, int(self.id)});
    check_zeroed_pairs<float, as::op::min>(self);
    check_zeroed_pairs<float, as::op::max>(self);
    check_zeroed_pairs<int, as::op::min>(self);
    check_zeroed_pairs<int, as::op::max>(self);
  });
  expect(cell[0], Nearest(2, 0));
}

const Scenario scenarios[] = {
    {"every spelling of an integer", integer_spellings},
    {"enumerations", enumerations},
    {"a struct of 3 bytes", struct_of_size<3>},
    {"a struct of 6 bytes", struct_of_size<6>},
    {"a struct of 12 bytes", struct_of_size<12>},
    {"a struct of 17 bytes", struct_of_size<17>},
    {"16-byte values do not tear", wide_values_do_not_tear<Halves>},
#if !SUITE_CUDA_SYNTAX
    {"compare-exchange ignores padding", padding_is_ignored},
#endif
    {"vector types", vector_types},
    {"half-precision types", half_types},
    {"sums of complex floats", complex_sums<float>},
    {"sums of complex doubles", complex_sums<double>},
    {"products of complex floats", complex_products},
#if defined(__CUDACC__) && !defined(__HIP__)
    {"cuFloatComplex", vendor_complex},
#endif
    {"a zeroed value_index loses to every pair", zeroed_pairs_lose},
    {"value_index of int and unsigned", value_with_index<int, unsigned>},
    {"value_index of unsigned and int", value_with_index<unsigned, int>},
    {"value_index of float and size_t", value_with_index<float, std::size_t>},
    {"value_index of long long and int", value_with_index<long long, int>},
};

}  // namespace
}  // namespace suite
