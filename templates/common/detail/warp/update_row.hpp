// Applies a row of operands from each lane. Lanes that have the same row fold them first.
#pragma once

#include "fold_rows.hpp"

namespace atomsmith::detail {

/// `Cells` says where a lane's row goes:
///
///     first()                        the address of its first cell
///     key()                          equal in two lanes only if all their cells are, or are on their stacks
///     apply(k, operand)              updates cell `k`, for a run-time `k`
///     apply_all(operands)            updates every cell
///     known_when_idle                whether those can be trusted in a lane that has no operands
///     spreads                        whether rows in global memory should go out through the next one
///     apply_at(first, k, operand)    updates cell `k` of another lane's row
///
/// `Cells` may refer to a lane's stack, so they stay with it, and totals travel to a lane that has the same cells.
/// As in `folded_update`, a `sync` on each side makes that lane act for its peers.
template <class Backend, class Op, class Type, int Count, class Cells, bool MayIdle>
class row_update {
  using lanes = typename Backend::lanes;
  using set = lane_set<Backend>;
  using mask = typename lanes::mask;
  using folding = row_folding<Backend, Op, Type>;
  using bits = typename Type::bits;
  using row = array<bits, Count>;

  /// The lanes outside a group help with its folding by offering the identity.
  static constexpr bool warp_can_help = formula<Op>::template has_identity<Type::id>;

  // These were tuned on an H100.
  /// From this size on, the whole warp folds a group. That is one group at a time, which short rows do not repay.
  static constexpr int large_group = 8;
  static constexpr bool folds_large_groups = warp_can_help && sizeof(row) >= 64 && Count >= 8;
  /// Whether a warp with one row has code of its own. For a very long row, the registers that this takes cost more.
  static constexpr bool has_shortcut = warp_can_help && !(folds_large_groups && sizeof(row) > 128);
  /// How many neighbouring lanes transpose their rows, to spread them or for all large groups at once.
  static constexpr int neighbours = Count >= (Cells::spreads ? 3 : 16) ? 4 : 2;

 public:
  /// Updates `cells` with `operands` if this lane is `valid`, and otherwise only helps. Unless lanes `MayIdle`, all
  /// are.
  static ATOMSMITH_DETAIL_FN void run(const Cells& cells, row operands, bool valid) {
    bits64 key = 0;
    bool can_share = false, in_global = false;
    if (valid || Cells::known_when_idle) {
      const void* const first = cells.first();
      key = cells.key();
      can_share = !is_on_stack(first);
      in_global = Backend::is_global(first);
    }

    const set active(lanes::active()), all = set::whole();
    if constexpr (!Backend::collectives_are_cheap) {
      // Most calls have nothing to fold, so they leave after one vote.
      if (ATOMSMITH_DETAIL_LIKELY(!has_repeats(active, active.ballot(valid && can_share), static_cast<bits32>(key)))) {
        if (valid) cells.apply_all(operands);
        return;
      }
    }
    const bool fits = lanes::width() % column_lanes == 0, whole = active.members() == all.members() && fits;
    if constexpr (has_shortcut) {
      // Unless lanes may idle, the vote on their cells also shows whether all are here, which saves a branch.
      if (ATOMSMITH_DETAIL_LIKELY(MayIdle ? whole : fits) &&
          as_one_group(MayIdle ? all : active, cells, operands, key, can_share, valid)) {
        return;
      }
    }

    // Each has its own copy of the fold, since a whole warp would pay up to a third of its time for a `lasting` mask.
    if (whole) as_whole_warp(cells, operands, find_groups(all, key, can_share, valid), valid, in_global ? key : 0);
    else as_part_of_warp(set::of(active.members()), cells, operands, find_groups(active, key, can_share, valid), valid);
  }

 private:
  struct grouping {
    /// Whether it seemed worth looking for groups. All lanes agree on it.
    bool found;
    /// The lanes that have this lane's cells, and those of any group that have operands to fold.
    mask holders, givers;
  };

  static ATOMSMITH_DETAIL_FN mask below_self() { return (mask{1} << lanes::self()) - 1; }

  /// Such an address is the same in all lanes, but each has a cell of its own there.
  static ATOMSMITH_DETAIL_FN bool is_on_stack(const void* address) {
    if constexpr (Backend::sorts_addresses) {
      const bool global = Backend::is_global(address), shared = Backend::is_shared(address);
      if (global || shared) return false;
    }
    return Backend::is_private(address);
  }

