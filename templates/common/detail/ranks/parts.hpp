// Moves arrays that have a part for each owner: partial results to their owners, and finished rows back to all.
#pragma once

#include "ownership.hpp"

namespace atomsmith::detail::scatter {

/// Cuts an array into rounds, each of which takes a bounded stretch of every owner's part.
template <class Peers>
class rounds_of_parts {
 public:
  /// The parts' rows have so many items of so many bytes.
  rounds_of_parts(Peers& on, const ownership& owners, size_t width, size_t item_bytes)
      : on_(on),
        owners_(owners),
        row_bytes_(width * item_bytes),
        step_(most<size_t>(on.constants.message_bytes / on.ranks / item_bytes, 1) * item_bytes) {}

  size_t count() const { return divided_up(owners_.most_rows * row_bytes_, step_); }
  /// The most that this rank sends or receives in a round.
  size_t most_bytes() const { return most(least(owners_.all_rows() * row_bytes_, step_ * on_.ranks), most_received()); }
  size_t most_received() const { return bytes_of(on_.rank, 0) * on_.ranks; }
  /// A single round is the array itself, and needs no buffer.
  size_t buffer_bytes() const { return count() > 1 ? most_bytes() : 0; }

  /// Within an owner's part.
  size_t offset_of(size_t round) const { return round * step_; }

  by_rank bytes_of(size_t round) const {
    by_rank bytes(on_.ranks);
    for (size_t owner = 0; owner < on_.ranks; ++owner) bytes[owner] = bytes_of(owner, round);
    return bytes;
  }

  /// Calls `use(owner, offset in the array, offset in the round, bytes)` for each stretch.
  template <class Use>
  void each_stretch(size_t round, Use use) const {
    for (size_t owner = 0, packed = 0; owner < on_.ranks; packed += bytes_of(owner++, round)) {
      const size_t bytes = bytes_of(owner, round);
      if (bytes != 0) use(owner, owners_.starts[owner] * row_bytes_ + offset_of(round), packed, bytes);
    }
  }

 private:
  size_t bytes_of(size_t owner, size_t round) const {
    const size_t part = owners_.rows_of(owner) * row_bytes_;
    return least(part - least(part, offset_of(round)), step_);
  }

  Peers& on_;
  const ownership& owners_;
  size_t row_bytes_, step_;
};

/// Reduces the partial results of all ranks into an owner's totals, in the order of the ranks.
template <class Op, class Total, bool OnGpu, class File = this_file>
struct merging_partials {
  using operation = typed_operation<Op, Total>;
  using bits = typename operation::bits;
  /// A CPU takes a cache line at a time, in vector instructions.
  static constexpr int length = OnGpu || sizeof(Total) > 8 ? 1 : 64 / sizeof(Total);

  Total* totals;
  const Total* partials;
  size_t cells, ranks;

  ATOMSMITH_DETAIL_FN void operator()(size_t number, size_t) const {
    const size_t first = number * length;
    if (first + length <= cells) return merge<length>(first);
    for (size_t cell = first; cell < cells; ++cell) merge<1>(cell);
  }

  template <int Count>
  ATOMSMITH_DETAIL_FN void merge(size_t first) const {
    for (size_t rank = 0; rank < ranks; ++rank) {
      const auto loaded = scatter::load_items<Total, bits, Count, again>(partials, rank * cells + first);
      for (int k = 0; k < Count; ++k) {
        Total* const total = totals + first + k;
        if constexpr (!OnGpu) scatter::apply_privately<Op>(total, loaded[k]);
        else detail::write(total, detail::bit_cast<Total>(operation::apply(detail::bit_cast<bits>(*total), loaded[k])));
      }
    }
  }
};

/// `all` has this rank's totals for every row, and `own` gets those of all ranks for the rows that this one owns.
template <class Peers, class Totals>
void merge_at_owners(Peers& on, const ownership& owners, const Totals& own, const Totals& all) {
  size_t most_bytes = 0, most_received = 0, buffer_bytes = 0;
  own.each_array(all, [&](auto, auto* totals, auto*, size_t width) {
    const rounds_of_parts<Peers> rounds(on, owners, width, sizeof *totals);
    most_bytes = most(most_bytes, rounds.most_bytes());
    most_received = most(most_received, rounds.most_received());
    buffer_bytes = most(buffer_bytes, rounds.buffer_bytes());
  });
  const typename Peers::memory_scope scope{on};
  bits8* const buffer = on.template take<bits8>(buffer_bytes);
  void* const received = on.template take<bits8>(most_received);
  on.reserve(most_bytes);
  on.agree();

  own.each_array(all, [&](auto operation, auto* totals, auto* partials, size_t width) {
    using total = bare_t<decltype(*totals)>;
    using merging = merging_partials<typename decltype(operation)::type, total, Peers::is_gpu>;
    const rounds_of_parts<Peers> rounds(on, owners, width, sizeof(total));
    const auto* const array = static_cast<const bits8*>(static_cast<const void*>(partials));
    for (size_t round = 0; round < rounds.count() && !on.has_stopped(); ++round) {
      if (rounds.count() > 1) {
        rounds.each_stretch(round, [&](size_t, size_t offset, size_t packed, size_t bytes) {
          on.copy(buffer + packed, array + offset, bytes);
        });
      }
      const by_rank sent = rounds.bytes_of(round);
      on.exchange(rounds.count() > 1 ? buffer : array, sent, received, by_rank(on.ranks, sent[on.rank]));
      const size_t cells = sent[on.rank] / sizeof(total);
      if (cells == 0) continue;
      on.each(
          extent<one_column>{divided_up(cells, merging::length), {}, merging::length * on.ranks},
          merging{totals + rounds.offset_of(round) / sizeof(total), static_cast<total*>(received), cells, on.ranks});
    }
  });
}

/// Gives every rank the rows that the others own. It takes its memory when it is made.
template <class Peers>
class sharing {
 public:
  sharing(Peers& on, const ownership& owners, size_t row_bytes)
      : on_(on), rounds_(on, owners, row_bytes, 1), buffer_(on.template take<bits8>(rounds_.buffer_bytes())) {
    on.reserve(rounds_.most_bytes());
  }

  void operator()(void* out) const {
    auto* const array = static_cast<bits8*>(out);
    if (rounds_.count() == 1) return on_.share(array, rounds_.bytes_of(0));
    for (size_t round = 0; round < rounds_.count() && !on_.has_stopped(); ++round) {
      rounds_.each_stretch(round, [&](size_t owner, size_t offset, size_t packed, size_t bytes) {
        if (owner == on_.rank) on_.copy(buffer_ + packed, array + offset, bytes);
      });
      on_.share(buffer_, rounds_.bytes_of(round));
      rounds_.each_stretch(round, [&](size_t owner, size_t offset, size_t packed, size_t bytes) {
        if (owner != on_.rank) on_.copy(array + offset, buffer_ + packed, bytes);
      });
    }
  }

 private:
  Peers& on_;
  rounds_of_parts<Peers> rounds_;
  bits8* buffer_;
};

}  // namespace atomsmith::detail::scatter
