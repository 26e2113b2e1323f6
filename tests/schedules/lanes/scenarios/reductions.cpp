// Updates of one cell that return nothing: folds, folded retry loops, and rewrites on the word around a byte.
#include "../backend.hpp"

#include <atomsmith/atomic.hpp>

#include "../scenario.hpp"

namespace schedules::reductions {

/// Two cells that are `Distance` elements apart. Each call contributes its bit by `Op`.
template <class Op, class T, int Distance, class... Options>
struct Reduction : Shared {
  alignas(8) T cells[Distance + 4] = {};

  void call(Call call) {
    T* const cell = cells + call.key * Distance;
    as::store_op<Op>(cell, T(call.bit()), as::order::relaxed, Options{}...);
    expect((unsigned(*cell) & call.bit()) != 0, "a call returns before its update is made");
  }

  bool is_right() const {
    for (int index = 0; index < Distance + 4; ++index) {
      const unsigned wanted = index == 0 ? bits_for(0) : index == Distance ? bits_for(1) : 0;
      if (cells[index] != T(wanted)) return false;
    }
    return true;
  }
};

using Global = as::space::global_t;
using Contended = as::policy::contended_t;

/// Lanes do not fold updates to cells in one cache line.
constexpr int far = 32;

/// A whole warp; lanes that come back while others are still in their first call; and a rival in another
/// warp.
const std::vector<const char*> casts = {"a ? ? ?", "a? ? ?", "a a - ? | ?"};

const Explored<Reduction<as::op::add, unsigned, far, Global, Contended>> by_shuffles({
    "a fold by shuffles",
    casts,
    {Fault::mask_taken_anew, Fault::no_sync, Fault::match_ignores_key, Fault::shuffle_stays_home},
    1,
});

const Explored<Reduction<as::op::add, int, far, Global, Contended>> at_once({
    "a fold by one instruction",
    casts,
    {Fault::no_sync, Fault::match_ignores_key},
    1,
});

const Explored<Reduction<as::op::add, float, far, Global, Contended>> in_a_loop({
    "a retry loop that folds",
    casts,
    {Fault::match_ignores_key, Fault::shuffle_stays_home, Fault::torn_update},
    1,
});

const Explored<Reduction<as::op::add, unsigned char, 1, Global, Contended>> bytes_in_a_loop({
    "a retry loop on two bytes of a word",
    casts,
    {Fault::mask_taken_anew, Fault::match_ignores_key, Fault::shuffle_stays_home, Fault::torn_update},
    1,
});

const Explored<Reduction<as::op::bit_or, unsigned char, 1, as::space::device_memory_t>> bytes_by_word({
    "a rewrite on two bytes of a word",
    casts,
    {Fault::no_sync, Fault::shuffle_stays_home, Fault::torn_update},
    1,
});

}  // namespace schedules::reductions
