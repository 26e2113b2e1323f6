// `scatter_plan`, an index that has been grouped once for many calls.
#pragma once

#include "grouping.hpp"
#include "performing.hpp"

namespace atomsmith {

namespace detail::scatter {
struct plan_access;

/// Writes the `count` entries of a plan where `memory(bytes)` says.
template <class Executor, class Index, class Memory, class... Options>
void build_plan(Executor& on, bits64 size, const Index& given_index, bits64 count, Memory memory, Options... given) {
  using asked_type = options<Options...>;
  static_assert(!Executor::has_ranks && asked_type::template given<sharded_t> == 0, "a plan belongs to one process");
  static_assert(asked_type::template given<row_width> == 0, "a plan serves rows of any width, and takes no row_width");
  const asked_type asked(given...);
  const auto index = scatter::native<false>(on, given_index, asked.is_query ? 0 : count, 1);
  const auto rows = static_cast<size_t>(size), indices = static_cast<size_t>(count);
  on.refuse(rows != size || indices != count || !can_group(rows, indices),
            "a plan takes up to 2^31 indices, and a size and a count that are not negative and have 63 bits together");
  on.refuse(!asked.is_query && scatter::is_null(index) && count != 0, "the index is a null pointer");
  const bool has_entries = on.is_well() && !asked.is_query && count != 0;
  void* const entries = has_entries ? memory(least(indices, ~size_t{0} / 16) * sizeof(bits64)) : nullptr;
  auto keys = asked.keys_of(index, rows);
  scatter::rehearse_and_perform(on, asked, [&] {
    keys.alarm = on.alarm;
    if (count != 0) scatter::group(on, keys, indices, static_cast<bits64*>(entries));
  });
}
}  // namespace detail::scatter

/// Groups an index by row, and then stands in its place in any call of scatter.hpp with the same `size` and `count`.
/// Such a call gives the same bits on every run.
///
///     const scatter_plan plan(on_gpu{stream}, size, index, count);
///     scatter_reduce<op::add>(on_gpu{stream}, out, size, plan, values, count, row_width{64});
///
/// It holds 8 bytes for each index, which its copies share, and does not need the index once it is built.
class scatter_plan {
 public:
  /// The options are `skip_index`, `scratch` and `scratch_query`. On a GPU it does not wait.
  template <class Where, class Size, class Index, class Count, class... Options, class File = detail::this_file>
  scatter_plan(Where where, Size size, Index index, Count count, Options... options)
      : size_(detail::scatter::widened(size)), count_(detail::scatter::widened(count)) {
    using executor = typename detail::scatter::executor_of<Where, File>::type;
    executor on(where);
    const auto allocate = [&](detail::size_t bytes) {
      if (const char* const error = on.allocate_lasting(bytes, entries_)) on.fail(scatter_error::no_memory, error);
      return entries_.get();
    };
    detail::scatter::build_plan(on, size_, index, count_, allocate, options...);
    status_ = on.status;
    is_for_gpu_ = executor::needs_aligned_cells;
    is_built_ = !detail::scatter::options<Options...>::is_query &&
                (status_.error() == scatter_error::none || status_.error() == scatter_error::bad_index);
  }

  // These are spelled out for the sake of their attributes.
  ATOMSMITH_DETAIL_HOST_FN scatter_plan(const scatter_plan&) = default;
  ATOMSMITH_DETAIL_HOST_FN scatter_plan& operator=(const scatter_plan&) = default;
  ATOMSMITH_DETAIL_HOST_FN ~scatter_plan() = default;

  /// How building it has gone. Every call that uses the plan reports the same error.
  ATOMSMITH_DETAIL_HOST_FN scatter_status status() const noexcept { return status_; }

 private:
  friend detail::scatter::plan_access;

  ATOMSMITH_DETAIL_HOST_FN scatter_plan() = default;

  detail::bits64 size_ = 0, count_ = 0;
  bool is_for_gpu_ = false, is_built_ = true;
  ::std::shared_ptr<void> entries_;
  scatter_status status_;
};

namespace detail::scatter {

struct plan_access {
  /// For entries in memory that belongs to someone else, such as a tensor's.
  static ATOMSMITH_DETAIL_HOST_FN scatter_plan borrowing(void* entries, bits64 size, bits64 count, bool is_for_gpu) {
    scatter_plan plan;
    plan.size_ = size;
    plan.count_ = count;
    plan.is_for_gpu_ = is_for_gpu;
    plan.entries_ = {::std::shared_ptr<void>(), entries};
    return plan;
  }

  /// It fails the call if the plan does not suit it.
  template <class Executor>
  static grouped_keys keys_of(Executor& on, const scatter_plan& plan, bits64 size, bits64 count) {
    if (!plan.is_built_ && plan.status_.error() != scatter_error::none)
      on.fail(plan.status_.error(), plan.status_.message());
    on.refuse(!plan.is_built_, "a plan that was made with a scratch_query cannot be used");
    on.refuse(plan.is_for_gpu_ != Executor::needs_aligned_cells,
              "a plan for a GPU cannot be used on a CPU, nor the reverse");
    on.refuse(plan.size_ != size || plan.count_ != count, "the plan was made for another size or count");
    return {{static_cast<size_t>(size), {}}, static_cast<const bits64*>(plan.entries_.get()), bits_below(count)};
  }
};

}  // namespace detail::scatter
}  // namespace atomsmith
