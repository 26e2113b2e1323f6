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
    constexpr int count = (sizeof(T) + 3) / 4;
    auto words = detail::bit_cast<array<bits32, count>>(value);
    ATOMSMITH_DETAIL_UNROLLED
    for (int word = 0; word < count; ++word) words.items[word] = lanes::shuffle(members_, words.items[word], from);
    return detail::bit_cast<T>(words);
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

  mask members_;
};

/// Whether one instruction folds the operands of a set of lanes.
template <class Lanes, class Op, class Type, class = void> inline constexpr bool folds_at_once = false;
template <class Lanes, class Op, class Type>
inline constexpr bool folds_at_once<Lanes, Op, Type, void_t<decltype(Lanes::fold(Op{}, Type{}, 0U, 0U))>> = true;

}  // namespace atomsmith::detail
