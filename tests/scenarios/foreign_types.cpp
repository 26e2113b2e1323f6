// Other libraries' 16-bit and 8-bit floats. Stand-ins with their names take their place.
#include <atomsmith/intrinsics.hpp>
#include <atomsmith/row.hpp>
#include <cmath>
#include <cstdint>

#include "scenario.hpp"

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_fp8.h>
#endif

// NOLINTBEGIN(misc-use-internal-linkage, bugprone-reserved-identifier): the names must be these.
namespace c10 {
struct alignas(2) Half {
  std::uint16_t x;
};
struct alignas(2) BFloat16 {
  std::uint16_t x;
};
struct Float8_e4m3fn {
  std::uint8_t x;
};
struct Float8_e5m2 {
  std::uint8_t x;
};
struct Float8_e4m3fnuz {
  std::uint8_t x;
};
struct Float8_e5m2fnuz {
  std::uint8_t x;
};
}  // namespace c10

namespace Eigen {
struct half_base {
  SUITE_HOST_DEVICE half_base() {}
  std::uint16_t x;
};
struct half : half_base {};
}  // namespace Eigen

// Kokkos's `half_t` wraps the vendor's.
struct __half;
namespace Kokkos::Experimental::Impl {
template <class Vendors>
class floating_point_wrapper {
  std::uint16_t val_;

 public:
  SUITE_HOST_DEVICE floating_point_wrapper() : val_(0) {}
  SUITE_HOST_DEVICE std::uint16_t to_bits() const { return val_; }
};
}  // namespace Kokkos::Experimental::Impl

/// CuPy's.
class float16 {
  std::uint16_t data_;

 public:
  SUITE_HOST_DEVICE float16() : data_(0) {}
  SUITE_HOST_DEVICE std::uint16_t to_bits() const { return data_; }
};

/// It has a known name, but not that type's size.
struct bfloat16 {
  float wide;
};

struct __hip_fp8x4_e4m3_fnuz {
  std::uint32_t x;
};

namespace other {
struct float16 {
  std::uint16_t x;
};
}  // namespace other
// NOLINTEND(misc-use-internal-linkage, bugprone-reserved-identifier)

namespace suite {
namespace {

template <class T>
struct Box {
  T item;
};

template <class T>
constexpr bool adds = as::is_supported_v<as::op::add, T>;

static_assert(adds<c10::Half> && adds<volatile Eigen::half> && adds<::float16>);
static_assert(!adds<other::float16> && !adds<::bfloat16> && !adds<Box<::float16>> && !adds<Eigen::half_base>);
static_assert(!adds<Kokkos::Experimental::Impl::floating_point_wrapper<short>>);
static_assert(!as::is_supported_v<as::op::bit_xor, c10::Half>);

/// Has 64 threads add a one at each level.
template <class T, unsigned One, unsigned SixtyFour>
void sums_at_every_level() {
  const Buffer<std::uint16_t> cells(8);
  launch({1, 64}, reinterpret_cast<T*>(cells.data()), [] SUITE_DEVICE(Thread, T* cell) {
    const T one = from_bits<T>(One), pair[] = {one, one};
    as::intrinsics::atomicAdd(cell, one);
    as::atomic_ref<T>{cell[1]} += one;
    as::reduce_row<as::op::add>(cell + 2, pair);
    as::atomic_span<T>(cell, 8)[4].store_add(one);
    as::reduce_max(cell + 6, one);
  });
  expect_all(cells.read(), {SixtyFour, SixtyFour, SixtyFour, SixtyFour, SixtyFour, 0, One, 0});
}

/// An 8-bit format, from its definition and by search.
struct Format {
  int fraction_bits, bias;
  bool has_infinity, has_negative_zero;

  double decoded(unsigned bits) const {
    const unsigned magnitude = bits & 0x7F, exponent = magnitude >> fraction_bits;
    const double fraction = std::ldexp(magnitude % (1U << fraction_bits), -fraction_bits);
    const double sign = bits >= 0x80 ? -1 : 1;
    if (!has_negative_zero && bits == 0x80) return NAN;
    if (has_infinity && exponent == 31) return fraction == 0 ? sign * INFINITY : NAN;
    if (has_negative_zero && magnitude == 0x7F) return NAN;
    return sign *
           (exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, int(exponent) - bias));
  }

  std::vector<double> values{};

  double value(unsigned bits) {
    while (values.size() <= bits) values.push_back(decoded(unsigned(values.size())));
    return values[bits];
  }

