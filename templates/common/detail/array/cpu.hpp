// Carries out a scatter on a CPU. Its atomics cost tens of ordinary updates, so no two threads ever share a cell. The
// input is shared out among copies of the output. If that is too large for each thread to have one, the threads of a
// copy each take the terms for one part of it.
#pragma once

#include <cstdlib>

#include "sinks.hpp"

namespace atomsmith::detail::scatter {

template <class File>
class cpu : public executor {
 public:
  /// What narrow floats are summed in.
  using wide_float = double;
  static constexpr bool needs_aligned_cells = false;

  explicit cpu(on_cpu where) : most_threads_(where.threads) {}
  cpu(const cpu&) = delete;
  cpu& operator=(const cpu&) = delete;

  void* allocate(size_t bytes) {
    void* const memory = ::std::malloc(bytes);
    if (memory == nullptr) fail(scatter_error::no_memory, "out of memory");
    return memory;
  }

  static void release(void* memory) { ::std::free(memory); }

  void begin() { alarm = {&saw_bad_index_, 1}; }

  void end() {
    if (saw_bad_index_ != 0) fail_for_index();
  }

  template <class Width, class Function>
  void each(extent<Width> over, Function function) {
    if (!works()) return;
    const size_t rows = over.rows(), threads = threads_for(rows * over.columns);
    scatter::in_threads(0, threads, [&](size_t part) {
      const Function own = function;
      const size_t columns = over.columns;
      for (size_t row = start_of(part, threads, rows), last = start_of(part + 1, threads, rows); row < last; ++row) {
        for (size_t column = 0; column < columns; ++column) own(row, column);
      }
    });
  }

  template <class Op, class T, class Terms>
  void accumulate(T* cells, size_t rows, const Terms& terms) {
    using operation = typed_operation<Op, T>;
    const size_t threads = threads_for(terms.count * terms.width);
    size_t copies = 1;
    if constexpr (operation::has_identity && operation::associative) {
      const size_t worthwhile = terms.count / (rows + 1) / constants.terms_per_copied_cell;
      copies = threads / divided_up(threads, worthwhile + 1);
    }
    // The first copy is the output itself.
    const size_t parts = threads / copies, size = rows * terms.width, stride = divided_up(size, alignment) * alignment;
    const size_t taken_before = taken_;
    T* const others = take<T>(stride * (copies - 1));
    const auto sinks =
        plan_sinks<Op, T>(copies * parts, divided_up(rows, parts), divided_up(terms.count, copies), parts, terms.width);
    taken_ = taken_before;
    if (!works() || terms.keys.leaves_out_all()) return;

    scatter::in_threads(0, copies * parts, [&](size_t thread) {
      const size_t copy = thread / parts, low = start_of(thread % parts, parts, rows),
                   high = start_of(thread % parts + 1, parts, rows);
      T* const own = copy == 0 ? cells : others + (copy - 1) * stride;
      if (copy != 0) scatter::clear<Op>(own, low * terms.width, high * terms.width);
      const size_t first = start_of(copy, copies, terms.count), last = start_of(copy + 1, copies, terms.count);
      sinks.with_sink(thread, own, low, high, [&](auto sink) {
        if (parts == 1) take_all(sink, terms, first, last);
        else take_some(sink, terms, first, last, low, high);
        sink.finish();
      });
    });
    const size_t mergers = threads_for(size * (copies - 1));
    scatter::in_threads(0, mergers, [&](size_t part) {
      for (size_t copy = 1; copy < copies; ++copy) {
        scatter::merge<Op>(cells, others + (copy - 1) * stride, start_of(part, mergers, size),
                           start_of(part + 1, mergers, size));
      }
    });
  }

 private:
  size_t threads_for(size_t terms) {
    const size_t worthwhile = terms / constants.terms_per_thread;
    if (worthwhile < 2) return 1;
    // Asked only once, so that the work takes the scratch memory that its rehearsal did.
    if (most_threads_ == 0) most_threads_ = allowed_threads();
    return least(worthwhile, size_t{most_threads_});
  }

  /// The scratch memory of each thread's sink.
  template <class Op, class T, class Wide = accumulator_t<Op, T, double>>
  struct sink_plan {
    using sparse = sparse_sink<Op, T, Wide>;

    size_t width;
    /// Both are zero for a direct sink, and `round` is for a dense one.
    size_t totals_each = 0, round = 0;
    Wide* totals = nullptr;
    typename sparse::entry* entries = nullptr;
    bits32* words = nullptr;

    template <class Use>
    void with_sink([[maybe_unused]] size_t thread, T* cells, [[maybe_unused]] size_t low, [[maybe_unused]] size_t high,
                   Use use) const {
      if constexpr (!is_same<Wide, T>) {
        Wide* const own = totals + thread * totals_each;
        if (round != 0) {
          return use(sparse(cells, own, entries + thread * sparse::entries_for(round),
                            words + thread * sparse::words_for(round), round, width));
        }
        if (totals_each != 0) return use(dense_sink<Op, T, Wide>(cells, own, low, high, width));
      }
      use(direct_sink<Op, T>{cells});
    }
  };

  /// Each thread has so many `rows`, and looks at `count` terms, which it shares with the other `parts`.
  template <class Op, class T>
  sink_plan<Op, T> plan_sinks(size_t threads, size_t rows, size_t count, size_t parts, size_t width) {
    using plan = sink_plan<Op, T>;
    using wide = accumulator_t<Op, T, double>;
    plan sinks{width};
    if (is_same<wide, T> || count <= constants.most_roundings) return sinks;
    if (rows > count / parts / constants.terms_per_total) {
      for (sinks.round = 256; count / sinks.round > constants.most_roundings / 2;) sinks.round *= 2;
      rows = least(rows, sinks.round);
      sinks.entries = take<typename plan::sparse::entry>(threads * plan::sparse::entries_for(sinks.round));
      sinks.words = take<bits32>(threads * plan::sparse::words_for(sinks.round));
    }
    sinks.totals_each = divided_up(rows * width, alignment / sizeof(double)) * (alignment / sizeof(double));
    sinks.totals = take<wide>(threads * sinks.totals_each);
    return sinks;
  }

  template <class Sink, class Terms>
  static ATOMSMITH_DETAIL_HOST_FN void take_all(Sink& sink, const Terms terms, size_t first, size_t last) {
    for (size_t position = first; position < last; ++position) {
      const size_t row = scatter::row_at(terms.keys, position);
      if (row != nowhere) sink.take(terms, position, row);
    }
  }

  /// Only for the rows from `low` and below `high`. It picks their terms out a few hundred at a time, without a branch
  /// that random keys would mispredict.
  template <class Sink, class Terms>
  static ATOMSMITH_DETAIL_HOST_FN void take_some(Sink& sink, const Terms terms, size_t start, size_t end, size_t low,
                                                 size_t high) {
    constexpr size_t chunk = 512;
    size_t positions[chunk], rows[chunk];
    for (size_t first = start; first < end; first += chunk) {
      size_t found = 0;
      for (size_t position = first, last = least(first + chunk, end); position < last; ++position) {
        const size_t row = scatter::row_at(terms.keys, position);
        positions[found] = position;
        rows[found] = row;
        found += row - low < high - low ? 1 : 0;
      }
      for (size_t k = 0; k < found; ++k) sink.take(terms, positions[k], rows[k]);
    }
  }

  unsigned most_threads_;
  alignas(8) bits64 saw_bad_index_ = 0;
};

template <class File> struct executor_of<on_cpu, File> {
  using type = cpu<File>;
};

}  // namespace atomsmith::detail::scatter
