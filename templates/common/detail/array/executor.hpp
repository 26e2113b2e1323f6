// What the GPU's and the CPU's executors share: the status, and the scratch memory.
//
// An algorithm is a function of an executor, which offers `take`, `each` and `accumulate`. It runs twice. The first
// time is a rehearsal, in which nothing is launched and `take` only adds up sizes. So the answer to a `scratch_query`
// cannot differ from what the algorithm uses, and memory runs out before anything is written.
#pragma once

#include "status.hpp"
#include "terms.hpp"
#include "tuning.hpp"

namespace atomsmith::detail::scatter {

/// The rows and columns for `each`. If `used` is not null, it points to how many of the rows there turned out to be.
template <class Width>
struct extent {
  size_t most_rows;
  Width columns;
  const unsigned* used = nullptr;

  ATOMSMITH_DETAIL_FN size_t rows() const { return used != nullptr ? *used : most_rows; }
};

/// Goes through rows of so many `columns`, from the item `first` on and a `stride` of items at a time.
struct grid_position {
  size_t row, column;
  unsigned row_step, column_step;

  ATOMSMITH_DETAIL_FN grid_position(size_t first, unsigned stride, size_t columns)
      : row(first / columns),
        column(first - row * columns),
        row_step(columns > stride ? 0 : stride / static_cast<unsigned>(columns)),
        column_step(stride - row_step * static_cast<unsigned>(columns)) {}

  ATOMSMITH_DETAIL_FN void advance(size_t columns) {
    column += column_step;
    row += row_step + (column >= columns ? 1 : 0);
    if (column >= columns) column -= columns;
  }
};

class executor {
 public:
  tuning constants;
  scatter_status status;
  /// Where `checked_keys` reports to.
  ticket alarm{};

  ATOMSMITH_DETAIL_HOST_FN executor() = default;
  ATOMSMITH_DETAIL_HOST_FN ~executor() = default;

  ATOMSMITH_DETAIL_HOST_FN void fail(scatter_error error, const char* message) { status.fail(error, message); }

  /// Scratch memory for the rest of the call.
  template <class T>
  ATOMSMITH_DETAIL_HOST_FN T* take(size_t count) {
    const size_t start = taken_;
    const size_t room = most_bytes - taken_;
    taken_ += count < room / sizeof(T) ? (count * sizeof(T) + alignment - 1) / alignment * alignment : room;
    if (taken_ > needed_) needed_ = taken_;
    return memory_ == nullptr ? nullptr : static_cast<T*>(static_cast<void*>(memory_ + start));
  }

  /// After the rehearsal, with room to align the memory.
  ATOMSMITH_DETAIL_HOST_FN size_t needed_bytes() const { return needed_ == 0 ? 0 : needed_ + alignment; }

  ATOMSMITH_DETAIL_HOST_FN bool rehearses() const { return rehearses_; }

  /// Ends the rehearsal.
  ATOMSMITH_DETAIL_HOST_FN void perform_in(void* memory) {
    memory_ = static_cast<unsigned char*>(memory) + (0 - address_value(memory)) % alignment;
    taken_ = 0;
    rehearses_ = false;
  }

 protected:
  /// A whole number of cache lines, so that no two threads' copies share one.
  static constexpr size_t alignment = 256;
  static constexpr size_t most_bytes = ~size_t{0} / 2 + 1;

  ATOMSMITH_DETAIL_HOST_FN bool works() const { return !rehearses_ && status.error() == scatter_error::none; }
  ATOMSMITH_DETAIL_HOST_FN void fail_for_index() { status.fail_for_index(); }

  /// What `status.wait()` asks.
  ATOMSMITH_DETAIL_HOST_FN ::std::shared_ptr<receipt>& call_receipt() { return status.receipt_; }

  size_t taken_ = 0;

 private:
  unsigned char* memory_ = nullptr;
  size_t needed_ = 0;
  bool rehearses_ = true;
};

template <class Where, class File = this_file>
struct executor_of {
  static_assert(never<Where>, "the first argument says where to run: on_gpu{stream} or on_cpu{threads}");
};

ATOMSMITH_DETAIL_FN size_t divided_up(size_t total, size_t part) { return total / part + (total % part != 0 ? 1 : 0); }

template <class T>
ATOMSMITH_DETAIL_CONSTEXPR T least(T one, T other) {
  return other < one ? other : one;
}

template <class T>
struct filling {
  T* cells;
  T value;

  ATOMSMITH_DETAIL_FN void operator()(size_t cell, size_t) const { cells[cell] = value; }
};

template <class Executor, class T>
void fill(Executor& on, T* cells, size_t count, T value) {
  on.each(extent<one_column>{count, {}}, filling<T>{cells, value});
}

}  // namespace atomsmith::detail::scatter
