// One pass of the radix sort on a GPU. Each block first counts the bins of its share, and then moves its entries.
#pragma once

#include "grouping.hpp"

namespace atomsmith::detail::scatter {

/// Takes a place in a bin for each lane, in the order of the lanes. The whole warp must call it.
template <class Backend = backend>
ATOMSMITH_DETAIL_FN unsigned take_place(unsigned* counts, unsigned bin) {
  if constexpr (has_lanes<Backend>) {
    using lanes = typename Backend::lanes;
    const auto all = lane_set<Backend>::whole();
    auto peers = all.members();
    ATOMSMITH_DETAIL_UNROLLED
    for (int bit = 0; bit <= tuning::sort_bits; ++bit) {
      const bool is_set = (bin >> bit & 1) != 0;
      const auto votes = all.ballot(is_set);
      peers &= is_set ? votes : ~votes;
    }
    const auto before = static_cast<unsigned>(lanes::count(peers & ((typename lanes::mask{1} << lanes::self()) - 1)));
    const auto together = static_cast<unsigned>(lanes::count(peers));
    const unsigned first = before == 0 ? count_up(counts + bin, together, scope::block, space::shared) : 0;
    const unsigned place = all.shuffle(first, lanes::lowest(peers)) + before;
    all.sync();
    return place;
  } else {
    return counts[bin]++;
  }
}

template <class File>
struct sort_kernel {
  /// Bins whose totals are added up together, so that no thread adds up all of them.
  static constexpr unsigned bins_in_group = 32;

  sort_pass pass;
  /// For each block and bin.
  unsigned* counts;
  unsigned share;
  /// How many warps have room for counts of their own.
  unsigned most_warps;
  bool does_count, does_move;

  /// There are this many rows of bins in shared memory, besides those of the warps.
  static constexpr unsigned common_rows = 3;

  ATOMSMITH_DETAIL_FN void operator()(unsigned block, unsigned blocks, void* shared) const {
    auto* const starts = static_cast<unsigned*>(shared);
    const unsigned first = least(block * share, pass.count), last = least(first + share, pass.count);
    if (does_count) count(starts, block, first, last);
    if (!does_move) return;
    find_starts(starts, block, blocks);
    move(starts, first, last);
  }

 private:
  template <class Use>
  ATOMSMITH_DETAIL_FN void each_bin(Use use) const {
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned bin = launch::thread(); bin < pass.bins(); bin += launch::threads()) use(bin);
    launch::sync_block();
  }

  static ATOMSMITH_DETAIL_FN void add(unsigned* counter, unsigned number) {
    count_up(counter, number, scope::block, space::shared);
  }

  ATOMSMITH_DETAIL_FN void count(unsigned* found, unsigned block, unsigned first, unsigned last) const {
    each_bin([&](unsigned bin) { found[bin] = 0; });
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned start = first + launch::thread(); start < last; start += launch::threads() * tuning::batch) {
      const auto number = [&](int k) { return start + static_cast<unsigned>(k) * launch::threads(); };
      array<bits64, tuning::batch> words;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) words[k] = pass.from[least(number(k), last - 1)];
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        if (number(k) < last) add(found + pass.bin_of(words[k]), 1);
      }
    }
    launch::sync_block();
    each_bin([&](unsigned bin) { counts[block * pass.bins() + bin] = found[bin]; });
  }

  /// Where this block's first entry of each bin goes.
  ATOMSMITH_DETAIL_FN void find_starts(unsigned* starts, unsigned block, unsigned blocks) const {
    const unsigned bins = pass.bins();
    unsigned *const totals = starts + bins, *const group_totals = totals + bins;
    each_bin([&](unsigned bin) { starts[bin] = totals[bin] = group_totals[bin] = 0; });
    // A thread takes one bin of a few blocks, whose loads overlap.
    constexpr unsigned together = 16;
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned item = launch::thread(); item / bins * together < blocks; item += launch::threads()) {
      const unsigned bin = item % bins, first = item / bins * together;
      unsigned total = 0, earlier = 0;
      ATOMSMITH_DETAIL_UNROLLED
      for (unsigned k = 0; k < together; ++k) {
        const unsigned other = first + k;
        const unsigned found = counts[least(other, blocks - 1) * bins + bin];
        total += other < blocks ? found : 0;
        earlier += other < block ? found : 0;
      }
      add(starts + bin, earlier);
      add(totals + bin, total);
      add(group_totals + bin / bins_in_group, total);
    }
    launch::sync_block();
    each_bin([&](unsigned bin) {
      unsigned start = starts[bin];
      for (unsigned group = 0; group < bin / bins_in_group; ++group) start += group_totals[group];
      for (unsigned other = bin - bin % bins_in_group; other < bin; ++other) start += totals[other];
      starts[bin] = start;
    });
  }

  /// In each round, a warp takes neighbouring entries, and comes before the next warp in every bin.
  ATOMSMITH_DETAIL_FN void move(unsigned* starts, unsigned first, unsigned last) const {
    const unsigned bins = pass.bins(), lanes = launch::lanes(), warp = launch::thread() / lanes;
    const unsigned warps = least(launch::threads() / lanes, most_warps);
    unsigned* const of_warps = starts + size_t{common_rows} * bins;
    unsigned* const own = of_warps + size_t{least(warp, warps - 1)} * bins;
    ATOMSMITH_DETAIL_ROLLED
    for (unsigned start = first; start < last; start += warps * lanes * tuning::batch) {
      const auto number = [&](int k) {
        return start + (warp * tuning::batch + static_cast<unsigned>(k)) * lanes + launch::thread() % lanes;
      };
      array<bits64, tuning::batch> words;
      array<unsigned, tuning::batch> places{};
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        words[k] = warp < warps && number(k) < last ? pass.from[number(k)] : grouped_keys::skipped_entry;
      }
      for (unsigned item = launch::thread(); item < warps * bins; item += launch::threads()) of_warps[item] = 0;
      launch::sync_block();
      if (warp < warps) {
        ATOMSMITH_DETAIL_UNROLLED
        for (int k = 0; k < tuning::batch; ++k) {
          places[k] = scatter::take_place(own, pass.bin_of(words[k]));
        }
      }
      launch::sync_block();
      each_bin([&](unsigned bin) {
        unsigned next = starts[bin];
        for (unsigned other = 0; other < warps; ++other) {
          const unsigned taken = of_warps[other * bins + bin];
          of_warps[other * bins + bin] = next;
          next += taken;
        }
        starts[bin] = next;
      });
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < tuning::batch; ++k) {
        if (warp < warps && number(k) < last) pass.to[own[pass.bin_of(words[k])] + places[k]] = words[k];
      }
      launch::sync_block();
    }
  }
};

}  // namespace atomsmith::detail::scatter
