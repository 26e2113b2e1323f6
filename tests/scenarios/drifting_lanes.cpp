// Lanes that a loop or a sleep has let drift apart can meet again inside a call, though they came from
// different call sites or rounds. Each group must still fold its own operands, and none may wait for a lane
// that has left.
#include <atomsmith/block_combiner.hpp>
#include <atomsmith/row.hpp>

#include "harness/random.hpp"
#include "scenario.hpp"

namespace suite {
namespace {

constexpr unsigned blocks = SUITE_GPU ? 24 : 2, threads = SUITE_GPU ? 176 : 4, rounds = 12;
constexpr unsigned sites = 4, steps = blocks * threads * rounds * sites;
constexpr unsigned hot_cells = 48;

/// A few lanes of two warps share a key, so most operands matter even to a maximum.
constexpr unsigned keys = steps / 4;
SUITE_HOST_DEVICE unsigned key_of(unsigned step) {
  return step / 64 * 16 + Random(step).below(step & 64 ? 16 : 5);
}

/// A sum whose formula takes each lane a different number of turns.
struct RippleAdd {
  static constexpr bool associative = true, commutative = true;

  static SUITE_HOST_DEVICE unsigned identity() { return 0; }
  SUITE_HOST_DEVICE unsigned operator()(unsigned sum, unsigned carry) const {
    while (carry != 0) {
      const unsigned both = sum & carry;
      sum ^= carry;
      carry = both << 1;
    }
    return sum;
  }
};

template <class Operation, class Value>
struct Sums {
  using Op = Operation;
  using T = Value;
  static T expected(T old, T operand) { return old + operand; }
};

template <class Value>
struct Peaks {
  using Op = as::op::max;
  using T = Value;
  static T expected(T old, T operand) { return std::max(old, operand); }
};

template <class T>
SUITE_HOST_DEVICE T operand_of(unsigned step, unsigned column = 0) {
  return static_cast<T>(Random(8ULL * step + column).below(4000));
}

/// Some lanes win at once and go on, while the others are still in the loop.
SUITE_DEVICE void drift(unsigned* hot, unsigned step) {
  as::fetch_mul(hot + Random(step).below(hot_cells), 3, as::order::relaxed, as::scope::device);
}

/// A lane that another acts for must not leave before that is done.
template <class T>
SUITE_DEVICE bool has_arrived(T* cell, T operand) {
  return as::load(cell, as::order::relaxed, as::scope::device) >= operand;
}

template <class Call, class T>
SUITE_DEVICE SUITE_NO_INLINE bool in_a_function(Call& call, T* cells, unsigned step) {
  return call(cells, step);
}

template <bool InAFunction, class T, class Call>
SUITE_DEVICE void call_from_each_site(Thread thread, T* cells, unsigned* hot, Call&& call) {
  bool arrived = true;
  for (unsigned first = thread.id; first < steps; first += sites * thread.total) {
    const auto from = [&](unsigned site) {
      const unsigned step = first + site * thread.total;
      if (site % 2 == 0) drift(hot, step);
      if constexpr (InAFunction) {
        arrived &= in_a_function(call, cells, step);
      } else {
        arrived &= call(cells, step);
      }
    };
    from(0), from(1), from(2), from(3);
  }
#if SUITE_GPU
  // An exit would release the lanes that wait in vain for this one.
  sync_block();
#endif
  thread.check(arrived);
}

template <class Case, bool InAFunction, class T = typename Case::T>
struct Values {
  static constexpr unsigned width = 1;

  SUITE_DEVICE void operator()(Thread thread, T* out, unsigned* hot) const {
    call_from_each_site<InAFunction>(thread, out, hot, [](T* cells, unsigned step) {
      as::reduce_op<typename Case::Op>(cells + key_of(step), operand_of<T>(step));
      return has_arrived(cells + key_of(step), operand_of<T>(step));
    });
  }
};

template <class Case, bool InAFunction, class T = typename Case::T>
struct Rows {
  static constexpr unsigned width = 7;

  SUITE_DEVICE void operator()(Thread thread, T* out, unsigned* hot) const {
    call_from_each_site<InAFunction>(thread, out, hot, [](T* cells, unsigned step) {
      T* const row = cells + std::size_t{width} * key_of(step);
      T values[width];
      for (unsigned k = 0; k < width; ++k) values[k] = operand_of<T>(step, k);
      as::reduce_row<typename Case::Op>(row, values);
      return has_arrived(row + width - 1, values[width - 1]);
    });
  }
};

template <class Case, bool InAFunction, class T = typename Case::T>
struct Combined {
  static constexpr unsigned width = 1;

  SUITE_DEVICE void operator()(Thread thread, T* out, unsigned* hot) const {
    using Combiner = as::block_combiner<typename Case::Op, T, 64>;
    SUITE_SHARED(table, typename Combiner::storage);
    Combiner combiner(table, out);
    call_from_each_site<InAFunction>(thread, out, hot, [&](T*, unsigned step) {
      combiner.update(key_of(step), operand_of<T>(step));
      return true;
    });
    combiner.flush();
  }
};

template <class Case, class Kernel>
void check_kernel() {
  using T = typename Case::T;
  constexpr unsigned width = Kernel::width;
  std::vector<T> wanted(std::size_t{width} * keys);
  for (unsigned i = 0; i < width * steps; ++i) {
    T& cell = wanted.at(width * key_of(i / width) + i % width);
    cell = Case::expected(cell, operand_of<T>(i / width, i % width));
  }
  for (int repeat = 0; repeat < (SUITE_GPU ? 16 : 1); ++repeat) {
    const Buffer<T> cells(wanted.size());
    const Buffer<unsigned> hot(std::vector(hot_cells, 1U));
    launch({blocks, threads}, cells, hot, Kernel{});
    expect_all(cells.read(), wanted);
  }
}

template <class Case, bool InAFunction>
void add_levels(const std::string& name) {
  add_scenario("drifting lanes reduce " + name, check_kernel<Case, Values<Case, InAFunction>>);
  add_scenario("drifting lanes reduce rows of " + name, check_kernel<Case, Rows<Case, InAFunction>>);
  add_scenario("drifting lanes combine " + name, check_kernel<Case, Combined<Case, InAFunction>>);
}

template <class Case>
bool add_all(const std::string& name) {
  add_levels<Case, false>(name + " in a loop");
  add_levels<Case, true>(name + " in a function");
  return true;
}

[[maybe_unused]] const bool added = add_all<Sums<RippleAdd, unsigned>>("sums by a formula that loops") &&
                                    add_all<Sums<as::op::add, float>>("float sums") &&
                                    add_all<Peaks<double>>("maxima");

}  // namespace
}  // namespace suite
