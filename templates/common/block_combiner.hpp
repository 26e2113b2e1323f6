/// @file
/// `block_combiner`, which absorbs a block's updates to hot addresses in shared memory.
#pragma once

#include "detail/api/row_values.hpp"
#include "detail/block/combiner_output.hpp"
#include "detail/block/slot_owners.hpp"
#include "detail/block/table_memory.hpp"
#include "span.hpp"

namespace atomsmith {

/// Among a `block_combiner`'s `Options`: its table holds this floating-point type. By default, that is at least
/// `float`.
template <class Wide>
struct accumulate_in {};

namespace detail {

/// What one key has: a value, or a row of them.
template <class T>
struct row_of {
  using element = T;
  static constexpr unsigned width = 1;
};

template <class T, size_t Width>
struct row_of<T[Width]> {
  using is_row = void;
  using element = T;
  static constexpr auto width = static_cast<unsigned>(Width);
};

/// 2,048, or fewer for a large struct or a widened row, so that the table fits the 48 KB of a kernel's static shared
/// memory.
template <class Op, class T>
ATOMSMITH_DETAIL_CONSTEXPR unsigned default_slots() {
  using element = typename row_of<T>::element;
  using accumulator = detail::accumulator_t<Op, element, float>;
  constexpr bool widens = !detail::is_same<accumulator, element>;
  unsigned count = 2048;
  // Otherwise the header for `T` may be yet to come.
  if constexpr (widens || formula<Op>::takes_structs) {
    constexpr size_t bytes = sizeof(typename detail::typed_operation<Op, accumulator>::slot);
    while ((widens || bytes > 16) && count > 1 &&
           count * (bytes * row_of<T>::width + sizeof(unsigned)) > size_t{47} * 1024) {
      count /= 2;
    }
  }
  return count;
}

/// The type of the first `accumulate_in` among the options.
template <class Default, class... Options> struct asked_accumulator : type_is<Default> {};
template <class Default, class Option, class... Rest> struct asked_accumulator<Default, Option, Rest...>
    : asked_accumulator<Default, Rest...> {};
template <class Default, class Wide, class... Rest> struct asked_accumulator<Default, accumulate_in<Wide>, Rest...>
    : type_is<Wide> {};

}  // namespace detail

/// Reduces values into `out[key]`, as relaxed `store_op<Op>` calls would, with far fewer global atomics.
///
///     using combiner = block_combiner<op::add, float>;
///     __shared__ combiner::storage table;
///     combiner sums(table, out);                   // every thread of the block
///     for (...) sums.update(keys[i], values[i]);   // any threads
///     sums.flush();                                // every thread of the block
///
/// Repeats of a key are folded in the thread, then in the warp, then in the table. The first key to reach
/// a slot keeps it until the flush, and other keys go straight to `out`.
///
/// If `T` is an array such as `float[3]`, each key has a row, at `out + 3 * key`. `Options` are `accumulate_in`, and
/// the types of scope, space and policy tags for the updates to `out`; the scope is `device` by default.
///
/// If the size of `T` is no power of two up to 16 bytes, and `Op` does not go by field, `out` is `{cells, lock_table}`.
template <class Op, class T, unsigned Slots = detail::default_slots<Op, T>(), class... Options>
class block_combiner {
  using element = typename detail::row_of<T>::element;
  using asked = typename detail::asked_accumulator<detail::accumulator_t<Op, element, float>, Options...>::type;
  using options = detail::option_list<detail::besides_tags<accumulate_in<asked>>, Options...>;
  using tags = detail::tags_of<typename options::template call<detail::default_call<thread_scope_device>>>;
  /// A table in a thread's own memory has room for more than the `storage` has.
  using accumulator =
      detail::choose_t<detail::backend::threads_are_alone, detail::accumulator_t<Op, asked, double>, asked>;
  using on_output = detail::typed_operation<Op, element>;
  using operation = detail::typed_operation<Op, accumulator>;
  using bits = typename operation::bits;
  using slot_type = typename operation::slot;
  using output = detail::output_of<element, on_output::needs_lock>;
  using launch = detail::launch;
  using warp = detail::this_warp<detail::backend>;

