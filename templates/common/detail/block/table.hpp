// The table in which a block keeps running totals in shared memory.
#pragma once

#include "roll_call.hpp"
#include "typed_operation.hpp"

namespace atomsmith {

/// As a `block_combiner`'s `Slots`: its constructor takes the table's memory and its size.
inline constexpr unsigned dynamic_slots = ~0U;

namespace detail {

/// Each key may have a copy of its slot for each bank of shared memory.
inline constexpr unsigned most_copies = 32;

/// With this many keys in a table, warps seldom meet in a slot.
inline constexpr unsigned many_keys = 2048;

/// How a total is taken from a table.
enum class taking {
  /// Between two barriers. The slot is left blank.
  quietly,
  /// The same while other threads may be folding into it.
  in_use,
};

/// A view of slots that hold `Width` values each. They lie a column at a time, so that neighbouring slots are in
/// different banks. `Rounding` is a policy tag.
template <class Op, class T, class Rounding, unsigned Width = 1, unsigned Slots = dynamic_slots>
class table {
  using operation = typed_operation<Op, T>;
  using bits = typename operation::bits;
  using unread = tag<family::policy, Rounding::id | unread_bit>;
  using update_call =
      amended_t<default_call<thread_scope_block>, order::relaxed_t, space::shared_t, form::store_t, unread>;
  static constexpr lowering way =
      lowering_v<Op, T, target::current, scope::block_t, space::shared_t, form::store_t, Rounding>;
  static constexpr bool carries = adds_in_halves<backend::target, Op, typename operation::type, update_call>();

  /// Whether to take a method of the spec that is built on this `Primitive`.
  template <class Primitive>
  static ATOMSMITH_DETAIL_CONSTEXPR bool takes(table_algorithm algorithm) {
    constexpr bool suits = operation::has_identity && !operation::by_field && !operation::is_guarded;
    // The loop of an idempotent operation mostly ends at its read, whereas a rewrite branches for each update.
    const bool gains = operation::idempotent ? way == lowering::rewrite && algorithm == table_algorithm::overlap
                                             : way == lowering::cas_loop;
    return gains && !carries && suits && has_lanes<backend> && sizeof(bits) >= 4 &&
           is_native_v<Primitive, bits, target::current, scope::block_t, space::shared_t> &&
           offers<Op>(algorithm, operation::type::id);
  }

 public:
  static constexpr bool overlaps = takes<op::compare_exchange>(table_algorithm::overlap);
  using slot_type = typename operation::slot;
  /// Whether an update takes no loop. Shared memory then sorts out collisions faster than lanes could.
  static constexpr bool never_loops = way == lowering::native || carries;

  ATOMSMITH_DETAIL_FN table(slot_type* values, unsigned count) : values_(values), slots_(count) {}

  ATOMSMITH_DETAIL_FN unsigned capacity() const { return Slots == dynamic_slots ? slots_ : Slots; }
  ATOMSMITH_DETAIL_FN slot_type* value(unsigned slot, unsigned column = 0) const {
    return values_ + (column * capacity() + slot);
  }

  /// What an empty slot holds. Without an identity, one bit pattern is set aside to mean "nothing yet".
  static ATOMSMITH_DETAIL_FN slot_type blank() {
    if constexpr (operation::is_guarded) return {};
    else if constexpr (operation::has_identity) return operation::identity();
    else return static_cast<bits>(~bits{});
  }

  /// A barrier must follow.
  ATOMSMITH_DETAIL_FN void clear(crew present) const {
    for (unsigned slot = present.rank; slot < capacity(); slot += present.size) {
      for (unsigned column = 0; column < Width; ++column) *value(slot, column) = blank();
    }
  }

