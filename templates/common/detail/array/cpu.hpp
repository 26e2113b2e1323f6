// Carries out a scatter on a CPU. Its atomics cost tens of ordinary updates, so no two threads ever share a cell: each
// has a copy of a small output, or owns a part of a large one.
#pragma once

#include "dealing.hpp"
#include "grouping.hpp"
#include "host_memory.hpp"
#include "row_by_row.hpp"

namespace atomsmith::detail::scatter {

template <class File>
class cpu : public executor {
 public:
  /// What narrow floats are summed in.
  using wide_float = double;
  static constexpr bool needs_aligned_cells = false;
  static constexpr int most_sort_bits = 10;
  static constexpr unsigned block_threads = 1;

  explicit cpu(on_cpu where) : most_threads_(where.threads) {}
  cpu(const cpu&) = delete;
  cpu& operator=(const cpu&) = delete;

  static bool allocates_cheaply() { return true; }
  static const char* allocate(size_t bytes, void*& memory) {
    memory = allocate_on_host(bytes);
    return memory == nullptr ? "out of memory" : nullptr;
  }
  static void release(void* memory) { ::std::free(memory); }

  static const char* allocate_lasting(size_t bytes, ::std::shared_ptr<void>& memory) {
    void* made = nullptr;
    const char* const error = allocate(bytes, made);
    memory.reset(made, release);
    return error;
  }

  void copy(void* to, const void* from, size_t bytes) const {
    if (works() && bytes != 0) ATOMSMITH_DETAIL_MEMCPY(to, from, bytes);
  }

  void begin() { alarm = {&saw_bad_index_, 1}; }

  void end() {
    if (saw_bad_index_ != 0) fail_for_index();
  }

  template <class Width, class Function>
  void each(extent<Width> over, Function function) {
    if (!works() || over.rows == 0 || !over.condition.is_open()) return;
    in_parts(over.rows, over.columns * over.work, [&](size_t first, size_t last) {
      const Function own = function;
      const size_t columns = over.columns;
      for (size_t row = first; row < last; ++row) {
        for (size_t column = 0; column < columns; ++column) own(row, column);
      }
    });
  }

  /// Each block costs as much as the `work` of so many terms.
  template <class Function>
  void each_block(size_t blocks, size_t work, const Function& function) {
    const size_t parts = least(threads_for(blocks * work), blocks);
    const size_t bytes = divided_up(function.shared_bytes(), alignment) * alignment;
    const auto scope = scope_of_scratch();
    bits8* const shared = take<bits8>(parts * bytes);
    if (!works()) return;
    scatter::in_threads(parts, [&](size_t part) {
      const Function own = function;
      for (size_t block = start_of(part, parts, blocks), end = start_of(part + 1, parts, blocks); block < end;
           ++block) {
        own(static_cast<unsigned>(block), crew{0, 1}, shared + part * bytes, no_barrier{});
      }
    });
  }

  template <class Op, class T>
  static private_output<Op, T> output_for(T* cells) {
    return {cells};
  }

  template <class Op, class T, class Terms>
  void accumulate(T* cells, const Terms& terms) {
    using operation = typed_operation<Op, T>;
    using wide = accumulator_t<Op, T, double>;
    const size_t rows = terms.keys.size;
    const bool is_alone = is_frugal_ || rows > dealing<cargo_of<Terms>>::most_rows;
    const size_t threads = is_alone ? 1 : threads_for(terms.count * terms.width);
    const auto scope = scope_of_scratch();
    if (works() && terms.keys.leaves_out_all()) return;
    if constexpr (operation::has_identity && operation::associative) {
      const size_t most_bytes_each = most(constants.copy_bytes, constants.bytes_of_all_copies / threads);
      const bool is_small = rows * terms.width <= most_bytes_each / sizeof(wide);
      const bool is_long = Terms::in_rows && has_long_rows(terms);
      const bool copies_pay = is_small && rows <= terms.count / threads / (is_long ? constants.terms_per_long_copy : 1);
      if (threads > 1 && copies_pay) return in_copies<Op, wide>(cells, terms, threads);
      if constexpr (Terms::in_rows) {
        if (is_long && !copies_pay && !is_frugal_ && can_group(rows, terms.count)) {
          bits64* const entries = take<bits64>(terms.count);
          return row_by_row<Op>(cells, terms.under(scatter::group(*this, terms.keys, terms.count, entries)));
        }
      }
    }
    if constexpr (!is_same<wide, T>) {
      if (terms.count > constants.most_roundings) {
        if (rows <= terms.count / constants.terms_per_total) return in_totals<Op, wide>(cells, terms, threads);
        return in_rounds<Op, wide>(cells, terms, threads);
      }
    }
    into(direct_sink<Op, T, T>{cells}, terms, threads);
  }

