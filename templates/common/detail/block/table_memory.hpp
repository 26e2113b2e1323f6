// How a combiner's memory is divided into slots and their owners.
#pragma once

#include "table.hpp"

namespace atomsmith::detail {

template <class Slot>
struct table_layout {
  Slot* values;
  unsigned slot_count, slot_bits;
};

template <class Slot, unsigned Width, unsigned Slots>
struct table_memory {
  // On i686, 8-byte integers would not align themselves.
  alignas(is_same<Slot, unsigned long long> ? 8 : alignof(Slot)) Slot values[size_t{Slots} * Width];
  unsigned owners[Slots];

  ATOMSMITH_DETAIL_FN table_layout<Slot> layout() { return {values, Slots, 0}; }
};

/// If all keys fit the bytes, the table has no owners. Otherwise it has a power of two of slots, or none, and
/// their owners follow the values.
template <class Slot, unsigned Width>
struct table_memory<Slot, Width, dynamic_slots> {
  static constexpr unsigned alignment = 16;
  static constexpr unsigned row_bytes = sizeof(Slot) * Width;

  static ATOMSMITH_DETAIL_CONSTEXPR size_t bytes_for(size_t keys) {
    constexpr size_t most = ~size_t{0} - (alignment - 1);
    return keys > most / row_bytes ? most : (keys * row_bytes + alignment - 1) / alignment * alignment;
  }

  static ATOMSMITH_DETAIL_FN table_layout<Slot> layout(void* memory, size_t bytes, size_t keys) {
    const auto skipped = static_cast<unsigned>((0 - address_value(memory)) % alignment);
    auto* const values =
        static_cast<Slot*>(static_cast<void*>(static_cast<bits8*>(memory) + (bytes < skipped ? 0 : skipped)));
    constexpr size_t most_bytes = size_t{1} << 31;
    bytes = bytes < skipped ? 0 : bytes - skipped;
    const auto usable = static_cast<unsigned>(bytes < most_bytes ? bytes : most_bytes) / alignment * alignment;
    unsigned slot_count = usable / row_bytes, slot_bits = 0;
    if (keys > slot_count) {
      const unsigned fitting = usable / (row_bytes + unsigned{sizeof(unsigned)});
      while (2U << slot_bits <= fitting) ++slot_bits;
      // With fewer than four slots, the owners might not be aligned.
      slot_count = fitting < 4 ? 0 : 1U << slot_bits;
    } else if (keys * most_copies < slot_count) {
      slot_count = static_cast<unsigned>(keys * most_copies);
    }
    return {values, slot_count, slot_bits};
  }
};

/// The memory for a table. A thread that is alone takes its own, since a framework for CPUs may have given the same
/// memory to several, with no barrier that the library could use.
template <class Item, bool IsOwn = detail::backend::threads_are_alone>
struct table_home {
  Item* items;

  ATOMSMITH_DETAIL_FN table_home(void* given, size_t) : items(static_cast<Item*>(given)) {}
};

template <class Item>
struct table_home<Item, true> {
  Item* items;

  ATOMSMITH_DETAIL_FN table_home(void*, size_t count) : items(new Item[count]) {}
  table_home(const table_home&) = delete;
  ATOMSMITH_DETAIL_FN ~table_home() { delete[] items; }
};

}  // namespace atomsmith::detail
