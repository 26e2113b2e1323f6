// The compiled calls on one struct, behind an interface of raw bytes, as `Table` is for a value of one cell.
#pragma once

#include "cells/table.hpp"

namespace suite {

struct Field {
  const char* name;
  /// Of one element.
  Type type;
  unsigned offset;
  unsigned count;
};

/// `store_op` and `reduce` are the free functions wherever those need no lock. The others are members of an
/// `atomic_ref` with a lock table, which up to 8 bytes it does not use.
enum class StructForm { fetch, op_fetch, store_op, reduce, member_store_op };

/// Step `i` applies `operands[i]` to `cells[targets[i]]`, and leaves what that gave in `returned[i]`.
struct StructJob {
  static constexpr unsigned lock_count = 61;

  StructForm form;
  unsigned steps;
  void* cells;
  const unsigned* targets;
  const void* operands;
  void* returned;
  unsigned* locks;
};

/// What a `by_field` operation does to one field.
struct FieldOperation {
  const char* name;
  /// Whether the formula is the bundled one, so that the reference applies.
  bool is_bundled;
  double tolerance;
};

struct StructOperation {
  const char* name;
  unsigned laws;
  /// The spec's for a formula, or zero.
  double tolerance;
  void (*run)(const StructJob&, unsigned blocks, unsigned threads);
  void (*identity)(void* value);
  /// Empty if it has a formula.
  Range<FieldOperation> by_field;
};

/// A value of an `Example` is here the numbers of all of the struct's elements, with spaces between them.
struct StructTable {
  const char* name;
  unsigned bytes;
  Range<Field> fields;
  Range<StructOperation> operations;
  Range<Example> examples;
};

/// Adds a table to those that the program checks.
struct RegisteredStruct {
  explicit RegisteredStruct(const StructTable& given);

  StructTable table;
};

}  // namespace suite
