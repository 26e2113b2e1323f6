// Updates of one cell that return the old value: folds that share it out, and contests that chain their
// changes.
#include "../backend.hpp"

#include <atomsmith/atomic.hpp>

#include "../serial_order.hpp"

namespace schedules::fetches {

/// `Update::fetch(cell, call)` must store `Update::apply(old, call)` and return `old`.
template <class T, class Update>
struct Fetch : Shared {
  /// Lanes do not fold updates to cells in one cache line.
  static constexpr int far = 32;

  T cells[far + 1] = {};
  Returned<T> returned;

  void call(Call call) { returned.olds[call.number] = Update::fetch(cells + call.key * far, call); }

  bool is_right() const {
    return returned.fit_a_serial_order(0, 0, cells[0], Update::apply) &&
           returned.fit_a_serial_order(1, 0, cells[far], Update::apply);
  }
};

template <class T, class... Options>
struct Add {
  static T apply(T old, Call call) { return old + T(call.bit()); }
  static T fetch(T* cell, Call call) {
    return as::fetch_add(cell, T(call.bit()), as::space::global, Options{}...);
  }
};

struct UsersFunction {
  /// Its outcome depends on the order of the calls.
  static unsigned apply(unsigned old, Call call) { return 3 * old + call.bit(); }
  static unsigned fetch(unsigned* cell, Call call) {
    const auto function = [call](unsigned old) { return apply(old, call); };
    return as::fetch_update(cell, function, as::space::global, as::policy::contended);
  }
};

const std::vector<const char*> casts = {"a ? ? ?", "a? ? ?", "a a - ? | ?"};
const std::vector<Fault> faults = {Fault::mask_taken_anew, Fault::match_ignores_key,
                                   Fault::shuffle_stays_home, Fault::torn_update};

const Explored<Fetch<unsigned, Add<unsigned, as::policy::contended_t>>> folded({
    "a fold that fetches",
    casts,
    faults,
    1,
});
const Explored<Fetch<float, Add<float>>> after_losing({"a contest after a lost attempt", casts, faults});
const Explored<Fetch<float, Add<float, as::policy::contended_t>>> chained({
    "a contest of a crowd",
    casts,
    faults,
    1,
});
const Explored<Fetch<unsigned, UsersFunction>> users({"a contest of a user's functions", casts, faults, 1});

}  // namespace schedules::fetches
