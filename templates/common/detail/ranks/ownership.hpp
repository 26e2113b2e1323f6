// What the ranks tell each other first: whether their calls belong together, and which rows each owns.
#pragma once

#include "checksum.hpp"
#include "peers.hpp"

namespace atomsmith::detail::scatter {

/// Python sends as many bytes in place of a call that it cannot make; see `_groups.py`.
struct greeting {
  bits64 kind, width, size, count, checksum;
};

/// Each rank owns consecutive rows, and works out their results.
struct ownership {
  /// Each rank's first row, and then the number of all rows.
  by_rank starts;
  size_t most_rows = 0, most_terms = 0, all_terms = 0;

  size_t all_rows() const { return starts.back(); }
  size_t rows_of(size_t rank) const { return starts[rank + 1] - starts[rank]; }
};

/// Stands for the last word of a class's name, which all compilers spell alike.
template <class T>
constexpr bits64 hash_of_name() {
  const char* const signature = ATOMSMITH_DETAIL_SIGNATURE;
  int end = length_before(signature, sizeof ATOMSMITH_DETAIL_SIGNATURE - 1, ATOMSMITH_DETAIL_SIGNATURE_END);
  bits64 hash = 0;
  for (; end > 0 && signature[end - 1] != ':' && signature[end - 1] != ' '; --end) {
    hash = scatter::hashed(hash, static_cast<bits8>(signature[end - 1]));
  }
  return hash;
}

/// It stops the ranks if their calls differ. A row has so many bytes.
template <class Peers>
ownership meet(Peers& on, const greeting& own, bool is_sharded, size_t row_bytes) {
  const auto refuse = [&](bool is_wrong, const char* cause) {
    if (is_wrong) on.stop(scatter_error::bad_argument, cause);
  };
  const ::std::vector<greeting> all = on.compare(own);
  const auto differ = [&](bits64 greeting::* member) {
    bool found = false;
    for (const greeting& each : all) found |= each.*member != own.*member;
    return found;
  };
  refuse(differ(&greeting::width), "the ranks differ in the shape of a row");
  refuse(differ(&greeting::kind), "the ranks differ in their function, operation, type, options or kind of device");
  refuse(!is_sharded && differ(&greeting::size), "the ranks differ in the size of the output, which is not sharded");
  refuse(differ(&greeting::checksum), "the ranks differ in the old values of the output, which is not sharded");

  ownership found{{0}};
  // Totals take up to 64 times the bytes of their cells.
  const size_t most_rows = ~size_t{0} / 128 / most<size_t>(row_bytes, 1);
  for (size_t rank = 0; rank < all.size(); ++rank) {
    const auto size = static_cast<size_t>(all[rank].size), count = static_cast<size_t>(all[rank].count);
    const size_t rows = is_sharded ? size : start_of(rank + 1, on.ranks, size) - start_of(rank, on.ranks, size);
    refuse(rows > most_rows - found.all_rows() || count > ~size_t{0} - found.all_terms,
           "the ranks have too many rows or terms together");
    found.starts.push_back(found.all_rows() + rows);
    found.most_rows = most(found.most_rows, rows);
    found.most_terms = most(found.most_terms, count);
    found.all_terms += count;
  }
  return found;
}

}  // namespace atomsmith::detail::scatter