  static constexpr unsigned width = detail::row_of<T>::width;
  using table_type = detail::table<Op, accumulator, typename tags::rounding, width, Slots>;
  using given_slot = typename detail::typed_operation<Op, asked>::slot;
  using given_memory = detail::table_memory<given_slot, width, Slots>;
  using own_memory = detail::table_memory<slot_type, width, Slots>;
  using memory_item = detail::choose_t<Slots == dynamic_slots, slot_type, own_memory>;
  static constexpr bool widens = !detail::is_same<accumulator, element>;

  static_assert(Slots == dynamic_slots || (Slots > 0 && (Slots & (Slots - 1)) == 0),
                "Slots must be a power of two, or dynamic_slots");
  static_assert(options::orders == 0, "a block_combiner is always relaxed");
  /// A sum of encoded operands can saturate where the operands one by one would not, so those go straight out
  /// unless the table is wider.
  static constexpr bool folds = operation::associative && (on_output::associative || (widens && operation::is_sum));
  static_assert((folds || on_output::is_encoded) && on_output::commutative && operation::commutative,
                "a block_combiner needs an operation that is associative and commutative");
  static_assert(!on_output::takes_offsets, "a block_combiner cannot add offsets to pointers");
  static_assert(detail::typed_operation<Op, asked>::template can_hold<element>,
                "accumulate_in takes float or double, or a vector of as many, for floats that are no wider");

 public:
  using size_type = detail::size_t;

  /// The table, unless `Slots` is `dynamic_slots`. It must be `__shared__`, and needs no initialisation.
  class storage {
    friend block_combiner;
    static_assert(Slots != dynamic_slots, "with dynamic_slots, give the constructor memory and its size");
    given_memory memory_;
  };

  /// Clears the table. Every thread of the block that has not returned must take part. `size` promises that every key
  /// is below it. Up to `Slots`, each key then has slots of its own, as many as fit, so that lanes seldom meet.
  ATOMSMITH_DETAIL_FN block_combiner(storage& table, output out, size_type size = ~size_type{0})
      : home_(&table.memory_, 1), out_(out) {
    start(home_.items->layout(), size);
  }

  /// The same for `dynamic_slots`, with a table in any number of `bytes` of shared `memory`.
  template <bool Dynamic = Slots == dynamic_slots>
  ATOMSMITH_DETAIL_FN block_combiner(void* memory, size_type bytes, output out, size_type size = ~size_type{0})
      : home_(memory, bytes / sizeof(given_slot) + 1), out_(out) {
    static_assert(Dynamic, "only with dynamic_slots does the constructor take memory and its size");
    if constexpr (Dynamic) {
      start(own_memory::layout(home_.items, bytes * (sizeof(slot_type) / sizeof(given_slot)), size), size);
    }
  }

  /// For `dynamic_slots`: the bytes, aligned to 16, in which each of `size` keys has a slot of its own.
  template <bool Dynamic = Slots == dynamic_slots>
  static ATOMSMITH_DETAIL_CONSTEXPR size_type bytes_for(size_type size) {
    static_assert(Dynamic, "without dynamic_slots, the table takes sizeof(storage)");
    return given_memory::bytes_for(size);
  }

  /// It holds an update in registers, which a copy would lose or repeat.
  block_combiner(const block_combiner&) = delete;
  block_combiner& operator=(const block_combiner&) = delete;

  /// A thread that leaves with updates that were not flushed applies them, which is slower than a `flush`.
  ATOMSMITH_DETAIL_FN ~block_combiner() {
    if (ATOMSMITH_DETAIL_LIKELY(!has_updates_)) return;
    if constexpr (holds) absorb(held_key_, held_, true, false);
    const detail::crew leaving = warp::gather();
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned cell = leaving.rank; cell < table_.capacity() / copies_ * width; cell += leaving.size) {
      drain<detail::taking::in_use>(cell / width, cell % width);
    }
  }

  /// Reduces `value` into `out[key]`, at the latest when `flush` is called or the combiner is destroyed.
  ATOMSMITH_DETAIL_FN void update(size_type key, element value) {
    static_assert(width == 1, "a block_combiner of rows takes an array of values");
    const element row[] = {value};
    take(key, row);
  }

  /// The same for a row. Its values must convert to the elements of `T`.
  template <class Value = element, size_type Count, class Row = T, class = typename detail::row_of<Row>::is_row>
  ATOMSMITH_DETAIL_FN void update(size_type key, const Value (&row)[Count]) {
    static_assert(Count == width, "a row must have as many values as the block_combiner's T");
    take(key, row);
  }