  /// Whether `row_by_row` suits them. It does not depend on the threads, and so neither do a plan's sums.
  template <class Terms>
  bool has_long_rows(const Terms& terms) const {
    return terms.width >= constants.long_row && terms.keys.size >= constants.fewest_long_rows;
  }

  template <class Op, class T, class Terms>
  void row_by_row(T* cells, const Terms& terms) {
    using wide = accumulator_t<Op, T, double>;
    const size_t threads = least(threads_for(terms.count * terms.width), terms.count);
    const size_t stride = divided_up(terms.width, alignment) * alignment;
    wide* const totals = take<wide>(threads * stride);
    if (!works()) return;
    scatter::in_threads(threads, [&](size_t part) {
      scatter::reduce_row_by_row<Op>(cells, totals + part * stride, terms, start_of(part, threads, terms.count),
                                     start_of(part + 1, threads, terms.count));
    });
  }

  void sort_by(const sort_pass& pass) {
    const size_t parts = threads_for(pass.count), bins = pass.bins();
    const auto scope = scope_of_scratch();
    unsigned* const starts = take<unsigned>(parts * bins);
    if (!works()) return;
    const auto each_entry = [&](auto use) {
      scatter::in_threads(parts, [&](size_t part) {
        const sort_pass own = pass;
        const bits64* const end = own.from + start_of(part + 1, parts, own.count);
        for (const bits64* word = own.from + start_of(part, parts, own.count); word != end; ++word) {
          use(starts[part * bins + own.bin_of(*word)], *word);
        }
      });
    };
    for (size_t item = 0; item < parts * bins; ++item) starts[item] = 0;
    each_entry([](unsigned& count, bits64) { ++count; });
    unsigned next = 0;
    for (size_t bin = 0; bin < bins; ++bin) {
      for (size_t item = bin; item < parts * bins; item += bins) next += ::std::exchange(starts[item], next);
    }
    each_entry([to = pass.to](unsigned& start, bits64 word) { to[start++] = word; });
  }

 private:
  struct no_barrier {
    ATOMSMITH_DETAIL_FN void operator()() const {}
  };

  size_t threads_for(size_t terms) {
    const size_t worthwhile = terms / constants.terms_per_thread;
    if (worthwhile < 2) return 1;
    // Asked only once, so that the work takes the scratch memory that its rehearsal did.
    if (most_threads_ == 0) most_threads_ = allowed_threads();
    return least(worthwhile, size_t{most_threads_});
  }

  /// Calls `work(first, last)` for parts of so many `items`, each of which costs as much as so many `terms`.
  template <class Work>
  void in_parts(size_t items, size_t terms, Work work) {
    const size_t parts = least(threads_for(items * terms), items | 1);
    scatter::in_threads(parts,
                        [&](size_t part) { work(start_of(part, parts, items), start_of(part + 1, parts, items)); });
  }

  template <class Op, class Wide, class T, class Terms>
  void in_copies(T* cells, const Terms& terms, size_t threads) {
    const size_t size = terms.keys.size * terms.width, stride = divided_up(size, alignment) * alignment;
    Wide* const copies = take<Wide>(stride * threads);
    if (!works()) return;
    scatter::in_threads(threads, [&](size_t part) {
      direct_sink<Op, T, Wide> sink{copies + part * stride};
      scatter::clear<Op>(sink.totals, 0, size);
      scatter::take_all(sink, terms, start_of(part, threads, terms.count), start_of(part + 1, threads, terms.count));
    });
    in_parts(size, threads, [&](size_t first, size_t end) {
      // Short enough to stay in the nearest cache. The copies meet in the first, so that a cell is rounded once.
      for (constexpr size_t stretch = 1024; first < end; first += stretch) {
        const size_t last = least(first + stretch, end);
        for (size_t copy = 1; copy < threads; ++copy) scatter::merge<Op>(copies, copies + copy * stride, first, last);
        scatter::merge<Op>(cells, copies, first, last);
      }
    });
  }