  /// To find the nearest, an infinity counts as the next power of two.
  double rounded(double exact) {
    if (std::isnan(exact)) return exact;
    const double size = std::fmin(std::fabs(exact), 1e6);
    unsigned best = 0;
    for (unsigned bits = 1; bits < 0x80 && !std::isnan(value(bits)); ++bits) {
      const double middle = (value(best) + std::fmin(value(bits), 65536)) / 2;
      if (size < middle || (size == middle && best % 2 == 0)) break;
      best = bits;
    }
    return best == 0 && !has_negative_zero ? 0 : std::copysign(value(best), exact);
  }
};

/// The sum and the product of every pair of values.
template <class T>
void all_pairs(Format format) {
  const Buffer<std::uint8_t> results(std::size_t{2} * 65536);
  launch({1, 32}, reinterpret_cast<T*>(results.data()), [] SUITE_DEVICE(Thread self, T* result) {
    for (unsigned pair = self.id; pair < 65536; pair += self.total) {
      T* const cells = result + 2 * std::size_t{pair};
      as::store(cells, from_bits<T>(pair / 256), as::order::relaxed);
      as::store(cells + 1, from_bits<T>(pair / 256), as::order::relaxed);
      as::fetch_add(cells, from_bits<T>(pair % 256), as::order::relaxed, as::scope::device);
      as::reduce_mul(cells + 1, from_bits<T>(pair % 256));
    }
  });
  const std::vector<std::uint8_t> got = results.read();
  unsigned wrong = 0, first = 0;
  for (unsigned i = 0; i < got.size(); ++i) {
    const double a = format.value(i / 512), b = format.value(i / 2 % 256);
    const double wanted = format.rounded(i % 2 == 0 ? a + b : a * b), found = format.value(got[i]);
    const bool right = std::isnan(wanted) ? std::isnan(found) : bits_of(found) == bits_of(wanted);
    if (!right && wrong++ == 0) first = i;
  }
  expect(wrong, 0, "the first at index " + std::to_string(first));
}

void e4m3() { all_pairs<c10::Float8_e4m3fn>({3, 7, false, true}); }
void e5m2() { all_pairs<c10::Float8_e5m2>({2, 15, true, true}); }
void e4m3fnuz() { all_pairs<c10::Float8_e4m3fnuz>({3, 8, false, false}); }
void e5m2fnuz() { all_pairs<c10::Float8_e5m2fnuz>({2, 16, false, false}); }

#if defined(__CUDACC__) && !defined(__HIP__)
static_assert(adds<__nv_fp8x2_e4m3> && adds<__nv_fp8x4_e5m2>);

template <class T>
void cuda_float8() {
  const Buffer<T> cells{T(0.F), T(-3.F), T(0.F), T(0.F)};
  launch({1, 8}, cells, [] SUITE_DEVICE(Thread self, T* cell) {
    as::store_add(cell, T(0.5F));
    as::reduce_max(cell + 1, T(float(self.id)));
  });
  expect(float(cells[0]), 4);
  expect(float(cells[1]), 7);
}
#endif

void packed_float8() {
  static_assert(adds<__hip_fp8x4_e4m3_fnuz>);
  const Buffer<std::uint32_t> cells(2);
  launch({1, 8}, reinterpret_cast<__hip_fp8x4_e4m3_fnuz*>(cells.data()),
         [] SUITE_DEVICE(Thread, __hip_fp8x4_e4m3_fnuz * cell) {
           const __hip_fp8x4_e4m3_fnuz terms{0x4800C040};  // 1, -1, 0 and 2, from the low byte up.
           as::store_add(cell, terms);
           as::fetch_add(cell + 1, terms);
         });
  expect_all(cells.read(), {0x6000D858, 0x6000D858});
}

const Scenario scenarios[] = {
    {"PyTorch's half", sums_at_every_level<c10::Half, 0x3C00, 0x5400>},
    {"PyTorch's bfloat16", sums_at_every_level<c10::BFloat16, 0x3F80, 0x4280>},
    {"Eigen's half", sums_at_every_level<Eigen::half, 0x3C00, 0x5400>},
    {"Kokkos's half",
     sums_at_every_level<Kokkos::Experimental::Impl::floating_point_wrapper<__half>, 0x3C00, 0x5400>},
    {"CuPy's half", sums_at_every_level<::float16, 0x3C00, 0x5400>},
    {"all pairs of e4m3", e4m3},
    {"all pairs of e5m2", e5m2},
    {"all pairs of e4m3fnuz", e4m3fnuz},
    {"all pairs of e5m2fnuz", e5m2fnuz},
    {"four packed 8-bit floats", packed_float8},
#if defined(__CUDACC__) && !defined(__HIP__)
    {"CUDA's e4m3", cuda_float8<__nv_fp8_e4m3>},
    {"CUDA's e5m2", cuda_float8<__nv_fp8_e5m2>},
#endif
};

}  // namespace
}  // namespace suite
