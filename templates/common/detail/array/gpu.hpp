// Carries out a scatter on a GPU, in the order of one stream.
#pragma once

#include "kernel.hpp"

namespace atomsmith::detail::scatter {

template <class Width, class Function>
struct each_kernel {
  extent<Width> over;
  Function function;

  ATOMSMITH_DETAIL_FN void operator()(unsigned block, unsigned blocks, void*) const {
    const size_t rows = over.rows();
    grid_position at(size_t{block} * launch::threads() + launch::thread(), blocks * launch::threads(), over.columns);
    ATOMSMITH_DETAIL_ROLLED
    for (; at.row < rows; at.advance(over.columns)) function(at.row, at.column);
  }
};

/// Rows whose width is a multiple of four have a kernel of their own. A caller that compiles for one width can say
/// which of the two it needs.
enum class widths { any, quads, others };

template <widths Widths>
struct on_gpu_for : on_gpu {};

template <class Runtime, widths Widths = widths::any>
class gpu : public executor {
  static_assert(!is_same<Runtime, no_runtime>, "on_gpu needs a file that is compiled as CUDA, HIP or SYCL");

 public:
  /// What narrow floats are summed in.
  using wide_float = float;
  /// Whether cells are updated by atomics, which need them aligned to their size.
  static constexpr bool needs_aligned_cells = true;

  explicit gpu(on_gpu where) : stream_(where.stream) {}

  void* allocate(size_t bytes) {
    void* memory = nullptr;
    if (const char* const error = Runtime::allocate(stream_, bytes, constants.kept_bytes, memory)) {
      fail(scatter_error::no_memory, error);
    }
    return memory;
  }

  void release(void* memory) { check(Runtime::release(stream_, memory)); }

  void begin() {
    check(Runtime::describe(stream_, device_));
    if (works()) check(Runtime::take_ticket(stream_, call_receipt()));
    if (works()) alarm = call_receipt()->alarm;
  }

  void end() {
    if (works()) check(call_receipt()->seal());
  }

  /// Calls `function(row, column)` for each of them, in any order.
  template <class Width, class Function>
  void each(extent<Width> over, Function function) {
    using kernel = each_kernel<Width, Function>;
    const size_t items = over.most_rows * over.columns;
    if (!works() || items == 0) return;
    const size_t blocks = least(divided_up(items, tuning::small_block_threads),
                                size_t{device_.processors} * tuning::small_blocks_per_processor);
    check(Runtime::template launch<tuning::small_block_threads>(stream_, static_cast<unsigned>(blocks), 0,
                                                                kernel{over, function}));
  }

  /// Reduces the terms into `rows` rows of cells.
  template <class Op, class T, class Terms>
  void accumulate(T* cells, size_t rows, const Terms& terms) {
    if (!works()) return;
    unsigned* locks = nullptr;
    if constexpr (typed_operation<Op, T>::needs_lock) {
      if (const char* const error = Runtime::find_locks(stream_, locks)) return fail(scatter_error::no_memory, error);
    }
    const auto out = output_for<Op>(cells, locks);
    constexpr bool has_quads = Terms::in_rows && takes_quads<Op, T> && Widths != widths::others;
    if constexpr (has_quads) {
      if (terms.width % 4 == 0) return launch(reducing_kernel<Op, T, 4, Terms>(terms, out, rows, constants, device_));
    }
    if constexpr (has_quads && Widths == widths::quads) {
      fail(scatter_error::bad_argument, "the row_width is no multiple of four");
    } else {
      launch(reducing_kernel<Op, T, 1, Terms>(terms, out, rows, constants, device_));
    }
  }

 private:
  template <class Op, class T>
  static auto output_for(T* cells, [[maybe_unused]] unsigned* locks) {
    if constexpr (typed_operation<Op, T>::needs_lock) {
      return detail::locked_cells<T>(cells, lock_table_ref(locks, lock_count));
    } else {
      return cells;
    }
  }

  template <class Kernel>
  void launch(const Kernel& kernel) {
    check(Runtime::template launch<tuning::block_threads>(stream_, kernel.plan.blocks, kernel.shared_bytes(), kernel));
  }

  void check(const char* error) {
    if (error != nullptr) fail(scatter_error::launch_failed, error);
  }

  void* stream_;
  device device_{};
};

template <class File> struct executor_of<on_gpu, File> {
  using type = gpu<runtime>;
};
template <widths Widths, class File> struct executor_of<on_gpu_for<Widths>, File> {
  using type = gpu<runtime, Widths>;
};

}  // namespace atomsmith::detail::scatter
