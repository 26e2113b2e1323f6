// A scatter across ranks. Each row has an owner, which works out its result. The others send it the less of two
// things: their totals for every row, or their terms.
//
// The output is written only after the last step that can run out of memory.
#pragma once

#include "../array/algorithms.hpp"
#include "exact_stages.hpp"
#include "parts.hpp"

namespace atomsmith::detail::scatter {

template <class Peers, class T, class Terms>
class stages {
 public:
  /// `part` has the rows that this rank owns.
  stages(Peers& on, const ownership& owners, T* part, const Terms& terms)
      : on_(on), owners_(owners), part_(part), terms_(terms), rows_(owners.rows_of(on.rank)) {}

  template <class Op, bool Reproducible>
  void operator()(reducing<Op, Reproducible> algorithm) {
    // Partial results travel in the cell's own type, unless that is narrower than a `float`.
    using wide = choose_t<is_real<T>, accumulator_t<Op, T, float>, T>;
    using laws = typed_operation<Op, wide>;
    const reducing<Op, false> unordered;
    if constexpr (reducing<Op, Reproducible>::template must_not_round<T>) {
      through(algorithm, [](T* out) { return exact_sums<T, false>{out}; });
    } else if constexpr (Reproducible && is_real<T>) {
      // As in one process, NaNs are unified in every row, or in those of the terms if they are fewer.
      if (owners_.all_terms < owners_.all_rows()) {
        return directly([&](auto& on, T* out, const auto& batch) {
          unordered(on, out, batch);
          scatter::unify_nans(on, out, batch, false);
        });
      }
      (*this)(unordered);
      Terms own = terms_;
      own.keys.size = rows_;
      scatter::unify_nans(on_, part_, own, true);
    } else if constexpr (laws::has_identity && laws::associative) {
      through(algorithm, [&](T* out) {
        return operation_totals<Op, T, wide, decltype(on_.template output_for<Op>(out))>{
            {}, on_.template output_for<Op>(out)};
      });
    } else {
      directly(algorithm);
    }
  }

  template <bool Reproducible>
  void operator()(averaging<Reproducible> algorithm) {
    through(algorithm, [&](T* out) { return algorithm.template accumulator_for<Peers>(out, owners_.all_terms); });
  }

 private:
  /// `make(out)` gives the accumulator, whose totals the ranks can merge.
  template <class Algorithm, class Make>
  void through(Algorithm algorithm, Make make) {
    using accumulator = decltype(make(part_));
    using totals = typename accumulator::template totals<decltype(Terms::width)>;
    if (const char* const refusal = accumulator::refusal_of(owners_.all_terms)) {
      return on_.stop(scatter_error::bad_argument, refusal);
    }
    const auto totals_for = [&](size_t rows, T* out) {
      return totals(on_, make(out), rows, terms_.width, owners_.all_terms);
    };
    const auto settle = [&](const totals& own, [[maybe_unused]] T* out, [[maybe_unused]] bool can_afford_flags) {
      if constexpr (is_exact<accumulator>) {
        scatter::settle_together<T>(on_, owners_, terms_, own, can_afford_flags);
        commit(out);
      } else {
        own.settle(on_);
      }
    };
    // An exact sum rounds most cells before it knows whether the others need more memory.
    const auto output = [&] { return is_exact<accumulator> ? draft() : part_; };

    const size_t row_bytes = totals::bytes_of_row(terms_.width);
    const sent_bytes term(terms_, owners_);
    if (owners_.all_rows() * row_bytes / (term.row + term.values) < owners_.all_terms / on_.ranks) {
      T* const out = output();
      const totals own = totals_for(rows_, out), all = totals_for(owners_.all_rows(), nullptr);
      if constexpr (is_exact<accumulator>) scatter::place_together(on_, terms_, own, all);
      all.add(on_, terms_);
      scatter::merge_at_owners(on_, owners_, own, all);
      return settle(own, out, true);
    }
    delivery<Peers, Terms> mail(on_, owners_, terms_, batch_bytes(row_bytes));
    if (!mail.next()) return;
    if (mail.is_single()) return alone(algorithm, mail.batch);
    T* const out = output();
    const totals own = totals_for(rows_, out);
    if constexpr (is_exact<accumulator>) scatter::place_together(on_, terms_, own, own);
    do own.add(on_, mail.batch);
    while (mail.next());
    settle(own, out, false);
  }

  /// For an operation that has no totals.
  template <class Algorithm>
  void directly(Algorithm algorithm) {
    delivery<Peers, Terms> mail(on_, owners_, terms_, batch_bytes(terms_.width * sizeof(T)));
    if (!mail.next()) return;
    if (mail.is_single()) return alone(algorithm, mail.batch);
    T* const out = draft();
    do {
      if (mail.batch.count != 0) on_.run([&](auto& local) { algorithm(local, out, mail.batch); });
    } while (mail.next());
    commit(out);
  }

  /// An owner that has all of its terms at once does as a single process would.
  template <class Algorithm, class Batch>
  void alone(Algorithm algorithm, const Batch& batch) {
    const auto work = [&](auto& local) {
      if (batch.count != 0) algorithm(local, part_, batch);
    };
    size_t bytes = 0;
    on_.run(work, scratch_query{&bytes});
    const scratch memory{on_.template take<bits8>(bytes), bytes};
    on_.agree();
    on_.run(work, memory);
  }

  /// Several batches need so many bytes for each row. One batch may have as many, so that a few terms into a huge
  /// output stay cheap.
  size_t batch_bytes(size_t row_bytes) const {
    return most(on_.constants.batch_bytes, owners_.most_rows * row_bytes / on_.constants.totals_per_batch);
  }

  /// A copy of the part, for steps that may yet fail.
  T* draft() {
    T* const copy = on_.template take<T>(rows_ * terms_.width);
    on_.copy(copy, part_, rows_ * terms_.width * sizeof(T));
    return copy;
  }

  void commit(const T* copy) { on_.copy(part_, copy, rows_ * terms_.width * sizeof(T)); }

  Peers& on_;
  const ownership& owners_;
  T* part_;
  Terms terms_;
  size_t rows_;
};

}  // namespace atomsmith::detail::scatter
