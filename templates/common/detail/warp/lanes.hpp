// The collectives of a warp, for any width and any set of its lanes.
#pragma once

#include "../base/bits.hpp"

namespace atomsmith::detail {

template <class Backend> inline constexpr bool has_lanes = !is_same<typename Backend::lanes, void>;

template <class Backend> inline constexpr bool runs_in_lockstep = has_lanes<Backend> && !Backend::lanes_are_independent;

/// The back end as it serves a function that is never inlined.
template <class Backend, class = void> struct out_of_line : type_is<Backend> {};
template <class Backend>
struct out_of_line<Backend, void_t<typename Backend::lanes::out_of_line>> {
  struct type : Backend {
    using lanes = typename Backend::lanes::out_of_line;
  };
};

/// An address as a number, for lanes to compare or to compute with.
template <class Backend>
ATOMSMITH_DETAIL_FN size_t address_key(const volatile void* address) {
  return address_value(Backend::opaque(address));
}

/// Equal for lanes that mean the same object. On the stack, each has its own at the same address.
template <class Backend>
ATOMSMITH_DETAIL_FN bits64 object_key(const void* object) {
  return Backend::is_private(object) ? bits64(Backend::lanes::self()) : address_key<Backend>(object);
}

/// Lanes that make collective calls together. All of them must reach each one, so a loop around it turns on a
/// `ballot`, never on a lane's own state.
///
/// A bare mask of the running lanes is not safe once they have branched apart: see the back end's `lasting`. So
/// there is no way to make a set from one.
template <class Backend>
class lane_set {
  using lanes = typename Backend::lanes;

 public:
  using mask = typename lanes::mask;

  /// Prefer it where all lanes are known to be here. On NVIDIA GPUs a collective with a run-time mask first checks
  /// for divergence, which costs more than the collective.
  static ATOMSMITH_DETAIL_FN lane_set whole() { return lane_set(~mask{0} >> (int{8 * sizeof(mask)} - lanes::width())); }
  /// The lanes that are running this call.
  static ATOMSMITH_DETAIL_AT_CALL_SITE lane_set running() { return of(lanes::active()); }
  static ATOMSMITH_DETAIL_FN lane_set of(mask members) { return lane_set(Backend::lasting(members)); }

  static ATOMSMITH_DETAIL_AT_CALL_SITE bool is_whole_warp_running() { return lanes::active() == whole().members_; }
  static ATOMSMITH_DETAIL_AT_CALL_SITE int count_running() { return lanes::count(lanes::active()); }
  /// A barrier for the lanes that are here already.
  static ATOMSMITH_DETAIL_AT_CALL_SITE void sync_running() { lanes::sync(lanes::active()); }

  ATOMSMITH_DETAIL_FN mask members() const { return members_; }

  ATOMSMITH_DETAIL_FN mask ballot(bool vote) const { return lanes::ballot(members_, vote); }
  ATOMSMITH_DETAIL_FN bool any(bool vote) const { return ballot(vote) != 0; }
  /// The lanes that have this one's `key`.
  ATOMSMITH_DETAIL_FN mask match(bits64 key) const { return lanes::match(members_, key); }
  /// A barrier, for memory too.
  ATOMSMITH_DETAIL_FN void sync() const { lanes::sync(members_); }

  /// The `value` of lane `from`.
  template <class T>
  ATOMSMITH_DETAIL_FN T shuffle(const T& value, int from) const {
    return by_words(
        value, [this, from](bits32 word) ATOMSMITH_DETAIL_INLINED { return lanes::shuffle(members_, word, from); });
  }

  /// The same where all lanes name one.
  template <class T>
  ATOMSMITH_DETAIL_FN T broadcast(const T& value, int from) const {
    return by_words(value, [this, from](bits32 word) ATOMSMITH_DETAIL_INLINED {
      return Backend::template broadcast<lanes>(members_, word, from);
    });
  }

  /// The `value` of lane `self ^ distance`, for a power of two. The whole warp must call it.
  template <class T>
  static ATOMSMITH_DETAIL_FN T across(const T& value, int distance) {
    return by_words(value, [&](bits32 word) ATOMSMITH_DETAIL_INLINED {
      return Backend::template shuffle_across<lanes>(whole().members_, word, distance);
    });
  }

  /// How many lanes must share a key to repay folding their operands.
  static ATOMSMITH_DETAIL_FN int crowd() {
    return Backend::collectives_are_cheap || lanes::width() < 32 ? 3 : lanes::width() / 8;
  }

  /// A member next to the middle of the warp, if there is one on its side.
  ATOMSMITH_DETAIL_FN int middle() const {
    if (sizeof(mask) > 4 && lanes::width() == 64) {
      // Swapping two registers costs less than the test below.
      return lanes::lowest(static_cast<mask>(bits64{members_} << 32 | bits64{members_} >> 32)) ^ 32;
    }
    const mask lower_half = members_ & ((mask{1} << (lanes::width() / 2)) - 1);
    return lanes::highest(lower_half != 0 ? lower_half : members_);
  }

  /// As `match`, but it may leave lanes by themselves. Where each key takes a turn of a loop, it looks at only a few,
  /// beginning with that of lane `first`, and stops at one that is no `crowd`.
  ATOMSMITH_DETAIL_FN mask match_crowds(bits64 key, [[maybe_unused]] int first) const {
    if constexpr (Backend::collectives_are_cheap) {
      return match(key);
    } else {
      constexpr int most_keys = 4;
      mask peers = mask{1} << lanes::self(), left = members_;
      ATOMSMITH_DETAIL_UNROLLED
      for (int turn = 0; turn < most_keys; ++turn) {
        const bool same = broadcast(key, turn == 0 ? first : lanes::lowest(left)) == key;
        const mask found = ballot(same);
        if (same) peers = found;
        left &= ~found;
        if (left == 0 || lanes::count(found) < crowd()) break;
      }
      return peers;
    }
  }

  /// The total of all their values, where `folds_at_once`.
  template <class Op, class Type>
  ATOMSMITH_DETAIL_FN bits32 fold(bits32 value) const {
    return lanes::fold(Op{}, Type{}, members_, value);
  }

 private:
  // These use the running lanes before any can branch, which saves the check that `lasting` brings.
  template <class> friend class key_sample;
  template <class, class, class, int, class, bool> friend class row_update;
  // Its mask comes from `match`, and so lasts as it is.
  template <class, class> friend struct team;

  ATOMSMITH_DETAIL_FN explicit lane_set(mask members) : members_(members) {}

  template <class T, class Move>
  static ATOMSMITH_DETAIL_FN T by_words(const T& value, Move move) {
    constexpr int count = (sizeof(T) + 3) / 4;
    auto words = detail::bit_cast<array<bits32, count>>(value);
    ATOMSMITH_DETAIL_UNROLLED
    for (int word = 0; word < count; ++word) words.items[word] = move(words.items[word]);
    return detail::bit_cast<T>(words);
  }

  mask members_;
};

/// Whether one instruction folds the operands of a set of lanes.
template <class Lanes, class Op, class Type, class = void> inline constexpr bool folds_at_once = false;
template <class Lanes, class Op, class Type>
inline constexpr bool folds_at_once<Lanes, Op, Type, void_t<decltype(Lanes::fold(Op{}, Type{}, 0U, 0U))>> = true;

}  // namespace atomsmith::detail
