// What the GPU's and the CPU's executors share: the status, and the scratch memory.
//
// An algorithm is a function of an executor, which offers `take`, `each`, `each_block`, `accumulate` and `sort_by`. It
// runs twice. The first time is a rehearsal, in which nothing is launched and `take` only adds up sizes. So the answer
// to a `scratch_query` cannot differ from what the algorithm uses, and memory runs out before anything is written.
#pragma once

#include "integers.hpp"
#include "outputs.hpp"
#include "status.hpp"
#include "tuning.hpp"

namespace atomsmith::detail::scatter {

/// Lets a pass run only if an earlier one has counted more than the `threshold`. Without a `count` it is open.
struct gate {
  const bits64* count = nullptr;
  bits64 threshold = 0;

  ATOMSMITH_DETAIL_FN bool is_open() const { return count == nullptr || *count > threshold; }
};

/// The rows and columns for `each`. A call of its function does about the `work` of so many terms.
template <class Width>
struct extent {
  size_t rows;
  Width columns;
  size_t work = 1;
  gate condition{};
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
  /// An executor that has them carries out a call in its own way, by `carry_out`.
  static constexpr bool has_ranks = false;

  tuning constants;
  scatter_status status;
  /// Where `checked_keys` reports to.
  ticket alarm{};

  ATOMSMITH_DETAIL_HOST_FN executor() = default;
  ATOMSMITH_DETAIL_HOST_FN ~executor() = default;

  ATOMSMITH_DETAIL_HOST_FN void fail(scatter_error error, const char* message) { status.fail(error, message); }
  ATOMSMITH_DETAIL_HOST_FN void refuse(bool is_wrong, const char* cause) {
    if (is_wrong) fail(scatter_error::bad_argument, cause);
  }
  ATOMSMITH_DETAIL_HOST_FN bool is_well() const { return status.error() == scatter_error::none; }

  /// Scratch memory for the rest of the call.
  template <class T>
  ATOMSMITH_DETAIL_HOST_FN T* take(size_t count) {
    const size_t start = taken_;
    const size_t room = most_bytes - taken_;
    taken_ += count < room / sizeof(T) ? (count * sizeof(T) + alignment - 1) / alignment * alignment : room;
    if (taken_ > needed_) needed_ = taken_;
    return memory_ == nullptr ? nullptr : static_cast<T*>(static_cast<void*>(memory_ + start));
  }

  /// What is taken while this lives may be taken again afterwards.
  struct scratch_scope {
    size_t& taken;
    size_t before;

    ATOMSMITH_DETAIL_HOST_FN ~scratch_scope() { taken = before; }
  };
  ATOMSMITH_DETAIL_HOST_FN scratch_scope scope_of_scratch() { return {taken_, taken_}; }

  /// Starts a rehearsal. A `frugal` one leaves out the methods that take scratch memory only for speed.
  ATOMSMITH_DETAIL_HOST_FN void rehearse(bool frugal) {
    taken_ = needed_ = 0;
    is_frugal_ = frugal;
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

  ATOMSMITH_DETAIL_HOST_FN bool works() const { return !rehearses_ && is_well(); }
  ATOMSMITH_DETAIL_HOST_FN void fail_for_index() { status.fail_for_index(); }

  /// What `status.wait()` asks.
  ATOMSMITH_DETAIL_HOST_FN ::std::shared_ptr<receipt>& call_receipt() { return status.receipt_; }

  bool is_frugal_ = false;

 private:
  size_t taken_ = 0;
  unsigned char* memory_ = nullptr;
  size_t needed_ = 0;
  bool rehearses_ = true;
};

template <class Where, class File = this_file>
struct executor_of {
  static_assert(never<Where>, "the first argument says where to run: on_gpu{stream} or on_cpu{threads}");
};

template <class Engine, class Where, class File> class across_ranks;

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

/// Scratch memory in which every cell has the `value`.
template <class Executor, class T>
T* take_filled(Executor& on, size_t count, T value) {
  T* const cells = on.template take<T>(count);
  scatter::fill(on, cells, count, value);
  return cells;
}

}  // namespace atomsmith::detail::scatter
