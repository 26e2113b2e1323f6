// Updates of several cells in one call: rows, runs, and the block combiner.
#include "../backend.hpp"

#include <atomsmith/block_combiner.hpp>
#include <atomsmith/row.hpp>

#include "../scenario.hpp"

namespace schedules::rows {

/// With `Idles`, the second call has nothing to add, and only helps.
template <bool Idles>
struct Rows : Shared {
  static constexpr unsigned idle = Idles ? 1U << 1 : 0;

  unsigned cells[2][2] = {};

  void call(Call call) {
    unsigned* const row = cells[call.key];
    const unsigned values[] = {call.bit(), call.bit() << 8};
    if constexpr (Idles) {
      as::reduce_row<as::op::add>(row, values, as::space::global, as::only_if(call.bit() != idle));
    } else {
      as::reduce_row<as::op::add>(row, values, as::space::global);
    }
    const bool is_applied = (row[0] & values[0]) != 0 && (row[1] & values[1]) != 0;
    expect(is_applied || call.bit() == idle, "a call returns before its row is applied");
  }

  bool is_right() const {
    for (const int key : {0, 1}) {
      const unsigned total = bits_for(key) & ~idle;
      if (cells[key][0] != total || cells[key][1] != total << 8) return false;
    }
    return true;
  }
};

const std::vector<Fault> faults = {Fault::mask_taken_anew, Fault::no_sync, Fault::match_ignores_key,
                                   Fault::shuffle_stays_home};

const Explored<Rows<false>> rows({"rows", {"a ? ? ?", "a? ? ?"}, faults, 2});
const Explored<Rows<true>> idle_lane({"rows with an idle lane", {"a ? ? ?"}, faults, 2});

/// A run of two halves. For the key `a` it is a pair, and for `b` it takes one half of that pair and one of
/// the next.
struct Runs : Shared {
  using Half = _Float16;

  alignas(8) Half cells[4] = {};

  void call(Call call) {
    const Half values[] = {Half(float(call.bit())), Half(float(call.bit()))};
    as::atomic_span<Half>(cells, 4).store_add(std::size_t(call.key), values, 2, as::order::relaxed,
                                              as::scope::device, as::space::device_memory,
                                              as::policy::contended);
  }

  bool is_right() const {
    const unsigned wanted[] = {bits_for(0), bits_for(0) + bits_for(1), bits_for(1), 0};
    for (int index = 0; index < 4; ++index) {
      if (float(cells[index]) != float(wanted[index])) return false;
    }
    return true;
  }
};

const Explored<Runs> runs({
    "runs that overlap",
    {"a a a ?", "? b b b"},
    {Fault::shuffle_stays_home, Fault::torn_update},
    1,
});

/// The table has one slot, so one key gets it and the other goes straight out.
struct Combiner : Shared {
  using Sums = as::block_combiner<as::op::add, unsigned, 1, as::space::global_t>;
  /// Lanes do not fold short runs of keys in one cache line.
  static constexpr int far = 32;

  /// The flush reads it without atomics, but between two barriers, where the lanes' histories decide its
  /// contents.
  Sums::storage table;
  unsigned out[far + 1] = {};

  void call(Call call) {
    Sums sums(table, out);
    sums.update(std::size_t(call.key * far), call.bit());
    // So far the update has only been put in the thread's registers.
    forget_all_but(most_calls + call.number);
    sums.flush();
  }

  bool is_right() const { return out[0] == bits_for(0) && out[far] == bits_for(1); }
};

const Explored<Combiner> combiner({
    "the combiner's fold",
    {"a a a a", "a a b a", "a a a b"},
    {Fault::match_ignores_key, Fault::shuffle_stays_home, Fault::torn_update},
    // It claims the slot and adds to it, and the flush adds to `out`.
    3,
});

}  // namespace schedules::rows
