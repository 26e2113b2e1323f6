// Sends terms to the owners of their rows, in bounded memory.
//
// In a round, each rank sorts a stretch of its terms by owner. If that would bring any owner more than it has room
// for, the round goes in several turns: of n turns, each takes every n-th sorted term.
#pragma once

#include "../array/grouping.hpp"
#include "ownership.hpp"

namespace atomsmith::detail::scatter {

/// A binary search for the first number below `end` that `is_late`, as all after it are. Without one it gives `end`.
template <class IsLate>
ATOMSMITH_DETAIL_FN size_t first_that(size_t end, IsLate is_late) {
  size_t first = 0;
  while (first < end) {
    const size_t middle = (first + end) / 2;
    if (is_late(middle)) end = middle;
    else first = middle + 1;
  }
  return first;
}

struct every_term {
  template <class Terms> ATOMSMITH_DETAIL_FN bool operator()(const Terms&, size_t, size_t) const { return true; }
};

/// Keys whose row is the rank that owns a term. They leave out those for which `is_wanted(terms, position, row)` is
/// not.
template <class Terms, class Filter>
struct owner_keys : keys_base {
  using key = size_t;

  Terms terms;
  Filter is_wanted;
  size_t first;
  const size_t* starts;
  /// Ranks for each row, times 2^32.
  bits64 density;

  template <int Count, unsigned How>
  ATOMSMITH_DETAIL_FN array<key, 1> load(size_t number) const {
    const size_t row = scatter::entry_at(terms.keys, first + number).row;
    return {{row != nowhere && is_wanted(terms, first + number, row) ? owner_of(row) : nowhere}};
  }

  static ATOMSMITH_DETAIL_FN bool is_skipped(key loaded) { return loaded == nowhere; }
  static ATOMSMITH_DETAIL_FN bool is_good(key loaded) { return loaded != nowhere; }
  static ATOMSMITH_DETAIL_FN size_t row_of_good(key loaded) { return loaded; }

  ATOMSMITH_DETAIL_FN size_t owner_of(size_t row) const {
    // Where the parts are even, this guess is nearly always right.
    const auto owner = static_cast<size_t>(row * density >> 32);
    if (ATOMSMITH_DETAIL_LIKELY(starts[owner] <= row && row < starts[owner + 1])) return owner;
    return scatter::first_that(size, [&](size_t rank) { return row < starts[rank + 1]; });
  }
};

/// Finds where each owner's sorted entries start, and where the last one's end.
template <class File>
struct finding_bounds {
  grouped_keys sorted;
  size_t count;
  size_t* bounds;

  ATOMSMITH_DETAIL_FN void operator()(size_t owner, size_t) const {
    bounds[owner] = scatter::first_that(count, [&](size_t number) {
      return !sorted.is_good(sorted.entries[number]) || sorted.row_of_good(sorted.entries[number]) >= owner;
    });
  }
};

/// Rows within their owner's part, which travel in 32 bits if all parts allow it.
struct sent_rows {
  void* words;
  bool are_long;

  ATOMSMITH_DETAIL_FN bits64 operator[](size_t slot) const {
    return are_long ? static_cast<const bits64*>(words)[slot] : static_cast<const bits32*>(words)[slot];
  }
  ATOMSMITH_DETAIL_FN void put(size_t slot, size_t row) const {
    if (are_long) static_cast<bits64*>(words)[slot] = row;
    else static_cast<bits32*>(words)[slot] = static_cast<bits32>(row);
  }
};

/// A count sends no values.
template <class Terms>
inline constexpr bool sends_values = !is_same<decltype(Terms::values), ones<typename Terms::value_type>>;

template <class Terms>
struct packing_terms {
  using value = typename Terms::value_type;

  Terms terms;
  grouped_keys sorted;
  size_t first, turn, turns;
  const size_t* starts;
  sent_rows rows;
  value* values;

  ATOMSMITH_DETAIL_FN void operator()(size_t slot, size_t column) const {
    const bits64 entry = sorted.entries[turn + slot * turns];
    const size_t position = first + sorted.position_of(entry);
    if (column == 0) {
      rows.put(slot, terms.keys.row_of_good(scatter::key_at(terms.keys, position)) - starts[sorted.row_of_good(entry)]);
    }
    if constexpr (sends_values<Terms>) {
      const auto bits = terms.template load<1, again>(terms.at(position, column))[0];
      detail::write(values + slot * terms.width + column, detail::bit_cast<value>(bits));
    }
  }
};

/// The bytes that a term takes on its way.
struct sent_bytes {
  template <class Terms>
  sent_bytes(const Terms& terms, const ownership& owners)
      : row(bits64{owners.most_rows} >> 32 != 0 ? 8 : 4),
        values(sends_values<Terms> ? terms.width * sizeof(typename Terms::value_type) : 0) {}

  size_t row, values;
};

/// Each call of `next` that returns true has brought this rank a `batch`, which may be empty. All ranks get as many
/// batches, and have agreed once there are no more.
template <class Peers, class Terms, class Filter = every_term>
class delivery {
  using value = typename Terms::value_type;
  using batch_values = choose_t<sends_values<Terms>, const value*, ones<value>>;

 public:
  scatter::terms<value, checked_keys<sent_rows>, batch_values, decltype(Terms::width)> batch{};

