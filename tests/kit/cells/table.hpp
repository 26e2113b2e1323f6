// A table is the compiled calls on one type, behind an interface of raw bytes. The checks know nothing
// else of the library, so they are compiled once and serve every back end.
#pragma once

#include <cstddef>
#include <cstdint>

#include "harness/compiler.hpp"

namespace suite {

enum class Element { signed_integer, unsigned_integer, boolean, pointer, floating, indexed, custom };

struct Indexed {
  double value;
  std::int64_t index;
};

struct Type {
  const char* name;
  Element element;
  unsigned bytes;
  unsigned lanes = 1;
  bool is_complex = false;
  /// Of a floating-point element, without the hidden bit.
  int fraction_bits = 0;
  /// The library's conversions, for the types whose layout only it knows: `indexed`, and a `custom` one
  /// that is computed as another, which ignores the index.
  Bits (*pack)(Indexed) = nullptr;
  Indexed (*unpack)(Bits) = nullptr;
};

enum class Form {
  fetch,
  op_fetch,
  store_op,
  reduce,
  load,
  store,
  exchange,
  compare_exchange_strong,
  /// Retried until it succeeds, so that it acts as an exchange.
  compare_exchange_weak,
  /// With `scramble` as the function.
  fetch_update,
  /// The control: `scramble` as a load and then a store.
  not_atomic,
};

constexpr bool is_reduction(Form form) { return form == Form::store_op || form == Form::reduce; }

/// A function that has no algebra, and that keeps a `bool` valid.
SUITE_HOST_DEVICE inline Bits scramble(Bits old, Bits operand, bool is_bool) {
  return is_bool ? old ^ operand : old * 5 + operand;
}

struct CallInfo {
  const char* operation;
  Form form;
  /// The names of the tags, then nulls.
  const char* options[5];
};

enum Law : unsigned { associative = 1, commutative = 2, idempotent = 4 };

struct OperationInfo {
  const char* name;
  /// Whether the formula is the bundled one, so that the reference applies.
  bool is_bundled;
  unsigned laws = 0;
  Bits (*identity)() = nullptr;
  /// The spec's, or zero.
  double tolerance = 0;
};

struct Example {
  const char* operation;
  const char* old;
  const char* operand;
  const char* result;
  const char* source;
};

enum class Outcome : std::uint8_t { not_run, done, mismatch, unavailable };

constexpr std::uint16_t no_call = 0xFFFF;

/// One call by one thread.
struct Step {
  Bits operand = 0;
  Bits expected = 0;
  Bits returned = 0;
  /// Of the cell, in the arena.
  std::uint32_t offset = 0;
  std::uint16_t call = no_call;
  Outcome outcome = Outcome::not_run;
};

/// `cluster` is shared memory that another block owns.
enum class Memory { global, shared, cluster, stack, pinned };

constexpr unsigned largest_stack_slice = 32;
constexpr unsigned largest_shared_slice = 4096;
/// How many rounds a host thread makes between attempts to stay in step with the others.
constexpr unsigned rounds_per_pace = 32;

/// Each thread makes one step a round; `steps` holds round after round. In shared memory each block works
/// on its own slice of the arena, and on the stack each thread does. A cluster is two blocks, which hold
/// each other's slice and may work on both.
struct Job {
  Memory memory;
  unsigned blocks;
  unsigned threads;
  unsigned rounds;
  unsigned slice;
  /// If false, no two threads share a cell, and the host may run them one after another.
  bool is_contended;
  unsigned char* arena;
  Step* steps;
};

template <class T>
struct Range {
  const T* first = nullptr;
  std::size_t size = 0;

  Range() = default;
  template <std::size_t N>
  Range(const T (&items)[N]) : first(items), size(N) {}

  const T* begin() const { return first; }
  const T* end() const { return first + size; }
  const T& operator[](std::size_t i) const { return first[i]; }
};

/// A table holds either every cell of its type, or every order, scope and space of one instruction.
enum class Purpose { cells, variants };

struct Table {
  Purpose purpose;
  Type type;
  Range<OperationInfo> operations;
  Range<Example> examples;
  Range<CallInfo> calls;
  void (*run)(const Job&);
};

/// Adds a table to those that the program checks.
struct Registered {
  explicit Registered(const Table& given);

  Table table;
};

}  // namespace suite
