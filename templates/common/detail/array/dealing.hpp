// A CPU's method for a large output. Each thread owns some of its rows. In each round, the threads deal a stretch of
// the terms to their owners, and then each takes what it was dealt.
#pragma once

#include "sinks.hpp"

namespace atomsmith::detail::scatter {

template <class Cargo>
class dealing {
 public:
  struct term {
    size_t row;
    Cargo cargo;
  };

  /// Rows are owned in blocks of two cache lines or more, which are spread so that a busy part of the output is shared.
  template <class Executor>
  dealing(Executor& on, size_t threads, size_t count, const void* cells, size_t row_bytes)
      : threads_(threads),
        count_(count),
        stretch_(least(divided_up(count, threads), on.constants.dealt_per_thread)),
        block_bits_(bit_length(block_bytes / row_bytes | 1) - 1),
        skew_(address_value(cells) % block_bytes / row_bytes),
        starts_each_(divided_up(threads + 2, block_bytes) * block_bytes),
        terms_(on.template take<term>(threads * stretch_)),
        starts_(on.template take<unsigned>(threads * starts_each_)) {}

  /// Calls `take(owner, first, last)` with the terms of each owner. Two calls for one owner are never at the same time.
  template <class Terms, class Take>
  void run(const Terms& terms, Take take) const {
    for (size_t done = 0; done < divided_up(count_, threads_); done += stretch_) {
      scatter::in_threads(threads_, [&](size_t dealer) {
        const size_t end = start_of(dealer + 1, threads_, count_);
        const size_t first = least(start_of(dealer, threads_, count_) + done, end);
        deal(terms, first, least(first + stretch_, end), terms_ + dealer * stretch_, starts_ + dealer * starts_each_);
      });
      scatter::in_threads(threads_, [&](size_t owner) {
        for (size_t dealer = 0; dealer < threads_; ++dealer) {
          const term* const dealt = terms_ + dealer * stretch_;
          const unsigned* const starts = starts_ + dealer * starts_each_;
          take(owner, dealt + starts[owner], dealt + starts[owner + 1]);
        }
      });
    }
  }

 private:
  static constexpr size_t block_bytes = 128;

  /// It counts each owner's terms first, so that they need no more room than the stretch.
  template <class Terms>
  ATOMSMITH_DETAIL_HOST_FN void deal(Terms terms, size_t first, size_t last, term* to, unsigned* starts) const {
    terms.keys.prepare();
    const auto owner_of = [skew = skew_, bits = block_bits_, owners = bits64{threads_}](size_t row) {
      return static_cast<size_t>(static_cast<bits32>((row + skew) >> bits) * 0x9E37'79B1U * owners >> 32);
    };
    for (size_t owner = 0; owner < threads_ + 2; ++owner) starts[owner] = 0;
    for (size_t position = first; position < last; ++position) {
      const size_t row = scatter::row_if_good(terms.keys, scatter::key_at(terms.keys, position));
      if (row != nowhere) ++starts[owner_of(row) + 2];
    }
    for (size_t owner = 2; owner < threads_ + 2; ++owner) starts[owner] += starts[owner - 1];
    scatter::each_term(terms, first, last,
                       [&](size_t row, Cargo cargo) { to[starts[owner_of(row) + 1]++] = {row, cargo}; });
  }

  size_t threads_, count_, stretch_;
  int block_bits_;
  size_t skew_, starts_each_;
  term* terms_;
  unsigned* starts_;
};

}  // namespace atomsmith::detail::scatter