  /// The same for a row in a `std::array`, libcu++'s or a vector such as `float3`.
  template <class Values, class = detail::require_t<(width > 1 && detail::row_shape<Values>::count > 0)>>
  ATOMSMITH_DETAIL_FN void update(size_type key, const Values& row) {
    update(key, detail::as_row(row).items);
  }

  /// Applies all pending updates to the output array and empties the table. Every thread of the block that has not
  /// returned must take part.
  ATOMSMITH_DETAIL_FN void flush() {
    release_held(false);
    has_updates_ = false;
    misses_ = 0;
    const detail::crew present = meet();
    // In the order of `out`, so that neighbouring threads update neighbouring cells.
    const unsigned cells = table_.capacity() / copies_ * width;
    if (direct_ && copies_ == 1) {
      // Such a table is large, and all blocks have the same keys. Each starts elsewhere, so that they seldom meet.
      const unsigned shift = static_cast<unsigned>(launch::block()) * 2048 % (cells + 1) / 32 * 32;
      for (unsigned i = present.rank; i < cells; i += present.size) {
        const unsigned cell = i + shift < cells ? i + shift : i + shift - cells;
        const slot_type value = table_.template take<detail::taking::quietly>(cell / width, cell % width);
        if (value != table_type::blank()) pass_on(cell / width, cell % width, value);
      }
    } else {
      for (unsigned cell = present.rank; cell < cells; cell += present.size) {
        drain<detail::taking::quietly>(cell / width, cell % width);
      }
    }
    if (!direct_) {
      if constexpr (width > 1) launch::sync_block();
      clear_owners(present);
    }
    launch::sync_block();
  }

 private:
  /// Whether a thread keeps its latest update until the key changes. A long row would take too many registers.
  /// So would a shorter struct that goes by field, whose update is all inlined.
  static constexpr bool holds = sizeof(bits) * width <= (operation::by_field ? 16 : 32);

  // Keys that do not come back gain nothing from a slot. So a thread that has found none of its last `patience` keys
  // in the table steps aside: it claims a slot only once in a `probing_period`. In between it still looks, unless
  // the keys come in runs.
  static constexpr unsigned patience = 4;
  static constexpr unsigned probing_period = 16;

  /// A `float` would stop growing in a long run of a block. So one update in this many also moves its slot's total on
  /// to `out`. A narrow `out` rounds coarsely, and gets that far less often. Both are primes, so that no period of the
  /// keys falls in with them.
  static constexpr unsigned spill_period = widens ? 1'048'573 : 4093;
  static constexpr bool can_stall = detail::stalls_before<Op, accumulator, double> && !operation::is_guarded;

  template <class Cell, class Space>
  static constexpr bool is_native_in =
      is_native_v<Op, Cell, target::current, scope::block_t, Space, form::store_t, typename tags::rounding>;

  ATOMSMITH_DETAIL_FN void start(detail::table_layout<slot_type> layout, size_type size) {
    table_ = {layout.values, layout.slot_count};
    slot_bits_ = layout.slot_bits;
    direct_ = size <= table_.capacity();
    copies_ = copies_for(size);
    // The threads take turns, so that the block as a whole keeps the period.
    if constexpr (can_stall) until_spill_ = (launch::thread() + 1) * (spill_period / launch::threads());
    const detail::crew present = meet();
    table_.clear(present);
    if (!direct_) clear_owners(present);
    launch::sync_block();
  }

  /// Worked out at each use, which spares a kernel two registers.
  ATOMSMITH_DETAIL_FN detail::slot_owners<Slots> owners() const {
    if constexpr (Slots != dynamic_slots) return {home_.items->owners, 0};
    else return {static_cast<unsigned*>(static_cast<void*>(table_.value(0, width))), slot_bits_};
  }

  ATOMSMITH_DETAIL_FN unsigned copies_for(size_type size) const {
    unsigned copies = detail::most_copies;
    while (copies > 1 && (size > table_.capacity() / copies || copies > table_.capacity())) copies /= 2;
    return copies;
  }

  /// A barrier, which also tells which threads there still are.
  ATOMSMITH_DETAIL_FN detail::crew meet() const {
    if (!detail::backend::threads_are_alone && table_.capacity() != 0) {
      // A dynamic table may have no owners, but its values are aligned.
      return detail::roll_call(Slots == dynamic_slots ? static_cast<unsigned*>(static_cast<void*>(table_.value(0)))
                                                      : owners().owners);
    }
    launch::sync_block();
    return {0, 1};
  }

