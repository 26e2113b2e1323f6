// One rank's own work. What comes next depends on what the other ranks say, so nothing can be rehearsed: each step
// is carried out at once. After a failure, steps do nothing.
#pragma once

#include <vector>

#include "../array/performing.hpp"

namespace atomsmith::detail::scatter {

/// `Where` is `on_cpu` or `on_gpu`. It offers `take`, `each` and `accumulate`, as their executors do.
template <class Where, class File>
class steps : public executor_of<Where, File>::type {
 public:
  using local = typename executor_of<Where, File>::type;
  static constexpr bool is_gpu = local::needs_aligned_cells;

  explicit steps(Where where) : local(where), where_(where) {}
  steps(const steps&) = delete;
  steps& operator=(const steps&) = delete;
  ~steps() { release_down_to(0); }

  void start() {
    this->perform_in(nullptr);
    this->begin();
  }

  /// Memory until the end of the call, or of a `memory_scope`. It is null after a failure.
  template <class T>
  T* take(size_t count) {
    if (!this->is_well() || count == 0) return nullptr;
    void* memory = nullptr;
    const size_t bytes = least(count, local::most_bytes / sizeof(T)) * sizeof(T) + local::alignment;
    if (const char* const error = this->allocate(bytes, memory)) {
      this->fail(scatter_error::no_memory, error);
      return nullptr;
    }
    allocations_.push_back(memory);
    void* const aligned = static_cast<bits8*>(memory) + (0 - address_value(memory)) % local::alignment;
    return static_cast<T*>(aligned);
  }

  struct memory_scope {
    steps& owner;
    size_t before = owner.allocations_.size();

    ~memory_scope() { owner.release_down_to(before); }
  };

  /// Runs `work(executor)` with a rehearsal and scratch memory of its own. It takes the options for that memory.
  template <class Work, class... Options>
  void run(Work work, Options... memory) {
    if (!this->is_well()) return;
    local on(where_);
    on.constants = this->constants;
    scatter::rehearse_and_perform(on, options<Options...>(memory...), [&] { work(on); });
    if (!on.is_well()) this->fail(on.status.error(), on.status.message());
  }

  template <class Op, class T, class Terms>
  void accumulate(T* cells, const Terms& terms) {
    if (terms.count != 0) run([&](local& on) { on.template accumulate<Op>(cells, terms); });
  }

  /// Waits for the steps so far. It gives zero after a failure.
  bits64 read(const bits64* word) {
    bits64 value = 0;
    this->copy(&value, word, sizeof value);
    return value;
  }

 private:
  void release_down_to(size_t count) {
    for (; allocations_.size() > count; allocations_.pop_back()) this->release(allocations_.back());
  }

  Where where_;
  ::std::vector<void*> allocations_;
};

}  // namespace atomsmith::detail::scatter
