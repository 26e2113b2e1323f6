// The rest of a GPU's retry loop, after its first attempt. The lanes that want the same word apply their changes
// one after another in registers, and one of them publishes the outcome.
//
// A lane with nothing left to do stays in the loop until all are done, so one mask serves from start to end.
#pragma once

#include "../warp/combine.hpp"
#include "access.hpp"
#include "change.hpp"
#include "retry_pause.hpp"

namespace atomsmith::detail {

template <class Backend, class Call, class Change, class Bits>
class contest {
  using lanes = typename Backend::lanes;
  using set = lane_set<Backend>;
  using mask = typename lanes::mask;
  using word = word_t<Backend, Bits>;
  using change = word_change<Change, Bits, word>;
  using reading = reading_for<Change, Call>;
  /// How many turns of a chain to unroll.
  static constexpr int overlap = Change::is_users || sizeof(word) > 8 ? 1 : 4;

 public:
  template <class Other>
  static ATOMSMITH_DETAIL_FN Bits enter(Bits* cell, Other wanted, word seen) {
    return together<false>(set::running(), true, cell, wanted, seen);
  }

  template <class Op, class Type, class = require_t<can_fold<Op, Type, Call>>>
  static ATOMSMITH_DETAIL_FN Bits enter(Bits* cell, operation_change<Op, Type> wanted, word seen) {
    const auto active = set::running();
    const folded_update<Backend, Op, Type, Call::form> folded(active, active.match(address_key<Backend>(cell)),
                                                              wanted.state);
    const Change total{folded.total()};
    Bits old;
    // Different cells can still share a word.
    if constexpr (is_same<word, Bits>) old = alone(active, folded.publishes(), cell, total, seen);
    else old = together<true>(active, folded.publishes(), cell, total, seen);
    return folded.finish(active, old);
  }

 private:
  /// For lanes that are known to want different words.
  static ATOMSMITH_DETAIL_FN Bits alone(set active, bool pending, Bits* cell, Change wanted, word seen) {
    // Lanes that were folded away are part of the crowd.
    const int folded = lanes::count(active.ballot(!pending));
    retry_pause<Backend> pause;
    while (true) {
      if (pending) pending = !swap_word<Backend, Call>(cell, seen, wanted(seen));
      const mask losers = active.ballot(pending);
      if (losers == 0) return seen;
      if (pause(active, lanes::count(losers) + folded) && pending) seen = load_bits<Backend, reading>(cell);
    }
  }

  /// After folding, a word has a few peers at most, which do not repay a second chain for a whole warp.
  template <bool Folded>
  static ATOMSMITH_DETAIL_FN Bits together(set active, bool pending, Bits* cell, Change wanted, word seen) {
    const change mine(cell, wanted);
    word* const address = mine.word(cell);
    // The lanes whose changes this one's word still awaits. There are none for a lane that is done.
    mask peers = active.match(address_key<Backend>(address));
    if constexpr (Folded) peers &= active.ballot(pending);
    if (!pending) peers = 0;
    const int leader = pending ? lanes::lowest(peers) : lanes::self();
    int turns = 1;
    while (active.any(lanes::count(peers) > turns)) turns *= 2;
    const set all = set::whole();
    const bool whole = !Folded && peers == all.members();

    // As in `folded_update`, the syncs extend the leader's order to its peers.
    active.sync();
    const int folded = Folded ? lanes::count(active.ballot(!pending)) : 0;
    retry_pause<Backend> pause;
    for (word old{};;) {
      const word outcome =
          whole ? chain<true, overlap>(all, all.members(), lanes::width(), mine, seen, 0, old)
                : chain<false, Folded ? 1 : (overlap + 1) / 2>(active, peers, turns, mine, seen, leader, old);
      const bool leads = peers != 0 && leader == lanes::self();
      const bool won = leads && swap_word<Backend, Call>(address, seen, outcome);
      active.sync();
      if ((active.ballot(won) & peers) != 0) peers = 0;
      const mask losers = active.ballot(peers != 0);
      if (losers == 0) return mine.get(old);
      if (pause(active, lanes::count(losers) + folded) && leads && !won) seen = load_bits<Backend, reading>(address);
    }
  }

  /// Applies the changes of all `peers` to what their `leader` has `seen`, in lane order. `old` gets what this lane's
  /// change saw. Other warps can spoil the attempt for as long as this takes, so a `Whole` warp skips the search for
  /// each turn.
  template <bool Whole, int Overlap>
  static ATOMSMITH_DETAIL_FN word chain(set active, mask peers, int turns, const change& mine, word seen, int leader,
                                        word& old) {
    const int self = lanes::self();
    word value = active.shuffle(seen, leader);
    if constexpr (Change::is_users) active.sync();
    ATOMSMITH_DETAIL_ROLLED
    for (int first = 0; first < turns; first += Overlap) {
      ATOMSMITH_DETAIL_UNROLLED
      for (int step = 0; step < Overlap; ++step) {
        const bool due = Whole || peers != 0;
        const int turn = Whole ? first + step : due ? lanes::lowest(peers) : self;
        peers &= peers - 1;
        if (due && turn == self) old = value;
        if constexpr (Change::is_users) {
          // A closure stays in its own lane, so the value goes to it. It may write what the next one reads.
          if (due && turn == self) value = mine(value);
          active.sync();
          value = active.shuffle(value, turn);
        } else {
          // Fetching the operands keeps the shuffles off the critical path, where they can overlap.
          const change theirs = active.shuffle(mine, turn);
          if (due) value = theirs(value);
        }
      }
    }
    return value;
  }
};

/// Applies the `Change` that has this `state`, starting from the guess `seen`, and returns the old value.
template <class Backend, class Call, class Change, class Bits, class State, class Word>
ATOMSMITH_DETAIL_OUT_OF_LINE in_registers<Bits> retry_with_lanes(Bits* cell, State state, Word seen) {
  const Change wanted{detail::bit_cast<decltype(Change::state)>(state)};
  const auto guess = detail::bit_cast<word_t<Backend, Bits>>(seen);
  return detail::bit_cast<in_registers<Bits>>(
      contest<typename out_of_line<Backend>::type, Call, Change, Bits>::enter(cell, wanted, guess));
}

}  // namespace atomsmith::detail
