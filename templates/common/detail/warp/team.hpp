// The lanes of a warp that want the same thing. One of them competes for it, and then all take turns.
#pragma once

#include "lanes.hpp"

namespace atomsmith::detail {

/// A thread starts alone. All members must make the same calls.
template <class Backend, class Lanes = typename Backend::lanes>
struct team {
  /// Zero for a lane that is alone, which needs no collective.
  typename Lanes::mask members = 0;

  /// Joins those of `among` that have the same key. The leader's fences then also order what the others did before.
  ATOMSMITH_DETAIL_FN void form(lane_set<Backend> among, bits64 key) {
    among.sync();
    members = among.match(key);
    if (Lanes::count(members) == 1) members = 0;
  }

  ATOMSMITH_DETAIL_FN bool leads() const { return members == 0 || Lanes::lowest(members) == Lanes::self(); }

  /// Whether a member is among `lanes`.
  ATOMSMITH_DETAIL_FN bool meets(typename Lanes::mask lanes) const {
    return (lanes & (members | typename Lanes::mask{1} << Lanes::self())) != 0;
  }

  /// Whether any member says so. What the leader has acquired by then, all have.
  ATOMSMITH_DETAIL_FN bool agree(bool vote) const {
    if (members == 0) return vote;
    all().sync();
    return all().any(vote);
  }

  /// The `value` of the member in lane `from`.
  template <class T>
  ATOMSMITH_DETAIL_FN T value_of(int from, T value) const {
    return all().shuffle(value, from);
  }

  /// Each member runs `action` in turn, the leader first, and sees what those before it saw. After each turn, all
  /// call `pass_on` with the lane whose turn it was.
  template <class Action, class PassOn>
  ATOMSMITH_DETAIL_FN void take_turns(Action action, PassOn pass_on) const {
    ATOMSMITH_DETAIL_ROLLED
    for (auto left = members;;) {
      if (left == 0 || Lanes::lowest(left) == Lanes::self()) action();
      if (left == 0) return;
      all().sync();
      pass_on(Lanes::lowest(left));
      left &= left - 1;
      if (left == 0) return;
    }
  }

 private:
  ATOMSMITH_DETAIL_FN lane_set<Backend> all() const { return lane_set<Backend>(members); }
};

template <class Backend>
struct team<Backend, void> {
  ATOMSMITH_DETAIL_FN bool leads() const { return true; }
  ATOMSMITH_DETAIL_FN bool agree(bool vote) const { return vote; }

  template <class T>
  ATOMSMITH_DETAIL_FN T value_of(int, T value) const {
    return value;
  }

  template <class Action, class PassOn>
  ATOMSMITH_DETAIL_FN void take_turns(Action action, PassOn) const {
    action();
  }
};

}  // namespace atomsmith::detail
