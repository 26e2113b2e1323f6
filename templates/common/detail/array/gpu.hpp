// Carries out a scatter on a GPU, in the order of one stream.
#pragma once

#include "kernel.hpp"
#include "sort_kernel.hpp"

namespace atomsmith::detail::scatter {

template <class Width, class Function>
struct each_kernel {
  extent<Width> over;
  Function function;

  ATOMSMITH_DETAIL_FN void operator()(unsigned block, unsigned blocks, void*) const {
    if (!over.condition.is_open()) return;
    grid_position at(size_t{block} * launch::threads() + launch::thread(), blocks * launch::threads(), over.columns);
    ATOMSMITH_DETAIL_ROLLED
    for (; at.row < over.rows; at.advance(over.columns)) function(at.row, at.column);
  }
};

template <class Function>
struct block_kernel {
  Function function;

  ATOMSMITH_DETAIL_FN void operator()(unsigned block, unsigned, void* shared) const {
    function(block, crew{launch::thread(), launch::threads()}, shared,
             []() ATOMSMITH_DETAIL_INLINED { launch::sync_block(); });
  }
};

/// Rows whose width is a multiple of four have a kernel of their own. A caller that compiles for one width can say
/// which of the two it needs.
enum class widths { any, quads, others };

template <class Runtime, widths Widths = widths::any>
class gpu : public executor {
  static_assert(!is_same<Runtime, no_runtime>, "on_gpu needs a file that is compiled as CUDA, HIP or SYCL");

 public:
  /// What narrow floats are summed in.
  using wide_float = float;
  /// Whether cells are updated by atomics, which need them aligned to their size.
  static constexpr bool needs_aligned_cells = true;
  static constexpr int most_sort_bits = tuning::sort_bits;

  static constexpr unsigned block_threads = tuning::small_block_threads;

  explicit gpu(on_gpu where) : stream_(where.stream) {}

  bool allocates_cheaply() const { return Runtime::allocates_cheaply(stream_); }
  const char* allocate(size_t bytes, void*& memory) {
    return Runtime::allocate(stream_, bytes, constants.kept_bytes, memory);
  }
  void release(void* memory) { check(Runtime::release(stream_, memory)); }

  const char* allocate_lasting(size_t bytes, ::std::shared_ptr<void>& memory) {
    return Runtime::allocate_lasting(stream_, bytes, memory);
  }

  /// Either side may be the host's. It waits for the stream.
  void copy(void* to, const void* from, size_t bytes) {
    if (works() && bytes != 0) check(Runtime::copy(stream_, to, from, bytes));
  }

  void begin() {
    describe();
    if (works()) check(Runtime::take_ticket(stream_, call_receipt()));
    if (works()) alarm = call_receipt()->alarm;
  }

  void end() {
    if (works()) check(call_receipt()->seal());
  }

  /// Calls `function(row, column)` for each of them, in any order.
  template <class Width, class Function>
  void each(extent<Width> over, Function function) {
    const size_t items = over.rows * over.columns;
    if (!works() || items == 0) return;
    const size_t per_processor =
        over.condition.count != nullptr ? tuning::gated_blocks_per_processor : tuning::small_blocks_per_processor;
    const size_t blocks = least(divided_up(items, tuning::small_block_threads), device_.processors * per_processor);
    check(Runtime::template launch<tuning::small_block_threads>(stream_, static_cast<unsigned>(blocks), 0,
                                                                each_kernel<Width, Function>{over, function}));
  }

  /// Calls `function(block, crew, shared, sync)` in each thread of so many blocks, with its `shared_bytes()`.
  template <class Function>
  void each_block(size_t blocks, size_t /*work*/, const Function& function) {
    if (!works()) return;
    check(Runtime::template launch<block_threads>(stream_, static_cast<unsigned>(blocks), function.shared_bytes(),
                                                  block_kernel<Function>{function}));
  }

