// What a block learns from a look at some keys. All blocks look at the same ones, and so mostly choose the same method.
#pragma once

#include "hot_cells.hpp"

namespace atomsmith::detail::scatter {

/// Counts over groups of neighbouring keys, which are spread over the whole input. Keys that are left out do not count.
struct key_counts {
  unsigned keys;
  /// Keys that equal the one before them, or the middle one of their group. These would meet in a warp.
  unsigned crowded;
  /// Keys that differ from the one before them, and those among them that are far from it.
  unsigned changes, jumps;
  /// Groups whose first key is also their middle one, as in a long run.
  unsigned long_runs;
  /// Groups that start with the same key as the group before them.
  unsigned echoes;
  /// Keys that start a group or a run and have been met elsewhere, and how many different keys were met very often.
  /// Only these two can differ between blocks.
  unsigned repeats, hot;
};

/// It lies in a block's shared memory, until the method takes that over.
class sample {
 public:
  static constexpr unsigned group = 32;

  /// Every thread of the block must take part. There are at least `group` keys.
  template <bool FindsHottest, class Keys>
  ATOMSMITH_DETAIL_FN key_counts take(const Keys& keys, size_t count, hot_keys& hottest) {
    const auto groups = static_cast<unsigned>(least(count / group, size_t{tuning::samples / group}));
    const spacing places{groups * group, count / groups};
    if (launch::thread() == 0) counts_ = {};
    for (unsigned slot = launch::thread(); slot < hot_keys::slot_count; slot += launch::threads()) {
      best_[slot] = 0;
      hottest.keys[slot] = hot_keys::none;
    }
    launch::sync_block();

    key_counts mine = look(keys, places);
    launch::sync_block();
    for (unsigned number = launch::thread(); number < places.total; number += launch::threads()) {
      mine.echoes +=
          number % group == 0 && number != 0 && names_[number] != 0 && names_[number] == names_[number - group];
      const unsigned name = names_[number], first = name != 0 ? set_[name % set_slots] : number;
      if (first == number || names_[first] != name) continue;
      ++mine.repeats;
      if (count_up(times_ + first, 1, scope::block, space::shared) + 1 == tuning::hot_repeats) {
        count_up(&counts_.hot, 1, scope::block, space::shared);
      }
    }
    if (mine.crowded != 0) count_up(&counts_.crowded, mine.crowded, scope::block, space::shared);
    if (mine.changes != 0) count_up(&counts_.changes, mine.changes, scope::block, space::shared);
    if (mine.jumps != 0) count_up(&counts_.jumps, mine.jumps, scope::block, space::shared);
    if (mine.long_runs != 0) count_up(&counts_.long_runs, mine.long_runs, scope::block, space::shared);
    if (mine.repeats != 0) count_up(&counts_.repeats, mine.repeats, scope::block, space::shared);
    if (mine.echoes != 0) count_up(&counts_.echoes, mine.echoes, scope::block, space::shared);
    if (mine.keys != 0) count_up(&counts_.keys, mine.keys, scope::block, space::shared);
    launch::sync_block();
    if (FindsHottest && counts_.hot != 0) find_hottest(keys, places, hottest);

    const key_counts total = counts_;
    launch::sync_block();
    return total;
  }

 private:
  static constexpr unsigned set_slots = 2 * tuning::samples;

  struct spacing {
    unsigned total;
    size_t stride;

    /// The steps are uneven, so that the groups do not fall in with a period of the keys.
    ATOMSMITH_DETAIL_FN size_t start_of_group(unsigned number) const {
      return number / group * stride +
             (number / group * 0x9E37'79B1U >> 20) * static_cast<unsigned>(least(stride - group, size_t{4095})) / 4096;
    }
  };

  template <class Keys>
  static ATOMSMITH_DETAIL_FN size_t row_at(const Keys& keys, size_t position) {
    return scatter::row_if_good(keys, scatter::key_at(keys, position));
  }

  static ATOMSMITH_DETAIL_FN unsigned name_of(bits64 key) {
    const bits64 spread = key * 0x9E37'79B9'7F4A'7C15U;
    return static_cast<unsigned>((spread ^ spread >> 29) * 0xBF58'476D'1CE4'E5B9U >> 32) | 1U << 31;
  }

  template <class Keys>
  ATOMSMITH_DETAIL_FN key_counts look(const Keys& keys, spacing places) {
    key_counts mine{};
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned first = launch::thread(); first < places.total; first += tuning::batch * launch::threads()) {
      array<array<size_t, 3>, tuning::batch> loaded;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        const unsigned number = least(first + static_cast<unsigned>(k) * launch::threads(), places.total - 1),
                       place = number % group;
        const size_t start = places.start_of_group(number);
        loaded[k] = {{row_at(keys, start + place), row_at(keys, start + place - (place != 0 ? 1 : 0)),
                      row_at(keys, start + group / 2)}};
      }
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        const unsigned number = first + static_cast<unsigned>(k) * launch::threads(), place = number % group;
        const size_t key = loaded[k][0], before = loaded[k][1], middle = loaded[k][2];
        if (number >= places.total) continue;
        times_[number] = names_[number] = 0;
        if (key == nowhere) continue;
        ++mine.keys;
        mine.crowded += (place != 0 && key == before) || (place != group / 2 && key == middle);
        mine.changes += key != before;
        mine.jumps += before != nowhere && key - before + group > size_t{2} * group;
        mine.long_runs += place == 0 && key == middle;
        const unsigned name = names_[number] = place == 0 || key != before ? name_of(key) : 0;
        if (name != 0) {
          ::atomsmith::store(set_ + name % set_slots, static_cast<unsigned short>(number), order::relaxed, scope::block,
                             space::shared);
        }
      }
    }
    return mine;
  }

  /// The keys first compete for their slots, and then the winners move in.
  template <class Keys>
  ATOMSMITH_DETAIL_FN void find_hottest(const Keys& keys, spacing places, hot_keys& hottest) {
    ATOMSMITH_DETAIL_ROLLED
    for (int turn = 0; turn < 2; ++turn) {
      ATOMSMITH_DETAIL_ROLLED
      for (unsigned number = launch::thread(); number < places.total; number += launch::threads()) {
        if (times_[number] < tuning::warm_repeats) continue;
        const size_t key = row_at(keys, places.start_of_group(number) + number % group);
        const unsigned slot = hot_keys::slot_of(static_cast<unsigned>(key)),
                       claim = times_[number] * tuning::samples + number;
        unsigned seen = ::atomsmith::load(best_ + slot, order::relaxed, scope::block, space::shared);
        while (seen < claim && !::atomsmith::compare_exchange_weak(best_ + slot, seen, claim, order::relaxed,
                                                                   scope::block, space::shared)) {
        }
        if (turn == 1 && seen == claim && key < hot_keys::none) hottest.keys[slot] = static_cast<unsigned>(key);
      }
      launch::sync_block();
    }
  }

  key_counts counts_;
  unsigned best_[hot_keys::slot_count];
  // A set of keys that takes ordinary stores, since a compare-exchange in shared memory goes a lane at a time. So it
  // misses the repeats whose slot another key takes, which are about a fifth.
  /// A hash of each key that starts a group or a run, or else zero.
  unsigned names_[tuning::samples];
  /// For each slot, one of the keys whose names lead there, and for each such key, how many others equal it.
  unsigned short set_[set_slots];
  unsigned times_[tuning::samples];
};

}  // namespace atomsmith::detail::scatter
