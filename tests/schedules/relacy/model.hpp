// Keeps the one word of state of the object under test in a Relacy atomic.
#pragma once

#include "builtins.hpp"

#include <cstring>
#include <optional>
#include <relacy/relacy.hpp>

namespace schedules {

constexpr int most_threads = 3;

/// The planted fault: all accesses of one kind lose their acquire, or their release.
struct Weakening {
  Access access;
  enum Half { acquire, release } loses;
};

inline std::optional<Weakening> planted;

inline rl::memory_order modelled_order(Access access, int order) {
  bool acquires = order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE && access != Access::store;
  bool releases = order >= __ATOMIC_RELEASE && access != Access::load;
  if (planted && planted->access == access) {
    (planted->loses == Weakening::acquire ? acquires : releases) = false;
  } else if (order == __ATOMIC_SEQ_CST) {
    return rl::mo_seq_cst;
  }
  if (acquires) return releases ? rl::mo_acq_rel : rl::mo_acquire;
  return releases ? rl::mo_release : rl::mo_relaxed;
}

class ModelledWord {
 public:
  static inline ModelledWord* current = nullptr;

  /// Takes the place of the first `bytes` of this object.
  void stand_in_for(const void* object, int bytes) {
    current = this;
    address_ = object;
    spare_bits_ = 64 - 8 * bytes;
    std::uint64_t first = 0;
    std::memcpy(&first, object, std::size_t(bytes));
    word_($) = first << spare_bits_;
  }

  bool is_at(const volatile void* address) const { return address == address_; }

  std::uint64_t perform(Request request) {
    request.operand <<= spare_bits_;
    request.expected <<= spare_bits_;
    const std::uint64_t old = apply(request);
    // Relacy's search ends only if a thread that polls says so.
    std::optional<std::uint64_t>& last_load = last_loads_[rl::thread_index()];
    if (request.access == Access::load && last_load == old) rl::yield(1, $);
    last_load = request.access == Access::load ? std::optional(old) : std::nullopt;
    return old >> spare_bits_;
  }

 private:
  std::uint64_t apply(Request request) {
    const rl::memory_order order = modelled_order(request.access, request.order);
    switch (request.access) {
      case Access::load: return word_.load(order, $);
      case Access::store: word_.store(request.operand, order, $); return 0;
      case Access::exchange: return word_.exchange(request.operand, order, $);
      case Access::add: return word_.fetch_add(request.operand, order, $);
      case Access::compare_exchange: break;
    }
    const rl::memory_order failure_order = modelled_order(request.access, request.failure_order);
    word_.compare_exchange_strong(request.expected, request.operand, order, $, failure_order, $);
    return request.expected;
  }

  /// A narrower word lies in its upper bits, where sums wrap as they should.
  rl::atomic<std::uint64_t> word_;
  int spare_bits_ = 0;
  const void* address_ = nullptr;
  std::optional<std::uint64_t> last_loads_[most_threads];
};

inline std::uint64_t perform(const volatile void* address, Request request) {
  if (ModelledWord::current->is_at(address)) return ModelledWord::current->perform(request);
  // The only other word is a count of parked threads, and none waits for long enough to park.
  RL_ASSERT(request.access == Access::load);
  return 0;
}

}  // namespace schedules