  /// Does all the work, unless a lane is missing or those that have operands differ in their cells.
  static ATOMSMITH_DETAIL_FN bool as_one_group(set active, const Cells& cells, row operands, bits64 key, bool can_share,
                                               bool valid) {
    const set all = set::whole();
    const mask givers = MayIdle ? all.ballot(valid) : all.members();
    if (givers == 0) return true;
    const bool same = active.broadcast(key, lanes::highest(givers & active.members())) == key;
    const mask holders = active.ballot(same && can_share);
    if (!ATOMSMITH_DETAIL_LIKELY((givers & ~holders) == 0)) return false;

    if constexpr (MayIdle) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Count; ++k) operands[k] = folding::either(valid, operands[k], identity_of<Op, Type>());
    }
    const auto totals = folding::over_warp(operands);
    all.sync();
    if (!MayIdle || holders == all.members()) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int start = 0; start < Count; start += column_lanes) {
        if (lanes::self() < columns_from(start)) cells.apply(start + lanes::self(), totals[start / column_lanes]);
      }
    } else {
      apply_in_turns(cells, totals, holders);
    }
    all.sync();
    return true;
  }

  /// Folds the operands of this lane's group, if it `gives` any. Says whether this lane then has the totals.
  static ATOMSMITH_DETAIL_FN bool fold_groups(set active, grouping groups, bool gives, row& operands) {
    const mask self = mask{1} << lanes::self(), peers = gives ? (groups.holders & groups.givers) | self : self;
    folding::into_last_peer(active, peers, operands);
    active.sync();
    return gives && lanes::highest(peers) == lanes::self();
  }

  static ATOMSMITH_DETAIL_FN void as_part_of_warp(set active, const Cells& cells, row& operands, grouping groups,
                                                  bool valid) {
    if (groups.found ? fold_groups(active, groups, valid, operands) : valid) cells.apply_all(operands);
    if (groups.found) active.sync();
  }

  /// `global_key` is zero unless the row is in global memory.
  static ATOMSMITH_DETAIL_FN void as_whole_warp(const Cells& cells, row& operands, grouping groups, bool valid,
                                                bits64 global_key) {
    const set all = set::whole();
    const bool large =
        folds_large_groups && groups.found && lanes::count(groups.holders & groups.givers) >= large_group;
    const bool publishes = groups.found ? fold_groups(all, groups, valid && !large, operands) : valid;
    const bool spread = Cells::spreads && publishes && global_key != 0;
    if (publishes && !spread) cells.apply_all(operands);
    if (!groups.found && !Cells::spreads) return;

    if constexpr (folds_large_groups || Cells::spreads) {
      const mask in_large_groups = folds_large_groups ? all.ballot(large) : 0;
      const bool any_spread = Cells::spreads && all.any(spread);
      if (in_large_groups != 0 || any_spread) {
        const auto shares = folding::template transposed<neighbours>(array<row, 1>{{operands}});
        if constexpr (Cells::spreads) {
          if (any_spread) spread_over_neighbours(shares, spread ? global_key : 0);
        }
        if constexpr (folds_large_groups) each_large_group(cells, shares, in_large_groups, groups);
      }
    }
    all.sync();
  }

  static ATOMSMITH_DETAIL_FN grouping find_groups(set active, bits64 key, bool can_share, bool valid) {
    const mask self = mask{1} << lanes::self(), givers = active.ballot(valid && can_share);
    if (!has_repeats(active, givers, static_cast<bits32>(key))) return {false, self, givers};
    const mask holders = active.match_crowds(key, lanes::highest(givers)) & active.ballot(can_share);
    return {true, can_share ? holders : self, givers};
  }

  /// A cheap guess, the same in all lanes. Comparing with the previous giver finds runs, and with the last one hot
  /// keys.
  static ATOMSMITH_DETAIL_FN bool has_repeats(set active, mask givers, bits32 short_key) {
    if (givers == 0) return false;
    const int last = lanes::highest(givers);
    if constexpr (!Backend::collectives_are_cheap) {
      return lanes::count(active.ballot(short_key == active.broadcast(short_key, last)) & givers) >= set::crowd();
    }
    const mask earlier = givers & below_self();
    const bits32 previous_key = active.shuffle(short_key, earlier != 0 ? lanes::highest(earlier) : last);
    const bits32 last_key = active.broadcast(short_key, last);
    const bool repeats = short_key == previous_key || short_key == last_key;
    return (active.ballot(repeats) & givers & ~(mask{1} << last)) != 0;
  }

  /// Neighbouring lanes update neighbouring cells, which memory takes as one access. A `key` of zero has no row.
  template <class Shares>
  static ATOMSMITH_DETAIL_FN void spread_over_neighbours(const Shares& shares, bits64 key) {
    const set all = set::whole();
    all.sync();
    const int place = lanes::self() % neighbours;
    const auto rows = folding::in_lane_order(shares);
    ATOMSMITH_DETAIL_UNROLLED
    for (int member = 0; member < neighbours; ++member) {
      const bits64 first = all.shuffle(key, lanes::self() - place + member);
      ATOMSMITH_DETAIL_UNROLLED
      for (int start = 0; start < Count; start += neighbours) {
        if (first != 0 && start + place < Count) {
          Cells::apply_at(first, start + place, rows[member][start / neighbours]);
        }
      }
    }
  }

  template <class Shares>
  static ATOMSMITH_DETAIL_FN void each_large_group(const Cells& cells, const Shares& shares, mask left, grouping mine) {
    ATOMSMITH_DETAIL_ROLLED
    while (left != 0) {
      const mask holders = set::whole().broadcast(mine.holders, lanes::highest(left));
      apply_in_turns(cells, folding::over_group(shares, holders & mine.givers), holders);
      left &= ~holders;
    }
  }

  /// The `holders` take turns at fetching a column's total from the lane that has it.
  template <class Totals>
  static ATOMSMITH_DETAIL_FN void apply_in_turns(const Cells& cells, const Totals& totals, mask holders) {
    const bool holds = (holders >> lanes::self() & 1) != 0;
    const int rank = lanes::count(holders & below_self());
    ATOMSMITH_DETAIL_UNROLLED
    for (int start = 0; start < Count; start += column_lanes) {
      ATOMSMITH_DETAIL_ROLLED
      for (int done = 0; done < columns_from(start); done += lanes::count(holders)) {
        const int column = done + rank;
        const bits total = set::whole().shuffle(totals[start / column_lanes], column & (column_lanes - 1));
        if (holds && column < columns_from(start)) cells.apply(start + column, total);
      }
    }
  }

  static ATOMSMITH_DETAIL_CONSTEXPR int columns_from(int start) {
    return Count - start < column_lanes ? Count - start : column_lanes;
  }
};

}  // namespace atomsmith::detail
