// Access patterns: which cell each update goes to.
#pragma once

#include <string>

namespace bench {

constexpr unsigned kilo = 1U << 10;
constexpr unsigned mega = 1U << 20;
constexpr unsigned default_updates = 16 * mega;

/// In shared memory, each block has a table of this many cells and applies this many updates to it.
constexpr unsigned table_cells = 256;
constexpr unsigned updates_per_table = 4096;

struct Pattern {
  enum class Kind { random, runs, zipf };

  std::string name;
  Kind kind;
  unsigned updates;
  /// How many different cells the updates reach, in each table if there are tables.
  unsigned addresses;
  /// Update `i` is in run `(i + shift) / run_length`. For `runs`, that is its cell, modulo `addresses`.
  unsigned run_length = 1;
  unsigned shift = 0;
  /// Keys then number the cells of all blocks' tables, one table after another.
  bool in_tables = false;

  unsigned cells() const { return in_tables ? updates / updates_per_table * table_cells : addresses; }
};

Pattern one_address(unsigned updates = default_updates);
Pattern random_among(unsigned addresses, unsigned updates = default_updates);
Pattern one_per_thread(unsigned updates = default_updates);
/// With a `shift` that is no multiple of 32, runs start and end in the middle of a warp.
Pattern sorted_runs(unsigned length, unsigned shift);
/// Runs of equal keys, each at a random cell.
Pattern random_runs(unsigned length, unsigned addresses, unsigned updates = default_updates);
/// Neighbouring threads go round the cells in order.
Pattern cycle_of(unsigned addresses);
/// Exponent 1, with the ranks scattered over the cells. `addresses` is a power of two.
Pattern zipf_over(unsigned addresses, unsigned updates = default_updates);
/// The same pattern within each block's table.
Pattern in_shared_memory(Pattern pattern);

struct Keys {
  const unsigned* on_host;
  const unsigned* on_device;
};

/// Made on first use and kept until the program ends.
Keys keys_of(const Pattern& pattern);

}  // namespace bench
