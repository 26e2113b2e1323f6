// What every kernel of atomsmith.arrays shares. _kernel.py writes the rest, and fills in a `request`.
// The file that includes this has given the spec's namespace the name `atomsmith_arrays::as`.
#pragma once

// On a GPU, an assertion is the only report of a bad index that nobody waits for.
#undef NDEBUG
#include <cassert>
#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define ATOMSMITH_ARRAYS_HOST_DEVICE __host__ __device__
#else
#define ATOMSMITH_ARRAYS_HOST_DEVICE
#endif

#define ATOMSMITH_ARRAYS_EXPORT extern "C" __attribute__((visibility("default")))

namespace atomsmith_arrays {

/// The elements of an array with any strides, by their place in C order.
template <class T, int Rank>
struct strided {
  struct axis {
    std::size_t extent;
    std::ptrdiff_t stride_in_bytes;
  };

  const char* first;
  axis axes[Rank];

  ATOMSMITH_ARRAYS_HOST_DEVICE T operator[](std::size_t place) const {
    const char* element = first;
    for (int inner = Rank - 1; inner > 0; --inner) {
      element += static_cast<std::ptrdiff_t>(place % axes[inner].extent) * axes[inner].stride_in_bytes;
      place /= axes[inner].extent;
    }
    element += static_cast<std::ptrdiff_t>(place) * axes[0].stride_in_bytes;
#ifdef __CUDA_ARCH__
    return *reinterpret_cast<const T*>(element);
#else
    T value;  // A field of NumPy's packed records is not aligned.
    __builtin_memcpy(static_cast<void*>(&value), element, sizeof(T));
    return value;
#endif
  }
};

using lend_threads = void (*)(void (*work)(void*), void* data, unsigned threads, unsigned flags);

static void borrow_threads([[maybe_unused]] lend_threads team) {
#ifndef __CUDACC__
  as::detail::scatter::thread_pool<as::detail::this_file>::lender = team;
#endif
}

/// The engine of a call across ranks, which _groups.py fills in.
struct group {
  std::size_t rank, ranks, reaches_gpu, is_sharded, shape;
  bool (*collective)(const void* from, const std::size_t* sent, void* to, const std::size_t* received,
                     bool on_gpu);

  const char* all_to_all(const void* from, const std::size_t* sent, void* to, const std::size_t* received,
                         bool on_gpu) const {
    return collective(from, sent, to, received, on_gpu) ? nullptr : "a collective has failed";
  }
  const char* all_gather(void* all, const std::size_t* bytes, bool on_gpu) const {
    return all_to_all(nullptr, nullptr, all, bytes, on_gpu);
  }
};

template <class Where>
struct in_group {
  group engine;
  Where where;
};

template <class Where>
in_group(group, Where) -> in_group<Where>;

/// All members are 64-bit words, so that Python needs no rules of layout.
template <class Cell, class Position, class Index, class Values>
struct request {
  void* scratch;
  std::size_t scratch_bytes;
  const group* ranks;
  lend_threads team;
  std::uint64_t stream_or_threads;
  std::uint64_t waits;
  std::size_t size;
  std::size_t count;
  std::size_t width;
  std::int64_t skipped;
  Cell* out;
  Position* positions;
  /// Of a gather.
  std::size_t rows;
  const void* source;
  const Cell* weights;
  Index index;
  Values values;
};

template <class Source, class Request, class Values>
auto unweighted(const Request& a, Values x) {
  return as::gathered(x, a.rows, static_cast<const Source*>(a.source));
}

template <class Source, class Request, class Values>
auto weighted(const Request& a, Values x) {
  return as::gathered(x, a.rows, static_cast<const Source*>(a.source), a.weights);
}

/// 16-bit values as the numbers that they stand for.
template <class Values>
struct widening {
  Values values;

  ATOMSMITH_ARRAYS_HOST_DEVICE auto operator[](std::size_t place) const {
    using type = as::detail::type_of<as::detail::scatter::item_of<Values>>;
    return type::decode(as::detail::bit_cast<typename type::bits>(values[place]));
  }
};

template <class Values>
widening<Values> widened(Values values) {
  return {values};
}

template <class Request>
as::scatter_plan plan_of(const Request& a) {
#ifdef __CUDACC__
  constexpr bool is_for_gpu = true;
#else
  constexpr bool is_for_gpu = false;
#endif
  return as::detail::scatter::plan_access::borrowing(a.index, a.size, a.count, is_for_gpu);
}

template <class Where, class Index, class... Options>
as::scatter_status write_plan(Where where, void* entries, std::size_t size, Index index, std::size_t count,
                              Options... options) {
  typename as::detail::scatter::executor_of<Where>::type on(where);
  as::detail::scatter::build_plan(
      on, size, index, count, [entries](std::size_t) { return entries; }, options...);
  return on.status;
}

template <class Keys>
struct copying_pieces {
  using piece = as::detail::bits128;