  /// Every cell has a wider total.
  template <class Op, class Wide, class T, class Terms>
  void in_totals(T* cells, const Terms& terms, size_t threads) {
    const size_t size = terms.keys.size * terms.width;
    const direct_sink<Op, T, Wide> sink{take<Wide>(size)};
    if (works()) in_parts(size, 1, [&](size_t first, size_t last) { scatter::clear<Op>(sink.totals, first, last); });
    into(sink, terms, threads);
    if (!works()) return;
    in_parts(size, 1, [&](size_t first, size_t last) { scatter::merge<Op>(cells, sink.totals, first, last); });
  }

  /// Only the rows that come back soon have wider totals.
  template <class Op, class Wide, class T, class Terms>
  void in_rounds(T* cells, const Terms& terms, size_t threads) {
    using sink = sparse_sink<Op, T, Wide>;
    size_t round = 256;
    while (terms.count / round > constants.most_roundings / 2) round *= 2;
    const size_t totals_each = divided_up(least(terms.keys.size, round) * terms.width, alignment) * alignment;
    auto* const sinks = take<sink>(threads);
    auto* const entries = take<typename sink::entry>(threads * sink::entries_for(round));
    auto* const words = take<bits32>(threads * sink::words_for(round));
    Wide* const totals = take<Wide>(threads * totals_each);
    if (works()) {
      scatter::in_threads(threads, [&](size_t owner) {
        new (sinks + owner) sink(cells, totals + owner * totals_each, entries + owner * sink::entries_for(round),
                                 words + owner * sink::words_for(round), round, terms.width);
      });
    }
    by_owners(cells, terms, threads, [&](size_t owner) -> sink& { return sinks[owner]; });
    if (works()) scatter::in_threads(threads, [&](size_t owner) { sinks[owner].finish(); });
  }

  /// All owners share the one sink.
  template <class Sink, class Terms>
  void into(Sink sink, const Terms& terms, size_t threads) {
    by_owners(sink.totals, terms, threads, [only = &sink](size_t) -> auto& { return *only; });
  }

  template <class Cell, class Terms, class SinkOf>
  void by_owners(const Cell* cells, const Terms& terms, size_t threads, SinkOf sink_of) {
    if (threads == 1) {
      if (works()) scatter::take_all(sink_of(0), terms, 0, terms.count);
      return;
    }
    const dealing<cargo_of<Terms>> method(*this, threads, terms.count, cells, terms.width * sizeof(Cell));
    if (!works()) return;
    method.run(terms, [&](size_t owner, const auto* first, const auto* last) {
      auto sink = sink_of(owner);
      const Terms own = terms;
      const Cell* const own_cells = cells;
      for (; first != last; ++first) {
        // Misses in the output, and in the dealer's cache, would otherwise come nearly one at a time.
        const auto* const soon = least(first + least<size_t>(Terms::in_rows ? 4 : 24, method.slack), last - 1);
        ATOMSMITH_DETAIL_PREFETCH(own_cells + soon->row * own.width, true);
        ATOMSMITH_DETAIL_PREFETCH(first + method.slack, false);
        if constexpr (Terms::in_rows && is_pointer<decltype(own.values)>) {
          ATOMSMITH_DETAIL_PREFETCH(own.values + soon->cargo * own.width, false);
        }
        sink.take(own, first->row, first->cargo);
      }
      sink.resume_in(sink_of(owner));
    });
  }

  unsigned most_threads_;
  alignas(8) bits64 saw_bad_index_ = 0;
};

template <class File> struct executor_of<on_cpu, File> {
  using type = cpu<File>;
};

}  // namespace atomsmith::detail::scatter