  /// A batch has about so many bytes at most.
  delivery(Peers& on, const ownership& owners, const Terms& terms, size_t bytes, Filter is_wanted = {})
      : on_(on), owners_(owners), terms_(terms), is_wanted_(is_wanted), bytes_(terms, owners) {
    const size_t term_bytes = bytes_.row + bytes_.values;
    if (term_bytes > tuning::most_message_bytes / (on.ranks + 1)) {
      on.stop(scatter_error::bad_argument, "a row has more than 1 GB divided by the number of ranks");
    }
    room_ = most<size_t>(least(bytes, tuning::most_message_bytes - 1) / term_bytes, 1);
    rounds_ = most<size_t>(divided_up(owners.most_terms, room_), 1);
    const size_t most_sent = least(terms.count, room_);
    starts_ = on.template take<size_t>(2 * (on.ranks + 1));
    on.copy(starts_, owners.starts.data(), (on.ranks + 1) * sizeof(size_t));
    entries_ = on.template take<bits64>(most_sent);
    leaving_ = take_room(most_sent);
  }

  /// Whether the first batch is the only one.
  bool is_single() const { return rounds_ == 1 && turns_ == 1; }

  bool next() {
    if (turn_ == turns_ && round_ == rounds_) {
      on_.agree();
      return false;
    }
    if (turn_ == turns_) start_round();
    if (!on_.has_stopped()) take_turn();
    return !on_.has_stopped();
  }

 private:
  struct stretch {
    size_t first, end;
  };

  struct buffer {
    sent_rows rows;
    value* values;
  };

  buffer take_room(size_t count) {
    on_.reserve(count * most(bytes_.row, bytes_.values));
    return {{on_.template take<bits8>(count * bytes_.row), bytes_.row == 8},
            on_.template take<value>(count * bytes_.values / sizeof(value))};
  }

  void start_round() {
    first_ = least(round_ * room_, terms_.count);
    const size_t count = least(terms_.count - first_, room_);
    by_rank bounds(on_.ranks + 1);
    if (count != 0 && on_.is_well()) {
      const bits64 density = (bits64{on_.ranks} << 32) / most<size_t>(owners_.all_rows(), 1);
      const owner_keys<Terms, Filter> keys{{on_.ranks, on_.alarm}, terms_, is_wanted_, first_, starts_, density};
      on_.run([&](auto& local) { sorted_ = scatter::group(local, keys, count, entries_); });
      size_t* const found = starts_ + bounds.size();
      on_.each(extent<one_column>{bounds.size(), {}}, finding_bounds<this_file>{sorted_, count, found});
      on_.copy(bounds.data(), found, bounds.size() * sizeof(size_t));
    }
    sent_.clear();
    for (size_t owner = 0; owner < on_.ranks; ++owner) sent_.push_back({bounds[owner], bounds[owner + 1]});
    received_ = on_.tell(sent_);

    size_t arriving = 0;
    for (const stretch& each : received_) arriving += each.end - each.first;
    // Each rank's share of a turn may be rounded up.
    if (round_ == 0) arrived_ = take_room(least(rounds_ == 1 ? arriving : nowhere, room_ + on_.ranks));
    turns_ = static_cast<size_t>(on_.agree(most<size_t>(divided_up(arriving, room_), 1)));
    turn_ = 0;
    ++round_;
  }

  /// How many of each stretch's entries this turn takes, times so many bytes.
  by_rank shares_of(const ::std::vector<stretch>& stretches, size_t bytes) const {
    const auto before = [&](size_t end) { return (end + turns_ - 1 - turn_) / turns_; };
    by_rank shares;
    for (const stretch& each : stretches) shares.push_back((before(each.end) - before(each.first)) * bytes);
    return shares;
  }

  void take_turn() {
    on_.each(extent<decltype(Terms::width)>{sum_of(shares_of(sent_, 1), on_.ranks), terms_.width},
             packing_terms<Terms>{terms_, sorted_, first_, turn_, turns_, starts_, leaving_.rows, leaving_.values});
    const auto exchange = [&](const void* from, void* to, size_t bytes) {
      on_.exchange(from, shares_of(sent_, bytes), to, shares_of(received_, bytes));
    };
    exchange(leaving_.rows.words, arrived_.rows.words, bytes_.row);
    if constexpr (sends_values<Terms>) {
      exchange(leaving_.values, arrived_.values, bytes_.values);
      batch.values = arrived_.values;
    }
    batch.keys = {{owners_.rows_of(on_.rank), on_.alarm}, arrived_.rows};
    batch.count = sum_of(shares_of(received_, 1), on_.ranks);
    batch.width = terms_.width;
    ++turn_;
  }

  Peers& on_;
  const ownership& owners_;
  Terms terms_;
  Filter is_wanted_;
  sent_bytes bytes_;
  /// The terms of a round, and the first of this one.
  size_t room_, first_ = 0;
  size_t rounds_, round_ = 0, turns_ = 0, turn_ = 0;
  /// The owners' first rows, and then room for the bounds of their entries.
  size_t* starts_;
  bits64* entries_;
  grouped_keys sorted_{};
  buffer leaving_{}, arrived_{};
  ::std::vector<stretch> sent_, received_;
};

}  // namespace atomsmith::detail::scatter
