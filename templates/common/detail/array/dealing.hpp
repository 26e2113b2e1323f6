// A CPU's method for a large output. Each thread owns some of its rows. In each round, the threads deal a stretch of
// the terms to their owners, and then each takes what it was dealt.
#pragma once

#include "sinks.hpp"

namespace atomsmith::detail::scatter {

template <class Cargo>
class dealing {
 public:
  /// Most of the time goes into moving terms between the cores' caches, so a row has only 32 bits.
  struct term {
    bits32 row;
    Cargo cargo;
  };
  static constexpr bits64 most_rows = bits64{1} << 32;
  /// How far past a box's end a pointer may go.
  static constexpr size_t slack = 1024 / sizeof(term) + 1;

  /// Rows are owned in blocks of two cache lines or more, which are spread so that a busy part of the output is shared.
  template <class Executor>
  dealing(Executor& on, size_t threads, size_t count, const void* cells, size_t row_bytes)
      : threads_(threads),
        count_(count),
        box_(divided_up(least(divided_up(count, threads) * 5 / 4, on.constants.dealt_per_thread), threads) + slack),
        block_bits_(bit_length(block_bytes / row_bytes | 1) - 1),
        skew_(address_value(cells) % block_bytes / row_bytes),
        ends_each_(divided_up(threads, block_bytes) * block_bytes),
        terms_(on.template take<term>(threads * threads * box_ + slack)),
        ends_(on.template take<term*>(threads * ends_each_)),
        positions_(on.template take<size_t>(threads)) {}

  /// Calls `take(owner, first, last)` with the terms of each owner. Two calls for one owner are never at the same time.
  template <class Terms, class Take>
  void run(const Terms& terms, Take take) const {
    for (size_t dealer = 0; dealer < threads_; ++dealer) positions_[dealer] = start_of(dealer, threads_, count_);
    for (size_t unfinished = 0; unfinished < threads_;) {
      scatter::in_threads(threads_, [&](size_t dealer) { deal(terms, dealer); });
      scatter::in_threads(threads_, [&](size_t owner) {
        for (size_t dealer = 0; dealer < threads_; ++dealer) {
          take(owner, terms_ + (dealer * threads_ + owner) * box_, ends_[dealer * ends_each_ + owner]);
        }
      });
      while (unfinished < threads_ && positions_[unfinished] == start_of(unfinished + 1, threads_, count_))
        ++unfinished;
    }
  }

 private:
  static constexpr size_t block_bytes = 128;

  /// It goes on until one of its boxes is full.
  template <class Terms>
  ATOMSMITH_DETAIL_HOST_FN void deal(Terms terms, size_t dealer) const {
    terms.keys.prepare();
    const dealing own = *this;
    term* const boxes = terms_ + dealer * threads_ * box_;
    term** const ends = ends_ + dealer * ends_each_;
    for (size_t owner = 0; owner < threads_; ++owner) ends[owner] = boxes + owner * box_;
    const auto put = [&](size_t row, Cargo cargo) {
      const bits32 hash = static_cast<bits32>((row + own.skew_) >> own.block_bits_) * 0x9E37'79B1U;
      const auto owner = static_cast<size_t>(hash * bits64{own.threads_} >> 32);
      term* const place = ends[owner]++;
      ATOMSMITH_DETAIL_PREFETCH(place + slack / 8, true);
      *place = {static_cast<bits32>(row), cargo};
      return place + 1 != boxes + (owner + 1) * own.box_;
    };
    positions_[dealer] = scatter::each_term(terms, positions_[dealer], start_of(dealer + 1, threads_, count_), put);
  }

  size_t threads_, count_, box_;
  int block_bits_;
  size_t skew_, ends_each_;
  /// A box for each dealer and owner, and where its terms end.
  term* terms_;
  term** ends_;
  /// Each dealer's next term.
  size_t* positions_;
};

}  // namespace atomsmith::detail::scatter
