// Folds the operands of the lanes that share an address, so that one lane can apply them all at once.
#pragma once

#include "../plan/evaluate.hpp"
#include "../plan/tags.hpp"
#include "fold_rows.hpp"

namespace atomsmith::detail {

/// Whether operands may be regrouped. A caller who sees the old value must get that of a serial order,
/// bit for bit, so rounding rules it out; an idempotent operation only selects, and does not round.
template <class Op, class Type, class Call>
inline constexpr bool can_fold =
    formula<Op>::template associative<Type::id> &&
    (Call::form == form_id::store || Type::exact || formula<Op>::template idempotent<Type::id>);

/// The operands of the lanes from `first` up to this one, folded in lane order. The whole warp must be active.
template <class Backend, class Op, class Type, class Bits>
ATOMSMITH_DETAIL_FN Bits scan_warp(Bits total, int first) {
  const auto all = lane_set<Backend>::whole();
  const int self = Backend::lanes::self();
  ATOMSMITH_DETAIL_UNROLLED
  for (int distance = 1; distance < int{8 * sizeof all}; distance *= 2) {
    const Bits lower = all.shuffle(total, self - distance);
    if (self - distance >= first) total = result_of<Op, Type>(lower, total);
  }
  return total;
}

/// The operands of a whole warp, folded in lane order. Only the last lane gets the total.
template <class Backend, class Op, class Type, class Bits>
ATOMSMITH_DETAIL_FN Bits total_in_last_lane(Bits total) {
  using lanes = typename Backend::lanes;
  ATOMSMITH_DETAIL_UNROLLED
  for (int distance = 1; distance < int{8 * sizeof(typename lanes::mask)}; distance *= 2) {
    if (distance < lanes::width()) total = result_of<Op, Type>(lane_set<Backend>::across(total, distance), total);
  }
  return total;
}

/// The operands of this lane and of its `earlier` peers, folded in lane order.
///
/// A total first covers the peers in an aligned pair of lanes, then in four, and so on. Each round adds the total of
/// the last peer in the half below. Who that is follows from the mask, so no round waits to find out.
template <class Backend, class Op, class Type, class Mask, class Bits>
ATOMSMITH_DETAIL_FN Bits scan(lane_set<Backend> active, Mask earlier, Bits total) {
  using lanes = typename Backend::lanes;
  if constexpr (!Backend::collectives_are_cheap) {
    // There, arithmetic on masks costs more than a second shuffle.
    array<Bits, 1> row{{total}};
    row_folding<Backend, Op, Type>::into_last_peer(active, earlier, row);
    return row[0];
  }
  const int self = lanes::self();
  ATOMSMITH_DETAIL_UNROLLED
  for (int span = 2; span <= int{8 * sizeof active}; span *= 2) {
    const Mask below = earlier & (~Mask{0} << (self & -span));
    earlier ^= below;
    const Bits lower = active.shuffle(total, below != 0 ? lanes::highest(below) : self);
    if (below != 0) total = result_of<Op, Type>(lower, total);
  }
  return total;
}

/// The total of the operands of lanes that all have one key, if there is a short way to it. At least the last lane gets
/// it.
template <class Backend, class Op, class Type, class Bits>
ATOMSMITH_DETAIL_FN bool find_total(lane_set<Backend> active, Bits& operand) {
  if constexpr (is_same<Op, known::add> && is_integer<typename Type::value> && !Type::is_encoded && sizeof(Bits) <= 8) {
    // The lanes of a counter all add the same, which the compiler often knows.
    if (!active.any(operand != active.broadcast(operand, active.middle()))) {
      operand = static_cast<Bits>(operand * bits64(Backend::lanes::count(active.members())));
      return true;
    }
  }
  if (active.members() != lane_set<Backend>::whole().members()) return false;
  operand = total_in_last_lane<Backend, Op, Type>(operand);
  return true;
}

/// The operands of the lanes that are `peers`, folded into one update. All of `active` construct it, the lane that
/// `publishes` applies the `total`, and all of them call `finish`.
///
/// Peers must agree on all that the update depends on. The function that they run fixes the operation, type, order
/// and scope, so that leaves run-time values: the address, and the object that the update goes through.
///
/// The two `sync`s make that lane act for its peers: their earlier accesses happen before its atomic, and
/// their later ones after it. Its order then covers them too, since release and acquire are cumulative.
template <class Backend, class Op, class Type, form_id Form = form_id::store>
class folded_update {
  using lanes = typename Backend::lanes;
  using set = lane_set<Backend>;
  using mask = typename lanes::mask;
  using bits = typename Type::bits;

  /// The peers below this lane, and those above it.
  mask earlier_, later_;
  bits total_;

  static ATOMSMITH_DETAIL_FN mask below_self() { return (mask{1} << lanes::self()) - 1; }
  static ATOMSMITH_DETAIL_FN mask above_self() { return ~below_self() << 1; }

  /// The total of one key, if no lane needs its own share of it and there is an instruction.
  ATOMSMITH_DETAIL_FN bool fold_at_once([[maybe_unused]] set active, [[maybe_unused]] bool one_key) {
    if constexpr (Form == form_id::store && folds_at_once<lanes, Op, Type>) {
      if (one_key) total_ = active.template fold<Op, Type>(total_);
      return one_key;
    } else {
      return false;
    }
  }

 public:
  ATOMSMITH_DETAIL_FN folded_update(set active, mask peers, bits operand)
      : earlier_(peers & below_self()), later_(peers & above_self()), total_(operand) {
    if (!fold_at_once(active, peers == active.members())) total_ = scan<Backend, Op, Type>(active, earlier_, operand);
    active.sync();
  }

  /// For a whole warp, in which peers are the neighbours that have one `key`. Finding those costs the same for any
  /// number of keys, unlike `match`.
  ATOMSMITH_DETAIL_FN folded_update(bits64 key, bits operand) : total_(operand) {
    const set all = set::whole();
    const mask starts = all.ballot(all.shuffle(key, lanes::self() - 1) != key) | 1;
    if (Form == form_id::store && starts == 1) {
      earlier_ = below_self();
      later_ = all.members() & above_self();
      if (!fold_at_once(all, true)) total_ = total_in_last_lane<Backend, Op, Type>(operand);
    } else {
      const int first = lanes::highest(starts & ~above_self());
      const mask later_starts = starts & above_self();
      earlier_ = below_self() & (~mask{0} << first);
      later_ = all.members() & above_self() & (later_starts - 1) & ~later_starts;
      total_ = scan_warp<Backend, Op, Type>(operand, first);
    }
    all.sync();
  }

  ATOMSMITH_DETAIL_FN bool publishes() const { return later_ == 0; }
  ATOMSMITH_DETAIL_FN bits total() const { return total_; }

  /// Takes the old value that the publisher got. If the `Form` has one, gives each lane its own.
  ATOMSMITH_DETAIL_FN bits finish(set active, bits old = {}) const {
    active.sync();
    if constexpr (Form != form_id::store) {
      old = active.shuffle(old, later_ != 0 ? lanes::highest(later_) : lanes::self());
      const bits before = active.shuffle(total_, earlier_ != 0 ? lanes::highest(earlier_) : lanes::self());
      if (earlier_ != 0) old = result_of<Op, Type>(old, before);
    }
    return old;
  }
};

}  // namespace atomsmith::detail
