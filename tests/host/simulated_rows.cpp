// The folding of rows on 64 and 32 simulated lanes.
#include <algorithm>
#include <atomsmith/row.hpp>

#include "harness/library.hpp"
#include "harness/report.hpp"
#include "simulated_collectives.hpp"

namespace suite {
namespace {

using Word = detail::bits64;
constexpr unsigned trials = 120, rows = 40, most_columns = 36;

/// A lane that `has_own_row` stands for one whose row is on its stack: the address is the same in all of
/// those.
Word shared_rows[rows][most_columns], own_rows[64][most_columns];

struct Backend : detail::host::backend {
  using lanes = Lanes;

  static bool is_private(const void* address) { return address == own_rows; }
  static bool is_global(const void* address) { return !is_private(address); }
};

template <class Op>
void update(Word& cell, Word operand) {
  cell = std::is_same_v<Op, as::op::add> ? cell + operand : cell | operand;
}

template <class Op, int Count, bool Adjacent>
struct Cells {
  static constexpr bool spreads = Adjacent, known_when_idle = Adjacent;

  Word* row;
  bool has_own_row;
  /// Null in a lane that may use them.
  bool* misused;

  const void* first() const { return use(), has_own_row ? own_rows[0] : row; }
  Word key() const { return detail::address_value(first()); }
  void apply(int k, Word operand) const { use(), apply_at(detail::address_value(row), k, operand); }

  void apply_all(const detail::array<Word, Count>& operands) const {
    for (int k = 0; k < Count; ++k) apply(k, operands[k]);
  }

  static void apply_at(Word first, int k, Word operand) {
    warp().yield();
    ++warp().updates;
    update<Op>(from_bits<Word*>(first)[k], operand);
  }

  void use() const {
    if (misused != nullptr) *misused = true;
  }
};

/// Rows of sums show a lost or repeated operand. With `bit_or`, each lane looks for its own bit right after
/// the call.
template <class Op, int Count, bool Adjacent, bool MayIdle>
void check_rows() {
  for (unsigned trial = 0; trial < trials; ++trial) {
    Random random(trial);
    const int width = random.below(3) == 0 ? 32 : 64;
    const Mask all = ~Mask(0) >> (64 - width), launched = trial % 4 == 3 ? (all & random.next()) | 1 : all;
    const unsigned spreads[] = {1, 1, 2, 7, rows}, spread = spreads[trial % 5];
    const unsigned idle_in_8 = MayIdle ? trial % 9 : 0;
    const bool with_own_rows = trial % 7 == 0, diverges = trial % 11 == 0;

    Word wanted[rows + 64][most_columns] = {};
    for (auto& row : shared_rows) std::fill_n(row, most_columns, 0);
    for (auto& row : own_rows) std::fill_n(row, most_columns, 0);
    bool misused = false, unseen = false;
    const std::string fault = SimulatedWarp(width, diverges, trial).run(launched, [&](int lane) {
      const bool valid = random.below(8) >= idle_in_8,
                 has_own_row = with_own_rows && (spread == 1 || lane % 2 == 0);
      const unsigned key = has_own_row ? rows + unsigned(lane) : random.below(spread);
      Word* const row = has_own_row ? own_rows[lane] : shared_rows[key];
      detail::array<Word, Count> operands;
      for (int k = 0; k < Count; ++k) {
        operands[k] = std::is_same_v<Op, as::op::add> ? random.next() : Word(1) << lane;
        if (valid) update<Op>(wanted[key][k], operands[k]);
      }
      const Cells<Op, Count, Adjacent> cells{row, has_own_row, valid || Adjacent ? nullptr : &misused};
      detail::row_update<Backend, Op, detail::types::u64, Count, Cells<Op, Count, Adjacent>, MayIdle>::run(
          cells, operands, valid);
      if (std::is_same_v<Op, as::op::add> || !valid) return;
      for (int k = 0; k < Count; ++k) unseen |= (row[k] & operands[k]) == 0;
    });

    bool is_right = true;
    for (unsigned key = 0; key < rows + 64; ++key) {
      is_right &= std::equal(wanted[key], wanted[key] + most_columns,
                             key < rows ? shared_rows[key] : own_rows[key - rows]);
    }
    const std::string name = std::to_string(Count) + " columns, trial " + std::to_string(trial) + ": ";
    check(fault.empty() && is_right, name + (fault.empty() ? "wrong values" : fault));
    check(!misused, name + "an idle lane asked for its cells");
    check(!unseen, name + "a lane went on before its row was applied");
    count("simulated warps run");
  }
}

void adjacent_cells() {
  check_rows<as::op::add, 2, true, false>();
  check_rows<as::op::add, 9, true, true>();
}

void separate_cells() {
  check_rows<as::op::add, 1, false, true>();
  check_rows<as::op::add, 24, false, false>();
  check_rows<as::op::add, 35, false, true>();
}

void lanes_wait_for_their_rows() {
  check_rows<as::op::bit_or, 3, true, true>();
  check_rows<as::op::bit_or, 8, false, true>();
}

void a_group_updates_each_cell_once() {
  for (const int groups : {1, 2, 16}) {
    SimulatedWarp crowd(64, false, 0);
    const std::string fault = crowd.run(~Mask(0), [&](int lane) {
      const Cells<as::op::add, 9, false> cells{shared_rows[lane * groups / 64], false, nullptr};
      detail::row_update<Backend, as::op::add, detail::types::u64, 9, std::remove_const_t<decltype(cells)>,
                         false>::run(cells, detail::array<Word, 9>{}, true);
    });
    check(fault.empty() && crowd.updates == 9U * unsigned(groups),
          std::to_string(groups) + " groups took " + std::to_string(crowd.updates) + " updates " + fault);
  }
}

const Scenario scenarios[] = {
    {"simulated lanes fold rows of adjacent cells", adjacent_cells},
    {"simulated lanes fold rows of separate cells", separate_cells},
    {"simulated lanes wait for their rows", lanes_wait_for_their_rows},
    {"a simulated group updates each cell of its row once", a_group_updates_each_cell_once},
};

}  // namespace
}  // namespace suite
