// Copies of the few cells that get a large share of the terms. A retry loop completes one update to a cell in each
// round trip, so one such cell would set the pace of a whole block, even in shared memory.
#pragma once

#include "../block/table.hpp"
#include "executor.hpp"

namespace atomsmith::detail::scatter {

struct hot_keys {
  static constexpr unsigned slot_count = 128, none = ~0U, fewest_copies = 8;

  unsigned keys[slot_count];

  static ATOMSMITH_DETAIL_FN unsigned slot_of(unsigned key) { return key * 0x9E37'79B1U / (none / slot_count + 1); }
};

/// It lies at the start of a block's shared memory. The sample fills in the keys, and without `Used` that is all there
/// is.
template <class Op, class T, bool Used>
struct alignas(16) hot_cells : hot_keys {
  using operation = typed_operation<Op, T>;
  using bits = typename operation::bits;
  static constexpr bool is_used = true;
  static constexpr unsigned copies = sizeof(bits) <= 4 ? 2 * fewest_copies : fewest_copies;

  bits values[slot_count * copies];

  ATOMSMITH_DETAIL_FN table<Op, T, with_subnormals, 1, slot_count * copies> totals() {
    return {values, slot_count * copies};
  }

  ATOMSMITH_DETAIL_FN void clear() {
    totals().clear({launch::thread(), launch::threads()});
    launch::sync_block();
  }

  /// False unless the cell is one of them.
  ATOMSMITH_DETAIL_FN bool absorb(size_t cell, bits value) {
    const unsigned slot = slot_of(static_cast<unsigned>(cell));
    if (keys[slot] != cell || cell == none) return false;
    totals().fold(slot * copies + launch::thread() % copies, 0, value, false);
    return true;
  }

  template <class PassOn>
  ATOMSMITH_DETAIL_FN void drain(PassOn pass_on) const {
    launch::sync_block();
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned entry = launch::thread(); entry < slot_count * copies; entry += launch::threads()) {
      pass_on(keys[entry / copies], values[entry]);
    }
  }
};

template <class Op, class T>
struct alignas(16) hot_cells<Op, T, false> : hot_keys {
  static constexpr bool is_used = false;

  ATOMSMITH_DETAIL_FN void clear() {}
  template <class Bits> ATOMSMITH_DETAIL_FN bool absorb(size_t, Bits) { return false; }
  template <class PassOn> ATOMSMITH_DETAIL_FN void drain(PassOn) const {}
};

}  // namespace atomsmith::detail::scatter