  ATOMSMITH_DETAIL_FN void clear_owners(detail::crew present) const {
    for (unsigned slot = present.rank; slot < table_.capacity(); slot += present.size) owners().owners[slot] = 0;
  }

  /// Passes on the total of the copies of one value, and clears them.
  template <detail::taking How>
  ATOMSMITH_DETAIL_FN void drain(unsigned entry, unsigned column) const {
    bits total{};
    if (table_.template take_total<How>(entry, copies_, column, total)) {
      pass_on(direct_ ? entry : owners().key_in(entry), column, total);
    }
  }

  template <class Value>
  ATOMSMITH_DETAIL_FN void take(size_type key, const Value* row) {
    [[maybe_unused]] bits values[width];
    ATOMSMITH_DETAIL_UNROLLED
    for (unsigned column = 0; column < width; ++column) {
      const element value = row[column];
      const auto given = detail::bit_cast<typename on_output::bits>(value);
      if constexpr (folds) values[column] = operation::template converted_from<element>(given);
      else write_out(key, column, given);
    }
    if constexpr (folds) {
      const warp lanes{};
      const bool spills = can_stall && --until_spill_ == 0;
      if (spills) until_spill_ = spill_period;
      if constexpr (holds) hold(key, values, spills);
      else release(key, values, spills);
      has_updates_ = true;
      lanes.rejoin();
    }
  }

  ATOMSMITH_DETAIL_FN void hold(size_type key, const bits (&values)[width], bool spills) {
    if (has_updates_ && key == held_key_ && !spills) {
      ATOMSMITH_DETAIL_UNROLLED
      for (unsigned column = 0; column < width; ++column) {
        held_[column] = operation::apply(held_[column], values[column]);
      }
    } else {
      release_held(spills);
      held_key_ = key;
      ATOMSMITH_DETAIL_UNROLLED
      for (unsigned column = 0; column < width; ++column) held_[column] = values[column];
    }
  }

  ATOMSMITH_DETAIL_FN void release_held([[maybe_unused]] bool spills) {
    if constexpr (holds) {
      if (has_updates_) release(held_key_, held_, spills);
    }
  }

  /// Takes an update out of the thread, and folds it with those of other lanes if that pays.
  ATOMSMITH_DETAIL_FN void release(size_type key, bits (&values)[width], bool spills) {
    // An update that bypasses the table would also lose the wider type.
    const bool may_claim = widens || direct_ || misses_ < patience || misses_ % probing_period == 0;
    ++misses_;
    // Shared memory sorts out a few collisions, or those of a native instruction, faster than lanes could.
    const bool harmless = (direct_ && table_type::never_loops) || copies_ >= 8;
    // A table's address tells its combiner from others, unless the table takes no room.
    if (!harmless && table_.capacity() != 0) {
      const auto sample = warp::sample(key * sizeof(T));
      if (!ATOMSMITH_DETAIL_LIKELY(!sample.is_crowded())) {
        // So does global memory with short sorted runs, which seldom come back to find a slot.
        constexpr bool spares_runs = !widens && is_native_in<element, space::global_t>;
        const bool spared = spares_runs && !direct_ && sample.is_sorted_and_short();
        const bool in_runs = spared || sample.is_in_runs();
        // Lanes may have chosen different combiners at run time.
        if (!spared && !warp::fold<Op, typename operation::type>(key, table_.value(0, 0), in_runs, values)) return;
        if (in_runs && !may_claim) return pass_on(key, values);
      }
    }
    absorb(key, values, may_claim, spills);
  }

  ATOMSMITH_DETAIL_FN void absorb(size_type key, bits (&values)[width], bool may_claim, [[maybe_unused]] bool spills) {
    unsigned slot = static_cast<unsigned>(key) * copies_ + (launch::thread() & (copies_ - 1));
    const auto found = direct_                  ? detail::lookup::present
                       : table_.capacity() == 0 ? detail::lookup::absent
                                                : owners().find(key, may_claim, slot);
    if (found == detail::lookup::present) misses_ = 0;
    if (found != detail::lookup::absent) {
      fold_into(slot, key, values);
      if (ATOMSMITH_DETAIL_LIKELY(!spills)) return;
      if constexpr (can_stall) {
        ATOMSMITH_DETAIL_UNROLLED
        for (unsigned column = 0; column < width; ++column) {
          values[column] = table_.template take<detail::taking::in_use>(slot, column);
        }
      }
    }
    pass_on(key, values);
  }

