// The keys of a scatter, which say to which row each term goes.
//
// Loading is kept apart from checking, so that a GPU's thread can have many loads in flight. Keys have these members:
//
//     load<Count, How>(first)       an array of `key`
//     is_aligned<Count>()           whether they may be loaded as `aligned`
//     is_good(key), row_of_good(key)
//     is_skipped(key)               a key that is neither good nor skipped is a fault
//     targets()                     the keys without what a gather adds, for walk.hpp
//     size, alarm                   the number of rows, and where a fault is reported
#pragma once

#include "../block/counters.hpp"
#include "../warp/this_warp.hpp"
#include "integers.hpp"
#include "items.hpp"

namespace atomsmith::detail::scatter {

/// The row or cell of a term that is left out.
inline constexpr size_t nowhere = ~size_t{0};

/// A term's row in the output, and its position in the input.
struct entry {
  size_t row, position;
};

ATOMSMITH_DETAIL_FN void report_bad_index(const ticket& alarm) {
  // One lane speaks for its warp, and at this scope the nearest cache answers. So millions of bad indices do not queue
  // for one word.
  if (this_warp<backend>::gather().rank != 0) return;
  constexpr choose_t<has_lanes<backend>, scope::block_t, scope::device_t> nearby{};
  if (::atomsmith::load(alarm.word, order::relaxed, nearby, space::global) >= alarm.number) return;
  // On a GPU, an older call that shares the word, such as one in a graph, must not hide this one's report.
  if constexpr (has_lanes<backend>) detail::raise_to(alarm.word, alarm.number);
  else ::atomsmith::store(alarm.word, alarm.number, order::relaxed);
}

struct keys_base {
  /// Whether a key has its term's `operand`, so that there are no values to load.
  static constexpr bool brings_operand = false;
  /// Whether the terms come in the order of their rows, and `key` is an entry.
  static constexpr bool is_grouped = false;

  size_t size;
  ticket alarm;

  static ATOMSMITH_DETAIL_FN bool leaves_out_all() { return false; }
  /// A thread calls it on its own copy, before it uses them.
  static ATOMSMITH_DETAIL_FN void prepare() {}
};

/// The user's indices, each of which is the row of its term.
template <class Index, bool Skips = false>
struct checked_keys : keys_base {
  using key = item_of<Index>;

  Index index;
  bits64 skipped = 0;

  template <int Count, unsigned How = once>
  ATOMSMITH_DETAIL_FN array<key, Count> load(size_t first) const {
    return scatter::load_items<key, key, Count, How>(index, first);
  }
  template <int Count> ATOMSMITH_DETAIL_FN bool is_aligned() const { return scatter::is_aligned<key, Count>(index); }

  ATOMSMITH_DETAIL_FN bool is_skipped(key loaded) const { return Skips && scatter::widened(loaded) == skipped; }
  ATOMSMITH_DETAIL_FN bool is_good(key loaded) const {
    // A short index is compared in 32 bits, which takes a GPU half the instructions.
    using natural = choose_t<sizeof(key) <= 4, bits32, bits64>;
    const auto last = static_cast<natural>(least(bits64{size} - 1, static_cast<bits64>(highest<key>())));
    return static_cast<natural>(scatter::widened(loaded)) <= last && size != 0 && !is_skipped(loaded);
  }
  static ATOMSMITH_DETAIL_FN size_t row_of_good(key loaded) {
    return static_cast<size_t>(static_cast<bits_t<sizeof(key)>>(loaded));
  }

  ATOMSMITH_DETAIL_FN const checked_keys& targets() const { return *this; }
};

/// Sorted entries, each a word with a row above a position. Those that are left out come last.
struct grouped_keys : keys_base {
  using key = bits64;
  static constexpr bool is_grouped = true;
  /// Any other entry has its top bit clear. These have the position zero, so that their sources can be loaded.
  static constexpr key skipped_entry = key{2} << 62, bad_entry = key{3} << 62;

  const key* entries;
  int position_bits;

  template <int Count, unsigned How = once>
  ATOMSMITH_DETAIL_FN array<key, Count> load(size_t first) const {
    return scatter::load_items<key, key, Count, How>(entries, first);
  }

  static ATOMSMITH_DETAIL_FN bool is_skipped(key loaded) { return loaded == skipped_entry; }
  static ATOMSMITH_DETAIL_FN bool is_good(key loaded) { return loaded >> 63 == 0; }
  ATOMSMITH_DETAIL_FN size_t row_of_good(key loaded) const { return static_cast<size_t>(loaded >> position_bits); }

  ATOMSMITH_DETAIL_FN bool is_same_row(key one, key other) const { return (one ^ other) <= position_mask(); }
  ATOMSMITH_DETAIL_FN size_t position_of(key loaded) const { return static_cast<bits32>(loaded) & position_mask(); }
  ATOMSMITH_DETAIL_FN bits32 position_mask() const { return (1U << position_bits) - 1; }
  ATOMSMITH_DETAIL_FN key key_for(entry good) const { return key{good.row} << position_bits | good.position; }
};

template <class Keys>
ATOMSMITH_DETAIL_FN typename Keys::key key_at(const Keys& keys, size_t number) {
  return keys.template load<1, again>(number)[0];
}

/// It does not report a bad key.
template <class Keys>
ATOMSMITH_DETAIL_FN size_t row_if_good(const Keys& keys, const typename Keys::key& loaded) {
  return keys.is_good(loaded) ? keys.row_of_good(loaded) : nowhere;
}

template <class Keys>
ATOMSMITH_DETAIL_FN size_t row_of(const Keys& keys, const typename Keys::key& loaded) {
  if (ATOMSMITH_DETAIL_LIKELY(keys.is_good(loaded))) return keys.row_of_good(loaded);
  if (!keys.is_skipped(loaded)) scatter::report_bad_index(keys.alarm);
  return nowhere;
}

template <class Keys>
ATOMSMITH_DETAIL_FN entry entry_at(const Keys& keys, size_t number) {
  const auto loaded = scatter::key_at(keys, number);
  if constexpr (Keys::is_grouped) return {scatter::row_of(keys, loaded), keys.position_of(loaded)};
  else return {scatter::row_of(keys, loaded), number};
}

}  // namespace atomsmith::detail::scatter
