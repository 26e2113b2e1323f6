// Which key has each slot of a table that is too small for all keys.
#pragma once

#include "table.hpp"

namespace atomsmith::detail {

enum class lookup { absent, claimed, present };

/// Keys come in pages of as many as there are slots, which is a power of two. An owner is zero, or `2 * (page + 1)`,
/// plus one if this is the key's second choice.
template <unsigned Slots>
struct slot_owners {
  unsigned* owners;
  /// Used only with `dynamic_slots`.
  unsigned slot_bits;

  /// A key may take its own slot or its neighbour. With one choice, two hot keys that share a slot would send
  /// half of their updates to global memory in every block.
  ATOMSMITH_DETAIL_FN lookup find(size_t key, bool may_claim, unsigned& slot) const {
    if (page_of(key) >= ~0U / 2) return lookup::absent;
    const auto page = static_cast<unsigned>(page_of(key));
    ATOMSMITH_DETAIL_UNROLLED
    for (unsigned choice = 0; choice < 2; ++choice) {
      slot = scattered(page, static_cast<unsigned>(key) ^ choice);
      const unsigned name = 2 * page + 2 + choice;
      unsigned seen = ::atomsmith::load(owners + slot, order::relaxed, scope::block, space::shared);
      if (seen == name) return lookup::present;
      if (seen != 0) continue;
      if (!may_claim) break;
      const bool won =
          ::atomsmith::compare_exchange_strong(owners + slot, seen, name, order::relaxed, scope::block, space::shared);
      if (won || seen == name) return lookup::claimed;
    }
    return lookup::absent;
  }

  /// The key that has claimed a slot.
  ATOMSMITH_DETAIL_FN size_t key_in(unsigned slot) const {
    const unsigned name = owners[slot], page = name / 2 - 1;
    return size_t{page} * count() + scattered(page, slot ^ (name % 2));
  }

 private:
  ATOMSMITH_DETAIL_FN unsigned count() const { return Slots == dynamic_slots ? 1U << slot_bits : Slots; }
  ATOMSMITH_DETAIL_FN size_t page_of(size_t key) const {
    return Slots == dynamic_slots ? key >> slot_bits : key / Slots;
  }

  /// Consecutive keys get different slots, and strided ones are scattered. It is its own inverse.
  ATOMSMITH_DETAIL_FN unsigned scattered(unsigned page, unsigned offset) const {
    return (offset ^ ((page * 0x9E3779B1U) >> 16)) & (count() - 1);
  }
};

}  // namespace atomsmith::detail
