// What a block's code asks of its warps, on any back end.
#pragma once

#include "combine.hpp"
#include "key_sample.hpp"

namespace atomsmith::detail {

/// Some threads that work together, and this one's place among them.
struct crew {
  unsigned rank, size;
};

/// The lanes that make a call together.
template <class Backend, class Lanes = typename Backend::lanes>
class this_warp {
  using set = lane_set<Backend>;

 public:
  /// Brings the warp back together, if it was whole when this was constructed. After a loop that may spin, NVIDIA GPUs
  /// otherwise let its parts drift, and the caller's remaining work runs once for each part.
  ATOMSMITH_DETAIL_FN void rejoin() const {
    if (was_whole_) set::whole().sync();
  }

  /// The same where every lane is known to call it, even if they have drifted before.
  static ATOMSMITH_DETAIL_FN void rejoin_all() { set::whole().sync(); }
  /// Every lane must call it.
  static ATOMSMITH_DETAIL_FN bool any_of_all(bool vote) { return set::whole().any(vote); }

  /// A cheap guess at whether `fold` would pay.
  static ATOMSMITH_DETAIL_AT_CALL_SITE key_sample<Backend> sample(bits64 offset) {
    return key_sample<Backend>::take(offset);
  }

  /// The lanes that are here, which then see each other's earlier accesses.
  static ATOMSMITH_DETAIL_AT_CALL_SITE crew gather() {
    const set here = set::running();
    here.sync();
    const auto below = (typename Lanes::mask{1} << Lanes::self()) - 1;
    return {static_cast<unsigned>(Lanes::count(here.members() & below)),
            static_cast<unsigned>(Lanes::count(here.members()))};
  }

  /// Folds the rows of lanes that have the same `key` and the same aligned `object` in shared memory. One of them
  /// gets the totals in its `values`, and the answer true. `in_runs` is what the `sample` said.
  template <class Op, class Type, class Bits, size_t Width>
  static ATOMSMITH_DETAIL_FN bool fold(bits64 key, const void* object, bool in_runs, Bits (&values)[Width]) {
    using folding = folded_update<Backend, Op, Type>;
    // One word tells both apart. Shared memory is far smaller than 2^24 bytes, and no object has an odd address.
    // A key of more than 40 bits does not fit, so its lane takes a name that is its own.
    const bits64 name =
        key >> 40 == 0 ? bits64{address_key<Backend>(object)} << 40 | key : ~static_cast<bits64>(Lanes::self());
    if (in_runs) return fold_columns(values, [=](Bits value) ATOMSMITH_DETAIL_INLINED { return folding(name, value); });
    const set active = set::running();
    const auto peers = active.match_crowds(name, active.middle());
    return fold_columns(values, [=](Bits value) ATOMSMITH_DETAIL_INLINED { return folding(active, peers, value); });
  }

 private:
  template <class Bits, size_t Width, class Fold>
  static ATOMSMITH_DETAIL_FN bool fold_columns(Bits (&values)[Width], Fold fold_one) {
    bool publishes = false;
    ATOMSMITH_DETAIL_UNROLLED
    for (size_t column = 0; column < Width; ++column) {
      const auto folded = fold_one(values[column]);
      values[column] = folded.total();
      publishes = folded.publishes();
    }
    return publishes;
  }

  bool was_whole_ = set::is_whole_warp_running();
};

/// Where threads do not run in warps, each is alone in its own.
template <class Backend>
class this_warp<Backend, void> {
 public:
  struct lone_key {
    static ATOMSMITH_DETAIL_FN bool is_crowded() { return false; }
    static ATOMSMITH_DETAIL_FN bool is_in_runs() { return false; }
    static ATOMSMITH_DETAIL_FN bool is_sorted_and_short() { return false; }
  };

  ATOMSMITH_DETAIL_FN void rejoin() const {}
  static ATOMSMITH_DETAIL_FN void rejoin_all() {}
  static ATOMSMITH_DETAIL_FN bool any_of_all(bool vote) { return vote; }
  static ATOMSMITH_DETAIL_FN lone_key sample(bits64) { return {}; }
  static ATOMSMITH_DETAIL_FN crew gather() { return {0, 1}; }

  template <class Op, class Type, class Row>
  static ATOMSMITH_DETAIL_FN bool fold(bits64, const void*, bool, Row&) {
    return true;
  }
};

}  // namespace atomsmith::detail
