// The classes of block_reserver.hpp, which exists only if the spec has their operations.
#pragma once

#include "../../atomic.hpp"
#include "roll_call.hpp"
#include "typed_operation.hpp"

namespace atomsmith {

/// Gives each thread the offsets that relaxed `fetch_add` calls on `counters[queue]` could have given it, with one
/// global atomic for each block and queue.
///
///     using reserver = block_reserver<unsigned>;
///     __shared__ reserver::storage scratch;
///     reserver places(scratch, length);           // every thread of the block
///     const unsigned at = places.reserve(keep);   // every thread of the block, as often as needed
///     if (keep) queue[at] = item;
///
/// Each `reserve` is a barrier for the block. `Options` are the types of scope, space and policy tags for the updates
/// to the counters; the scope is `device` by default.
template <class Counter, unsigned Queues = 1, class... Options>
class block_reserver {
  using options = detail::option_list<detail::besides_tags<>, Options...>;
  using tags = detail::tags_of<typename options::template call<detail::default_call<thread_scope_device>>>;
  using launch = detail::launch;
  using size_t = detail::size_t;

  static_assert(detail::is_integer<Counter>, "a block_reserver's counters are integers");
  static_assert(Queues > 0, "a block_reserver needs at least one queue");
  static_assert(options::orders == 0, "a block_reserver is always relaxed");

 public:
  /// It must be `__shared__`, and needs no initialisation.
  class storage {
    friend block_reserver;
    /// Where the block's latest places start. Apart from `wanted_`, so that the next call need not wait for its
    /// readers.
    Counter first_[Queues];
    unsigned wanted_[Queues];
  };

  /// Every thread of the block that has not returned must take part. A counter is touched only if a thread wants a
  /// place in its queue.
  ATOMSMITH_DETAIL_FN block_reserver(storage& scratch, Counter* counters) : scratch_(scratch), counters_(counters) {
    share_queues([&](unsigned queue) ATOMSMITH_DETAIL_INLINED { scratch.wanted_[queue] = 0; });
  }

  /// Reserves `count` places in a row, and returns the first. For a count of zero it returns zero, and ignores `queue`.
  ATOMSMITH_DETAIL_FN Counter reserve(unsigned queue, Counter count) const {
    const Counter counts[] = {count};
    Counter offsets[1];
    reserve_each([queue](size_t) { return queue; }, counts, offsets);
    return offsets[0];
  }

  /// Makes several requests at once, for the price of one. The counts may be `bool`s.
  template <class Count, size_t Requests>
  ATOMSMITH_DETAIL_FN void reserve(const unsigned (&queues)[Requests], const Count (&counts)[Requests],
                                   Counter (&offsets)[Requests]) const {
    reserve_each([&](size_t request) { return queues[request]; }, counts, offsets);
  }

  /// The same two, where there is only one queue.
  ATOMSMITH_DETAIL_FN Counter reserve(Counter count) const { return reserve(only_queue(), count); }

  template <class Count, size_t Requests>
  ATOMSMITH_DETAIL_FN void reserve(const Count (&counts)[Requests], Counter (&offsets)[Requests]) const {
    reserve_each([](size_t) { return only_queue(); }, counts, offsets);
  }

 private:
  static ATOMSMITH_DETAIL_FN unsigned only_queue() {
    static_assert(Queues == 1, "with several queues, reserve takes the queue first");
    return 0;
  }

  /// A block counts in 32 bits, which shared memory adds fastest. A request that could overflow them goes by itself. A
  /// thread that is alone leaves the `storage` be, since a framework for CPUs may have given that to others too.
  template <size_t Requests>
  static ATOMSMITH_DETAIL_FN bool goes_alone([[maybe_unused]] Counter count) {
    constexpr unsigned most_threads = 1024;
    [[maybe_unused]] constexpr auto largest = static_cast<unsigned>(~0U / most_threads / Requests);
    if constexpr (detail::backend::threads_are_alone) return true;
    else if constexpr (sizeof(Counter) > sizeof(unsigned)) return count < Counter{1} || count > Counter{largest};
    else return false;
  }

