// Where a call of scatter.hpp runs, its options, and what it returns.
#pragma once

#include "../api/row_values.hpp"
#include "../backends/runtime_records.hpp"

namespace atomsmith {

/// Runs on the current GPU, in the order of a `cudaStream_t`, a `hipStream_t` or the address of a `sycl::queue`. The
/// call does not wait.
struct on_gpu {
  void* stream = nullptr;
};

/// Runs on at most so many threads, or with zero on as many as the process may use. The call returns when all is done.
struct on_cpu {
  /// The `most` threads to use.
  template <class Count = unsigned, class = detail::require_t<detail::is_integer<Count>>>
  constexpr on_cpu(Count most = 0) noexcept : threads(most > 0 ? static_cast<unsigned>(most) : 0) {}

  unsigned threads;
};

/// An option: terms with this index, such as -1 for padding, are left out, and that is no error.
struct skip_index {
  /// The index that is `skipped`.
  template <class Index, class = detail::require_t<detail::is_integer<Index>>>
  constexpr explicit skip_index(Index skipped) noexcept : index(static_cast<detail::bits64>(skipped)) {}

  detail::bits64 index;
};

/// An option: the call works in this memory and allocates none. It needs no alignment and no clearing.
struct scratch {
  void* memory;
  detail::size_t bytes;
};

/// An option: the call does nothing but tell how many bytes of `scratch` it would need.
struct scratch_query {
  detail::size_t* bytes;
};

/// An option with `on_ranks`: each rank has only its own rows of the output. `out` and `size` are those, and an index
/// counts through the rows of all ranks, in their order.
struct sharded_t {};
inline constexpr sharded_t sharded{};

namespace policy {
/// An option of scatter.hpp: the same bits for any order of the input, on any processor.
struct reproducible_t {};
inline constexpr reproducible_t reproducible{};
}  // namespace policy

enum class scatter_error {
  none,
  /// An index was negative, or not below `size`. Its values were left out, and all others were applied.
  bad_index,
  /// Nothing was written.
  bad_argument,
  /// Scratch memory could not be allocated, or too little was given. Nothing was written.
  no_memory,
  /// The GPU, its runtime, or a collective between ranks failed.
  launch_failed,
};

namespace detail::scatter {
class executor;
}  // namespace detail::scatter

/// How a call has gone. It may be copied, passed to another thread, or ignored.
class scatter_status {
 public:
  // These are spelled out for the sake of their attributes.
  ATOMSMITH_DETAIL_HOST_FN scatter_status() = default;
  ATOMSMITH_DETAIL_HOST_FN scatter_status(const scatter_status&) = default;
  ATOMSMITH_DETAIL_HOST_FN scatter_status& operator=(const scatter_status&) = default;
  ATOMSMITH_DETAIL_HOST_FN ~scatter_status() = default;

  /// What is known so far. On a GPU, only `wait` can find a bad index.
  ATOMSMITH_DETAIL_HOST_FN scatter_error error() const noexcept { return error_; }

  /// Names the cause of the `error`.
  ATOMSMITH_DETAIL_HOST_FN const char* message() const noexcept { return message_; }

  /// Waits for the stream, and gives the final `error`. For a call that was captured in a graph, use it after a launch
  /// of that graph in the same stream.
  ATOMSMITH_DETAIL_HOST_FN scatter_error wait() noexcept {
    if (receipt_ != nullptr && error_ == scatter_error::none) {
      detail::bits64 found = 0;
      if (const char* const failure = receipt_->wait(found)) fail(scatter_error::launch_failed, failure);
      else if (found == receipt_->alarm.number) fail_for_index();
    }
    return error_;
  }

 private:
  friend detail::scatter::executor;

  ATOMSMITH_DETAIL_HOST_FN void fail(scatter_error error, const char* message) noexcept {
    if (error_ != scatter_error::none) return;
    error_ = error;
    message_ = message;
  }

  ATOMSMITH_DETAIL_HOST_FN void fail_for_index() noexcept {
    fail(scatter_error::bad_index, "an index is negative, or not below the size of the output");
  }

  scatter_error error_ = scatter_error::none;
  const char* message_ = "no error";
  ::std::shared_ptr<detail::receipt> receipt_;
};

}  // namespace atomsmith