  /// Any threads may call it at once. It returns false if the result looks blank. That would be lost, so the caller
  /// must pass a `blank` on.
  ATOMSMITH_DETAIL_FN bool fold(unsigned slot, unsigned column, bits operand,
                                [[maybe_unused]] bool has_many_keys) const {
    slot_type* const cell = value(slot, column);
    if constexpr (operation::is_guarded) {
      cell->template fold<Op, typename operation::type>(operand);
    } else if constexpr (operation::has_identity) {
      if constexpr (takes<op::exchange>(table_algorithm::swap)) {
        if (has_many_keys) return fold_by_swapping(cell, operand), true;
      }
      // Most updates leave a field's minimum or maximum as it is, and a read is cheaper than their atomic.
      using reading = choose_t<operation::by_field, read_first, tag<family::policy, 0U>>;
      ::atomsmith::store_op<Op>(reinterpret_cast<T*>(cell), detail::bit_cast<T>(operand), order::relaxed, scope::block,
                                space::shared, unread{}, reading{});
    } else {
      const auto apply = [operand](bits old) { return old == blank() ? operand : operation::apply(old, operand); };
      return apply(::atomsmith::fetch_update(cell, apply, order::relaxed, scope::block, space::shared)) != blank();
    }
    return true;
  }

  /// Where the table `overlaps`, makes one attempt to fold each operand that `is_due`, and clears that flag if it
  /// succeeds. A loop would wait for each load and swap in turn. A place is a slot, plus `capacity()` for each column
  /// before it. One that is not due is swapped with its own value, which costs less than a branch.
  template <int Count>
  ATOMSMITH_DETAIL_FN void try_together(const array<unsigned, Count>& places, const array<bits, Count>& operands,
                                        array<bool, Count>& is_due) const {
    using step = typename update_call::template step<memory_order::relaxed>;
    array<bits, Count> seen;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) seen[k] = load_bits<backend, step>(values_ + places[k]);
    array<bits, Count> found = seen;
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) {
      swap_word<backend, step>(values_ + places[k], found[k],
                               is_due[k] ? operation::apply(seen[k], operands[k]) : seen[k]);
    }
    ATOMSMITH_DETAIL_UNROLLED
    for (int k = 0; k < Count; ++k) is_due[k] = is_due[k] && found[k] != seen[k];
  }

  template <taking How>
  ATOMSMITH_DETAIL_FN slot_type take(unsigned slot, unsigned column = 0) const {
    slot_type* const cell = value(slot, column);
    if constexpr (How == taking::quietly) {
      const slot_type held = *cell;
      *cell = blank();
      return held;
    } else if constexpr (operation::is_guarded) {
      return cell->take_out();
    } else {
      // What is wider than the target's atomics is updated a field at a time, and so may be taken in pieces.
      constexpr size_t widest = is_available<backend, bits128> ? 16 : 8;
      using piece = bits_t<(alignof(bits) < widest ? alignof(bits) : widest)>;
      auto pieces = detail::bit_cast<array<piece, sizeof(bits) / sizeof(piece)>>(blank());
      auto* next = static_cast<piece*>(static_cast<void*>(cell));
      ATOMSMITH_DETAIL_UNROLLED
      for (piece& each : pieces.items) {
        each = ::atomsmith::exchange(next++, each, order::relaxed, scope::block, space::shared);
      }
      return detail::bit_cast<bits>(pieces);
    }
  }

  /// Takes the `total` of the slots of one `entry`, which has a power of two of `copies`. False if there is none.
  template <taking How>
  ATOMSMITH_DETAIL_FN bool take_total(unsigned entry, unsigned copies, unsigned column, bits& total) const {
    bool used = false;
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned copy = 0; copy < copies; ++copy) {
      // Neighbouring entries start at different copies, and so in different banks.
      const slot_type part = take<How>(entry * copies + ((entry + copy) & (copies - 1)), column);
      if (part == blank()) continue;
      total = used ? operation::apply(total, part) : static_cast<bits>(part);
      used = true;
    }
    return used;
  }

 private:
  /// Two exchanges are quicker than a load and a compare-exchange. They take the cell's value out and put the result
  /// in. Whatever another thread has put there meanwhile comes back, as the next value to fold.
  static ATOMSMITH_DETAIL_FN void fold_by_swapping(bits* cell, bits operand) {
    const auto swap = [cell](bits given) {
      return ::atomsmith::exchange(cell, given, order::relaxed, scope::block, space::shared);
    };
    do {
      operand = swap(operation::apply(swap(operation::identity()), operand));
    } while (operand != operation::identity());
  }

  slot_type* values_;
  unsigned slots_;
};

}  // namespace detail
}  // namespace atomsmith