  template <class QueueOf, class Count, size_t Requests>
  ATOMSMITH_DETAIL_FN void reserve_each(QueueOf queue_of, const Count (&counts)[Requests],
                                        Counter (&offsets)[Requests]) const {
    // Copied, since the offsets may take the place of the counts or the queues.
    Counter wanted[Requests];
    unsigned queues[Requests], ranks[Requests];
    ATOMSMITH_DETAIL_UNROLLED
    for (size_t request = 0; request < Requests; ++request) {
      wanted[request] = static_cast<Counter>(counts[request]);
      queues[request] = Queues == 1 ? 0 : queue_of(request);
      ranks[request] = 0;
      if (wanted[request] == 0 || goes_alone<Requests>(wanted[request])) continue;
      ranks[request] =
          ::atomsmith::fetch_add(&scratch_.wanted_[queues[request]], static_cast<unsigned>(wanted[request]),
                                 order::relaxed, scope::block, space::shared);
    }
    share_queues([&](unsigned queue) ATOMSMITH_DETAIL_INLINED {
      const unsigned total = scratch_.wanted_[queue];
      scratch_.wanted_[queue] = 0;
      if (total != 0) scratch_.first_[queue] = advance(queue, static_cast<Counter>(total));
    });
    ATOMSMITH_DETAIL_UNROLLED
    for (size_t request = 0; request < Requests; ++request) {
      const unsigned queue = queues[request];
      if (wanted[request] == 0) offsets[request] = 0;
      else if constexpr (detail::backend::threads_are_alone)
        offsets[request] = next_of_own(request, queues, wanted, offsets);
      else if (goes_alone<Requests>(wanted[request])) offsets[request] = advance(queue, wanted[request]);
      else offsets[request] = wrapping_sum(scratch_.first_[queue], static_cast<Counter>(ranks[request]));
    }
  }

  /// For a thread that is alone. Its first request to a queue reserves the places of the later ones too.
  template <size_t Requests>
  ATOMSMITH_DETAIL_FN Counter next_of_own(size_t request, const unsigned (&queues)[Requests],
                                          const Counter (&wanted)[Requests], const Counter (&offsets)[Requests]) const {
    Counter total = 0;
    for (size_t other = Requests; other-- > 0;) {
      if (queues[other] != queues[request] || wanted[other] == 0) continue;
      if (other < request) return wrapping_sum(offsets[other], wanted[other]);
      total = wrapping_sum(total, wanted[other]);
    }
    return advance(queues[request], total);
  }

  /// Visits each queue once, between two barriers. Neighbouring threads take neighbouring queues, so that memory takes
  /// their atomics together.
  template <class Visit>
  ATOMSMITH_DETAIL_FN void share_queues([[maybe_unused]] Visit visit) const {
    if constexpr (!detail::backend::threads_are_alone) {
      const detail::crew present = detail::roll_call(scratch_.wanted_);
      ATOMSMITH_DETAIL_ROLLED
      for (unsigned queue = present.rank; queue < Queues; queue += present.size) visit(queue);
      launch::sync_block();
    }
  }

  ATOMSMITH_DETAIL_FN Counter advance(unsigned queue, Counter count) const {
    return ::atomsmith::fetch_add(counters_ + queue, count, order::relaxed, typename tags::scope{},
                                  typename tags::space{}, typename tags::policies{});
  }

  static ATOMSMITH_DETAIL_FN Counter wrapping_sum(Counter a, Counter b) {
    using add = detail::typed_operation<op::add, Counter>;
    using bits = typename add::bits;
    return detail::bit_cast<Counter>(add::apply(detail::bit_cast<bits>(a), detail::bit_cast<bits>(b)));
  }

  storage& scratch_;
  Counter* counters_;
};

}  // namespace atomsmith
