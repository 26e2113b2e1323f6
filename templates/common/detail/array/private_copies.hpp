// The copies of one output that a `scatter_view` keeps on a CPU. A thread finds its own by its identity, so any way of
// making threads will do.
//
// The functions are `static`, so that each source file keeps the code that was built with its own flags.
#pragma once

#include <memory>
#include <new>

#include "threads.hpp"

namespace atomsmith::detail::scatter {

/// Room for so many `threads`. Each clears its own copy when it first asks, which puts that in memory that is near it.
template <class Total>
struct copy_block {
  static constexpr size_t line = 128;

  struct freeing {
    ATOMSMITH_DETAIL_HOST_FN void operator()(Total* memory) const {
      ::operator delete(memory, ::std::align_val_t{line});
    }
  };

  size_t stride;
  /// Zero for a copy that is not in use.
  ::std::unique_ptr<size_t[]> owners;
  ::std::unique_ptr<Total, freeing> cells;
  /// For more threads than were announced.
  copy_block* more = nullptr;

  ATOMSMITH_DETAIL_HOST_FN copy_block(size_t threads, size_t size)
      : stride(divided_up(size, line) * line), owners(new size_t[threads]{}) {
    const size_t bytes =
        size <= ~size_t{0} / 4 / sizeof(Total) / threads ? threads * stride * sizeof(Total) : ~size_t{0} / 2;
    cells.reset(static_cast<Total*>(::operator new(bytes, ::std::align_val_t{line})));
  }
};

template <class T, class Total>
struct private_copies {
  T* out;
  size_t size, threads;
  copy_block<Total> first;
  unsigned views = 1;
  size_t ended_parts = 0;
};

/// Tells the calling thread from all others that are alive, and is the same in every source file.
ATOMSMITH_DETAIL_PROCESS_WIDE inline size_t thread_identity() {
  static thread_local char marker;
  return reinterpret_cast<size_t>(&marker);
}

template <class Op, class T, class Total>
static Total* own_copy(private_copies<T, Total>& all) {
  const size_t self = thread_identity();
  for (copy_block<Total>* block = &all.first;;) {
    auto k = static_cast<size_t>((bits64{self} * 0x9E37'79B9'7F4A'7C15U >> 32) * all.threads >> 32);
    for (size_t tried = 0; tried < all.threads; ++tried, k = k + 1 < all.threads ? k + 1 : 0) {
      Total* const copy = block->cells.get() + k * block->stride;
      size_t owner = ::atomsmith::load(&block->owners[k], order::relaxed);
      if (owner == self) return copy;
      if (owner == 0 && ::atomsmith::compare_exchange_strong(&block->owners[k], owner, self, order::relaxed)) {
        scatter::clear<Op>(copy, 0, all.size);
        return copy;
      }
    }
    copy_block<Total>* next = ::atomsmith::load(&block->more, order::acquire);
    if (next == nullptr) {
      ::std::unique_ptr<copy_block<Total>> made(new copy_block<Total>(all.threads, all.size));
      if (::atomsmith::compare_exchange_strong(&block->more, next, made.get(), order::acq_rel)) next = made.release();
    }
    block = next;
  }
}

/// Calls `visit(copy, owner)` for each copy that is in use.
template <class T, class Total, class Visit>
static void for_each_copy(private_copies<T, Total>& all, Visit visit) {
  for (copy_block<Total>* block = &all.first; block != nullptr; block = block->more) {
    for (size_t k = 0; k < all.threads; ++k) {
      if (block->owners[k] != 0) visit(block->cells.get() + k * block->stride, block->owners[k]);
    }
  }
}

/// Brings one part of each copy into the output.
template <class Op, class T, class Total>
static void flush_part(private_copies<T, Total>& all, size_t part, size_t parts) {
  // Short enough for this much of the output to stay in the nearest cache.
  constexpr size_t stretch = 1024;
  for (size_t first = start_of(part, parts, all.size), end = start_of(part + 1, parts, all.size); first < end;
       first += stretch) {
    const size_t last = least(first + stretch, end);
    // The copies meet in the first of them, so that a narrower cell is rounded once.
    Total* totals = nullptr;
    scatter::for_each_copy(all, [&](Total* copy, size_t) {
      if (totals == nullptr) totals = copy;
      else scatter::merge<Op>(totals, copy, first, last);
    });
    if (totals == nullptr) break;
    scatter::merge<Op>(all.out, totals, first, last);
  }
  // The last part to end sets the copies free, for whichever threads the next loop has.
  const auto one_more = [parts](size_t ended) { return (ended + 1) % parts; };
  if (::atomsmith::fetch_update(&all.ended_parts, one_more, order::acq_rel) + 1 == parts) {
    scatter::for_each_copy(all, [](Total*, size_t& owner) { owner = 0; });
  }
}

/// All the parts, in threads of its own.
template <class Op, class T, class Total>
static void flush_all(private_copies<T, Total>& all) {
  size_t used = 0;
  scatter::for_each_copy(all, [&](Total*, size_t) { ++used; });
  const size_t worthwhile = all.size * used / tuning{}.terms_per_thread,
               parts = worthwhile == 0 ? 1 : least(worthwhile, all.threads);
  scatter::in_threads(parts, [&](size_t part) { scatter::flush_part<Op>(all, part, parts); });
}

/// The last view to go flushes what is left, and frees the copies.
template <class Op, class T, class Total>
static void leave(private_copies<T, Total>* all) {
  const auto one_fewer = [](unsigned views) { return views - 1; };
  if (::atomsmith::fetch_update(&all->views, one_fewer, order::acq_rel) != 1) return;
  scatter::flush_all<Op>(*all);
  while (copy_block<Total>* const block = all->first.more) {
    all->first.more = block->more;
    delete block;
  }
  delete all;
}

}  // namespace atomsmith::detail::scatter
