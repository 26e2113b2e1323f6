// A cheap guess at whether lanes share their keys.
#pragma once

#include "lanes.hpp"

namespace atomsmith::detail {

/// How the running lanes' keys compare with that of one in the middle. It finds runs, short cycles and a few hot keys
/// alike, at a fraction of the cost of `match`. All lanes get the same answers, which are guesses.
template <class Backend>
class key_sample {
  using lanes = typename Backend::lanes;
  using set = lane_set<Backend>;
  using mask = typename lanes::mask;

  /// Where a `match` is a loop, comparing whole keys costs little more than their lower halves, and may save that.
  static constexpr bool is_exact = !Backend::collectives_are_cheap;
  using word = choose_t<is_exact, bits64, bits32>;

 public:
  static ATOMSMITH_DETAIL_AT_CALL_SITE key_sample take(bits64 key) { return key_sample(lanes::active(), key); }

  static ATOMSMITH_DETAIL_FN key_sample of_whole_warp(bits64 key) { return key_sample(set::whole().members(), key); }

  ATOMSMITH_DETAIL_FN set sampled() const { return set::of(active_); }

  /// Whether enough lanes share keys to repay folding their operands.
  ATOMSMITH_DETAIL_FN bool is_crowded() const { return lanes::count(same_) >= set::crowd(); }

  /// True only if all lanes have the same key, which a sample that `is_exact` can tell.
  ATOMSMITH_DETAIL_FN bool has_one_key() const { return is_exact && same_ == active_; }

  /// Whether the whole warp is here, and lanes with one key are neighbours.
  ATOMSMITH_DETAIL_FN bool is_in_runs() const {
    const mask lowest = same_ & (0 - same_);
    return active_ == set::whole().members() && ((same_ + lowest) & same_) == 0;
  }

  /// Whether the keys are addresses that rise in short runs, as sorted ones do. Memory takes those together, about
  /// as fast as one update for each run. A few lanes that all have one key may be what is left of a crowd.
  ATOMSMITH_DETAIL_FN bool is_sorted_and_short() const {
    constexpr int long_run = 8;
    constexpr bits32 cache_line = 128;
    if (lanes::count(same_) >= long_run || same_ == active_) return false;
    return !set(active_).any((lanes::self() < middle_ ? 0 - distance_ : distance_) >= cache_line);
  }

 private:
  ATOMSMITH_DETAIL_FN key_sample(mask active, bits64 key) : active_(active) {
    const set all = set::whole();
    if (Backend::collectives_are_cheap && ATOMSMITH_DETAIL_LIKELY(active == all.members())) {
      compare(all, static_cast<word>(key), lanes::width() / 2 - 1);
    } else {
      compare(set(active), static_cast<word>(key), set(active).middle());
    }
  }

  ATOMSMITH_DETAIL_FN void compare(set among, word key, int middle) {
    const word theirs = among.broadcast(key, middle);
    middle_ = middle;
    distance_ = static_cast<bits32>(key) - static_cast<bits32>(theirs);
    same_ = among.ballot(is_exact ? key == theirs : distance_ == 0);
  }

  mask active_;
  bits32 distance_;
  int middle_;
  mask same_;
};

}  // namespace atomsmith::detail
