// Folds rows of values across lanes, column by column. A row is an `array` of bits that stays in registers, so every
// index into it here is a constant once the loops are unrolled.
#pragma once

#include "../plan/evaluate.hpp"
#include "lanes.hpp"

namespace atomsmith::detail {

/// How many lanes share out a row's columns. Afterwards column `k` is in slot `k / column_lanes` of lane
/// `k % column_lanes`.
inline constexpr int column_lanes = 32;

template <class Backend, class Op, class Type>
struct row_folding {
  using lanes = typename Backend::lanes;
  using mask = typename lanes::mask;
  using bits = typename Type::bits;
  template <int Count> using row = array<bits, Count>;
  static constexpr int word_count = (sizeof(bits) + 3) / 4;
  using words = array<bits32, word_count>;

  /// Folds each group of `peers` into the row of its highest lane. It takes any lanes and all groups at once, but
  /// every round moves whole rows.
  template <int Count>
  static ATOMSMITH_DETAIL_FN void into_last_peer(lane_set<Backend> active, mask peers, row<Count>& values) {
    const int self = lanes::self();
    const mask earlier = peers & ((mask{1} << self) - 1);
    // Each lane links to the last peer that its row leaves out, and each round doubles the links' reach.
    for (int link = earlier != 0 ? lanes::highest(earlier) : -1; active.any(link >= 0);) {
      const int from = link >= 0 ? link : self;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) {
        const bits lower = active.shuffle(values[k], from);
        if (link >= 0) values[k] = result_of<Op, Type>(lower, values[k]);
      }
      link = active.shuffle(link, from);
    }
  }

  /// `condition ? one : other`, but never a branch.
  static ATOMSMITH_DETAIL_FN bits either(bits32 condition, bits one, bits other) {
    const auto ones = detail::bit_cast<words>(one);
    auto chosen = detail::bit_cast<words>(other);
    ATOMSMITH_DETAIL_UNROLLED
    for (int word = 0; word < word_count; ++word) chosen[word] = Backend::select(condition, ones[word], chosen[word]);
    return detail::bit_cast<bits>(chosen);
  }

  // The rest needs the whole warp, of `column_lanes` or twice as many.

  template <int Count>
  struct halves {
    row<(Count + 1) / 2> kept, received;
  };

  /// Two lanes that are `distance` apart trade columns: the lower one gets the even columns of both rows, and the
  /// upper one the odd columns. Both get a last column that has no partner.
  template <int Count>
  static ATOMSMITH_DETAIL_FN halves<Count> trade(const row<Count>& values, int distance) {
    const auto upper = static_cast<bits32>(lanes::self() & distance);
    halves<Count> traded;
    ATOMSMITH_DETAIL_UNROLLED
    for (int pair = 0; pair < Count / 2; ++pair) {
      const bits even = values[2 * pair], odd = values[2 * pair + 1];
      traded.kept[pair] = either(upper, odd, even);
      traded.received[pair] = lane_set<Backend>::across(either(upper, even, odd), distance);
    }
    if constexpr (Count % 2 != 0) {
      traded.kept[Count / 2] = values[Count - 1];
      traded.received[Count / 2] = lane_set<Backend>::across(values[Count - 1], distance);
    }
    return traded;
  }

  /// Folds all lanes' rows, and shares out the columns. Each step halves the rows, so that all of them together take
  /// about one shuffle for each column. The steps below `Distance` have been taken.
  template <int Distance = 1, int Count>
  static ATOMSMITH_DETAIL_FN auto over_warp(const row<Count>& values) {
    if constexpr (Distance < column_lanes) {
      auto traded = trade(values, Distance);
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < (Count + 1) / 2; ++k) {
        traded.kept[k] = result_of<Op, Type>(traded.kept[k], traded.received[k]);
      }
      return over_warp<2 * Distance>(traded.kept);
    } else {
      row<Count> totals = values;
      if (lanes::width() > column_lanes) {
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < Count; ++k) {
          totals[k] = result_of<Op, Type>(totals[k], lane_set<Backend>::across(totals[k], column_lanes));
        }
      }
      return totals;
    }
  }

  /// The first steps of `over_warp` without the folding, so that several groups can share them. Entry `i` of the result
  /// is this lane's share of the row of lane `self ^ i`, for each `i` below `Wanted`.
  template <int Wanted, int Count, int Sources>
  static ATOMSMITH_DETAIL_FN auto transposed(const array<row<Count>, Sources>& shares) {
    if constexpr (Sources == Wanted) {
      return shares;
    } else {
      array<row<(Count + 1) / 2>, 2 * Sources> finer;
      ATOMSMITH_DETAIL_UNROLLED
      for (int source = 0; source < Sources; ++source) {
        const auto traded = trade(shares[source], Sources);
        finer[source] = traded.kept;
        finer[source + Sources] = traded.received;
      }
      return transposed<Wanted>(finer);
    }
  }

  /// Reorders `transposed` rows so that entry `i` is from the `i`th of the lanes that took part, in all of them.
  template <int Count, int Sources>
  static ATOMSMITH_DETAIL_FN auto in_lane_order(array<row<Count>, Sources> shares) {
    ATOMSMITH_DETAIL_UNROLLED
    for (int distance = 1; distance < Sources; distance *= 2) {
      const auto before = shares;
      const auto upper = static_cast<bits32>(lanes::self() & distance);
      ATOMSMITH_DETAIL_UNROLLED
      for (int source = 0; source < Sources; ++source) {
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < Count; ++k) {
          shares[source][k] = either(upper, before[source ^ distance][k], before[source][k]);
        }
      }
    }
    return shares;
  }

  /// As `over_warp`, for the `transposed` rows of the lanes in `members` alone.
  template <int Count, int Sources>
  static ATOMSMITH_DETAIL_FN auto over_group(const array<row<Count>, Sources>& shares, mask members) {
    row<Count> partial;
    ATOMSMITH_DETAIL_UNROLLED
    for (int source = 0; source < Sources; ++source) {
      const bool belongs = (members & mask{1} << (lanes::self() ^ source)) != 0;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) {
        if (source == 0) partial[k] = either(belongs, shares[0][k], identity_of<Op, Type>());
        else if (belongs) partial[k] = result_of<Op, Type>(partial[k], shares[source][k]);
      }
    }
    return over_warp<Sources>(partial);
  }
};

}  // namespace atomsmith::detail
