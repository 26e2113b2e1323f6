// The forms that the synchronizers take where no lane can leave a call before the rest of its warp. The
// public classes are tied to the back end with independent lanes, so these scenarios use the classes behind
// them.
#include "../backend.hpp"

#include <atomsmith/sync.hpp>

#include "../guarded_totals.hpp"

namespace schedules::lockstep {

struct Backend : detail::backend {
  static constexpr bool lanes_are_independent = false;
};

/// Runs `code`, and then holds each lane until all that began it together have finished.
template <class Code>
void together(Code code) {
  const Mask members = Lanes::active();
  code();
  collective(Step::sync, members);
}

/// `On` is the back end that the library takes itself to be on.
template <class On = Backend>
struct Mutexes : GuardedTotals {
  static constexpr bool in_lockstep = true;

  detail::bits32 words[3] = {}, notes[3] = {};

  auto mutex(int index) {
    return detail::mutex_state<On, as::thread_scope_device>{{{words + index, notes + index}}};
  }
};

/// One lane's inner mutex is another's outer one.
template <class On>
struct Nested : Mutexes<On> {
  template <class Section>
  void run(int index, Section section) {
    const auto whole = [&] { together(section); };
    together([&] { this->mutex(index).run(whole); });
  }

  void call(Call call) {
    run(call.key, [&] { run(call.key + 1, [&] { this->add(call); }); });
  }
};

const Explored<Nested<Backend>> nested({
    "nested mutex.run in lockstep",
    {"a a b b", "a b | ?"},
    {Fault::torn_update},
});
const Explored<Nested<detail::backend>> as_if_independent({
    "control: the form for independent lanes in lockstep",
    {"a b"},
    {},
    0,
    "deadlock",
});

struct LockAndUnlock : Mutexes<> {
  void call(Call call) {
    together([&] { mutex(call.key).take(); });
    together([&] { add(call), mutex(call.key).leave(); });
  }
};

const Explored<LockAndUnlock> opposite_orders({
    "two warps lock in opposite orders",
    {"a b | b a"},
    {Fault::shuffle_stays_home, Fault::torn_update},
});
const Explored<LockAndUnlock> same_mutex({"lanes that lock one mutex trap", {"a a"}, {}, 0, "use mutex.run"});

template <unsigned Units>
struct Semaphore : Shared {
  static constexpr bool in_lockstep = true;

  detail::bits32 units = Units, note = 0;
  unsigned holders = 0;

  void call(Call) {
    const detail::semaphore_state<Backend, as::thread_scope_device, detail::bits32, false> semaphore{
        {{&units, &note}}};
    together([&] { semaphore.take(); });
    expect(++holders <= Units, "more holders than units");
    together([&] { --holders, semaphore.give(1); });
  }

  bool is_right() const { return units == Units; }
};

const Explored<Semaphore<3>> enough({"a semaphore in lockstep", {"a a a | a"}, {Fault::torn_update}});
const Explored<Semaphore<1>> too_few({
    "lanes that wait for each other's unit trap",
    {"a a"},
    {},
    0,
    "use mutex.run",
});

struct Barrier : Shared {
  static constexpr bool in_lockstep = true;
  using State = detail::barrier_state<Backend, as::thread_scope_device, true>;

  detail::bits64 word = State::start(unsigned(calls.size())) + calls.size();
  unsigned arrived = 0, seen_by_completion = 0;

  void call(Call call) {
    const State barrier{{{&word, nullptr}}};
    const auto complete = [this] { seen_by_completion += arrived; };
    detail::bits64 token = 0;
    dawdle();
    arrived |= call.bit();
    together([&] { token = barrier.arrive(State::arrival, complete); });
    together([&] { barrier.wait(token); });
    expect(seen_by_completion == bits_for(0), "a lane passes the barrier early");
  }

  bool is_right() const {
    return word == (State::start(unsigned(calls.size())) + calls.size() + State::phase);
  }
};

const Explored<Barrier> barrier({
    "a barrier in lockstep",
    {"a a a a", "a a a | a"},
    {Fault::torn_update},
});

}  // namespace schedules::lockstep