  template <class Op, class T>
  shared_output<Op, T> output_for(T* cells) {
    if constexpr (typed_operation<Op, T>::needs_lock) {
      unsigned* locks = nullptr;
      const char* const error = works() ? Runtime::find_locks(stream_, locks) : nullptr;
      if (error != nullptr) fail(scatter_error::no_memory, error);
      return {{cells, lock_table_ref(locks, lock_count)}};
    } else {
      return {cells};
    }
  }

  /// Reduces the terms into their cells.
  template <class Op, class T, class Terms>
  void accumulate(T* cells, const Terms& terms) {
    constexpr bool has_quads = Terms::in_rows && takes_quads<Op, T> && Widths != widths::others;
    if constexpr (has_quads) {
      if (terms.width % 4 == 0) return accumulate_pieces<Op, 4>(cells, terms);
    }
    if constexpr (has_quads && Widths == widths::quads) {
      fail(scatter_error::bad_argument, "the row_width is no multiple of four");
    } else {
      accumulate_pieces<Op, 1>(cells, terms);
    }
  }

  void sort_by(const sort_pass& pass) {
    using kernel = sort_kernel<Runtime>;
    if (!describe()) return;
    constexpr size_t round = size_t{tuning::block_threads} * tuning::batch, most_warps = tuning::block_threads / 32;
    const size_t share = divided_up(divided_up(pass.count, device_.processors), round) * round;
    const auto blocks = static_cast<unsigned>(divided_up(pass.count, share));
    const size_t row_bytes = pass.bins() * sizeof(unsigned);
    const size_t rows = least(device_.shared_bytes / row_bytes, most_warps + kernel::common_rows);
    const auto scope = scope_of_scratch();
    kernel step{pass,
                take<unsigned>(size_t{blocks} * pass.bins()),
                static_cast<unsigned>(share),
                static_cast<unsigned>(rows) - kernel::common_rows,
                true,
                blocks == 1};
    launch(blocks, step.does_move ? rows * row_bytes : row_bytes, step);
    if (step.does_move) return;
    step.does_count = false;
    step.does_move = true;
    launch(blocks, rows * row_bytes, step);
  }

 private:
  /// False after an error.
  bool describe() {
    if (device_.processors == 0) check(Runtime::describe(stream_, device_));
    return is_well();
  }

  template <class Op, int Length, class T, class Terms>
  void accumulate_pieces(T* cells, const Terms& terms) {
    using kernel = reducing_kernel<Op, T, Length, Terms>;
    if ((rehearses() && !kernel::can_deal) || !describe()) return;
    kernel first(terms, output_for<Op>(cells), constants, device_, !is_frugal_);
    const kernel_plan& plan = first.plan;
    if constexpr (kernel::can_deal) {
      if (plan.bins.capacity != 0) return partition<Op, T>(first);
    }
    launch(plan.blocks, first.shared_bytes(), first);
  }

  template <class Op, class T, class Kernel>
  void partition(Kernel& first) {
    const kernel_plan& plan = first.plan;
    const auto scope = scope_of_scratch();
    const size_t bins = size_t{plan.map.buckets} * plan.bins.tiles, places = bins * plan.bins.capacity;
    first.dealt = {take<typename Kernel::bits>(places), take<bits16>(places), take<bits16>(bins)};
    const bucket_kernel<Op, T, Runtime> second{first.out, plan.map, plan.bins, first.dealt};
    for (unsigned number = 0; number < plan.launches; ++number, first.earlier_blocks += plan.blocks) {
      launch(plan.blocks, first.shared_bytes(), first);
      launch(plan.blocks, second.shared_bytes(), second);
    }
  }

  template <class Kernel>
  void launch(unsigned blocks, size_t shared_bytes, const Kernel& kernel) {
    if (works()) check(Runtime::template launch<tuning::block_threads>(stream_, blocks, shared_bytes, kernel));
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

}  // namespace atomsmith::detail::scatter
