// Teams of independent lanes at a mutex, and objects that are too wide for an instruction.
#include "../backend.hpp"

#include <atomsmith/sync.hpp>

#include "../guarded_totals.hpp"
#include "../serial_order.hpp"

namespace schedules::locks {

struct Run : GuardedTotals {
  as::mutex<> mutexes[2];

  void call(Call call) {
    mutexes[call.key].run([&] { add(call); });
  }
};

const Explored<Run> run({
    "mutex.run",
    {"a ? ? ?", "a? ? ?", "a a a | a"},
    {Fault::no_sync, Fault::torn_update},
});

/// One lane's inner mutex is another's outer one.
struct Nested : GuardedTotals {
  as::mutex<> mutexes[3];

  void call(Call call) {
    mutexes[call.key].run([&] { mutexes[call.key + 1].run([&] { add(call); }); });
  }
};

const Explored<Nested> nested({"nested mutex.run", {"a a b b"}, {Fault::torn_update}});

struct LockAndUnlock : GuardedTotals {
  as::mutex<> mutex;

  void call(Call call) {
    mutex.lock();
    add(call);
    mutex.unlock();
  }
};

const Explored<LockAndUnlock> lock({"mutex.lock", {"a a a a"}, {Fault::torn_update}});

/// Two objects share one lock. The first so many calls are `Updates` by a function, and the rest are
/// exchanges.
template <int Updates, bool InLockstep = false>
struct LockedObjects : Shared {
  static constexpr bool in_lockstep = InLockstep;

  struct Wide {
    unsigned copies[3];
  };

  Wide objects[2] = {};
  as::lock_table<1> table = {};
  Returned<unsigned> returned;

  Bytes plain_data() { return {objects, sizeof objects}; }

  static unsigned apply(unsigned old, Call call) {
    return (call.number < Updates ? 3 * old : 0) + call.bit();
  }

  void call(Call call) {
    const auto next = [call](Wide old) {
      const unsigned value = apply(old.copies[0], call);
      return Wide{{value, value, value}};
    };
    const as::atomic_ref<Wide> object(objects[call.key], table);
    const Wide old = call.number < Updates ? object.fetch_update(next) : object.exchange(next({}));
    expect(old.copies[0] == old.copies[1] && old.copies[0] == old.copies[2], "a torn object");
    returned.olds[call.number] = old.copies[0];
  }

  bool is_right() const {
    return returned.fit_a_serial_order(0, 0, objects[0].copies[2], apply) &&
           returned.fit_a_serial_order(1, 0, objects[1].copies[2], apply);
  }
};

const Explored<LockedObjects<0>> exchanges({
    "exchanges of locked objects",
    {"a a ? ?"},
    {Fault::mask_taken_anew},
});

const std::vector<Fault> faults = {Fault::match_ignores_key, Fault::shuffle_stays_home};

// Four lanes that may part at will have too many states for a quick test.
const Explored<LockedObjects<3>> updates({"updates of locked objects", {"a a ?"}, faults});
const Explored<LockedObjects<4, true>> whole_warp({
    "updates of locked objects in lockstep",
    {"a a ? ?"},
    faults,
});

const Explored<LockedObjects<2>> overtaken({
    "an exchange between the halves of an update",
    {"a a | a"},
    {Fault::shuffle_stays_home},
});

}  // namespace schedules::locks
