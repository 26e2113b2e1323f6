// An object of any size, as a row of integers.
#pragma once

#include "bits.hpp"

namespace atomsmith::detail {

/// Goes through an object in batches, so that a large one stays out of a GPU's registers.
template <class T>
struct in_units {
  using unit = bits_t<(alignof(T) < 8 ? alignof(T) : 8)>;
  static constexpr int count = sizeof(T) / sizeof(unit);
  using row = array<unit, count>;

  static ATOMSMITH_DETAIL_FN unit* at(const void* object, int index) {
    return static_cast<unit*>(const_cast<void*>(object)) + index;
  }

  template <class Visitor>
  static ATOMSMITH_DETAIL_FN void for_each(Visitor visit) {
    constexpr int batch = sizeof(unit) < 8 ? 8 : 4;
    ATOMSMITH_DETAIL_ROLLED
    for (int first = 0; first < count; first += batch) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int step = 0; step < batch; ++step) {
        if (first + step < count) visit(first + step);
      }
    }
  }

  static ATOMSMITH_DETAIL_FN void copy(T* to, const T* from) {
    for_each([=](int index) ATOMSMITH_DETAIL_INLINED { detail::write(at(to, index), detail::read(at(from, index))); });
  }

  /// Compares the bits that `mask(index)` has set.
  template <class Mask>
  static ATOMSMITH_DETAIL_FN bool agree(const void* a, const void* b, Mask mask) {
    bits64 difference = 0;
    for_each([&](int index) ATOMSMITH_DETAIL_INLINED {
      difference |= (bits64{detail::read(at(a, index))} ^ detail::read(at(b, index))) & mask(index);
    });
    return difference == 0;
  }

  static ATOMSMITH_DETAIL_FN bool agree(const void* a, const void* b) {
    return agree(a, b, [](int) { return all_ones<bits64>(); });
  }
};

}  // namespace atomsmith::detail