  Keys keys;
  const piece* rows;
  piece* out;
  std::size_t width;

  ATOMSMITH_ARRAYS_HOST_DEVICE void operator()(std::size_t position, std::size_t column) const {
    namespace scatter = as::detail::scatter;
    const std::size_t row = scatter::entry_at(keys, position).row;
    out[position * width + column] = row != scatter::nowhere ? rows[row * width + column] : piece{};
  }
};

/// `out[i] = rows[index[i]]`, for aligned rows whose `row_width` counts bytes.
template <class Where, class Index, class... Options>
as::scatter_status gather_rows(Where where, void* out, std::size_t size, Index index, const void* rows,
                               std::size_t count, Options... options) {
  namespace scatter = as::detail::scatter;
  using piece = as::detail::bits128;
  typename scatter::executor_of<Where>::type on(where);
  const scatter::options<Options...> asked(options...);
  copying_pieces<decltype(asked.keys_of(index, size))> copying{
      asked.keys_of(index, size), static_cast<const piece*>(rows), static_cast<piece*>(out),
      asked.width / sizeof(piece)};
  scatter::rehearse_and_perform(on, asked, [&] {
    copying.keys.alarm = on.alarm;
    on.each(scatter::extent<std::size_t>{count, copying.width}, copying);
  });
  return on.status;
}

/// As `Outcome` in _kernel.py.
enum class outcome { done, bad_index, bad_argument, no_memory, launch_failed };

inline outcome outcome_of(as::scatter_error error) {
  switch (error) {
    case as::scatter_error::none: return outcome::done;
    case as::scatter_error::bad_index: return outcome::bad_index;
    case as::scatter_error::bad_argument: return outcome::bad_argument;
    case as::scatter_error::no_memory: return outcome::no_memory;
    case as::scatter_error::launch_failed: break;
  }
  return outcome::launch_failed;
}

#ifdef __CUDACC__
using as::detail::scatter::widths;

/// A kernel is compiled for one kind of width.
template <widths Widths>
struct on_gpu {
  on_gpu(std::uint64_t number, bool will_wait) : stream(reinterpret_cast<void*>(number)), waits(will_wait) {}

  void* stream;
  bool waits;
};

struct asserting {
  as::detail::ticket alarm;

  __host__ __device__ void operator()(std::size_t, std::size_t) const {
    assert(*alarm.word != alarm.number && "atomsmith: an index is out of range");
  }
};

template <widths Widths>
struct gpu : as::detail::scatter::gpu<as::detail::runtime, Widths> {
  using base = as::detail::scatter::gpu<as::detail::runtime, Widths>;

  explicit gpu(on_gpu<Widths> where) : base(as::on_gpu{where.stream}), waits(where.waits) {}

  void end() {
    using one_column = as::detail::scatter::one_column;
    if (!waits) this->each(as::detail::scatter::extent<one_column>{1, {}}, asserting{this->alarm});
    base::end();
  }

  bool waits;
};

/// A stream that is being captured in a graph runs nothing yet, and waiting for it would spoil the capture.
inline bool can_wait(std::uint64_t stream) {
  auto capture = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(reinterpret_cast<cudaStream_t>(stream), &capture) != cudaSuccess ||
         capture == cudaStreamCaptureStatusNone;
}
#endif

inline thread_local const char* last_message = "";

inline outcome finish(as::scatter_status status, bool waits) {
  const as::scatter_error error = waits ? status.wait() : status.error();
  last_message = status.message();
  return outcome_of(error);
}

ATOMSMITH_ARRAYS_EXPORT const char* message() { return last_message; }

}  // namespace atomsmith_arrays

template <class Where, class File>
struct atomsmith_arrays::as::detail::scatter::executor_of<atomsmith_arrays::in_group<Where>, File> {
  struct type : across_ranks<atomsmith_arrays::group, Where, File> {
    explicit type(atomsmith_arrays::in_group<Where> on)
        : across_ranks<atomsmith_arrays::group, Where, File>(on.engine, on.where) {
      this->is_sharded = on.engine.is_sharded != 0;
      this->shape = on.engine.shape;
    }
  };
};

#ifdef __CUDACC__
template <atomsmith_arrays::widths Widths, class File>
struct atomsmith_arrays::as::detail::scatter::executor_of<atomsmith_arrays::on_gpu<Widths>, File> {
  using type = atomsmith_arrays::gpu<Widths>;
};
#endif