  ATOMSMITH_DETAIL_FN void fold_into(unsigned slot, size_type key, const bits (&values)[width]) const {
    constexpr bool overlaps = table_type::overlaps && width > 1 && holds;
    detail::array<bool, int{width}> is_due;
    detail::array<unsigned, int{width}> places;
    ATOMSMITH_DETAIL_UNROLLED
    for (int column = 0; column < int{width}; ++column) {
      is_due[column] = true;
      places[column] = slot + static_cast<unsigned>(column) * table_.capacity();
    }
    if constexpr (overlaps) {
      table_.try_together(places, detail::bit_cast<detail::array<bits, int{width}>>(values), is_due);
    }
    ATOMSMITH_DETAIL_UNROLLED
    for (unsigned column = 0; column < width; ++column) {
      if (!is_due.items[column] || table_.fold(slot, column, values[column], !overlaps && has_many_keys())) continue;
      pass_on(key, column, table_type::blank());
    }
  }

  /// A table that needs look-ups is for skewed keys, and so for few.
  ATOMSMITH_DETAIL_FN bool has_many_keys() const { return direct_ && table_.capacity() >= detail::many_keys * copies_; }

  ATOMSMITH_DETAIL_FN void pass_on(size_type key, const bits (&values)[width]) const {
    // A span uses vector instructions. Those never read first, and a write that is skipped is cheaper than any.
    if constexpr (width > 1 && sizeof(element) <= 4 && on_output::associative && !on_output::idempotent &&
                  !on_output::needs_lock) {
      detail::array<typename on_output::bits, int{width}> narrowed;
      ATOMSMITH_DETAIL_UNROLLED
      for (int column = 0; column < int{width}; ++column) {
        narrowed[column] = on_output::template converted_from<accumulator>(values[column]);
      }
      const auto operands = detail::bit_cast<detail::array<element, int{width}>>(narrowed);
      atomic_span<element>(out_ + key * width, width)
          .template store_op<Op>(0, operands.items, width, order::relaxed, typename tags::scope{},
                                 typename tags::space{}, typename tags::policies{});
    } else {
      ATOMSMITH_DETAIL_UNROLLED
      for (unsigned column = 0; column < width; ++column) pass_on(key, column, values[column]);
    }
  }

  ATOMSMITH_DETAIL_FN void pass_on(size_type key, unsigned column, bits value) const {
    if constexpr (on_output::associative || !folds) {
      write_out(key, column, on_output::template converted_from<accumulator>(value));
    } else {
      // The total may not fit a cell, though the result does.
      const auto add_total = [value](typename on_output::bits old) {
        return on_output::template converted_from<accumulator>(
            operation::apply(operation::template converted_from<element>(old), value));
      };
      auto* const cell = reinterpret_cast<typename on_output::bits*>(out_ + (key * width + column));
      ::atomsmith::fetch_update(cell, add_total, order::relaxed, typename tags::scope{}, typename tags::space{});
    }
  }

  ATOMSMITH_DETAIL_FN void write_out(size_type key, unsigned column, typename on_output::bits value) const {
    if constexpr (on_output::needs_lock) {
      out_.template reduce<Op, typename tags::scope>(key * width + column, detail::bit_cast<element>(value));
    } else {
      ::atomsmith::store_op<Op>(out_ + (key * width + column), detail::bit_cast<element>(value), order::relaxed,
                                typename tags::scope{}, typename tags::space{}, typename tags::policies{},
                                detail::read_first{});
    }
  }

  detail::table_home<memory_item> home_;
  table_type table_{nullptr, 0};
  unsigned slot_bits_ = 0;
  output out_;
  /// Whether every key has slots of its own, and needs no look-up.
  bool direct_ = false;
  /// Whether this thread has made an update since the last flush. If it `holds` any, it then has one.
  bool has_updates_ = false;
  /// How many updates this thread has released since it last found its key in the table.
  unsigned char misses_ = 0;
  unsigned copies_ = 1;
  unsigned until_spill_ = 0;
  size_type held_key_ = 0;
  bits held_[holds ? width : 1]{};
};

}  // namespace atomsmith
