// Values of a struct, taken apart by field.
#pragma once

#include <string>
#include <vector>

#include "cells/struct_table.hpp"
#include "harness/random.hpp"

namespace suite {

/// The elements of all fields, one after another. Padding has no part in it.
using Record = std::vector<Bits>;
using Records = std::vector<Record>;

/// One operation on one struct: its inputs, its calls, and when two results count as the same.
class Subject {
 public:
  Subject(const StructTable& table, const StructOperation& operation);

  /// A field that has an operation of its own gets either sign. A formula gets small positive numbers, which
  /// serve as counts and weights too.
  Record draw(Random& random) const;
  Record identity() const;
  Record parse(const char* numbers) const;

  /// Takes each field from the reference, where that knows its operation, and the others from `otherwise`.
  Record by_reference(const Record& old, const Record& operand, Record otherwise) const;

  /// Applies each operand to the cell that is its target, from many threads, and gives what the calls
  /// returned.
  Records run(StructForm form, Records& cells, const std::vector<unsigned>& targets,
              const Records& operands) const;
  /// Applies each operand to a cell of its own, and gives the new values.
  Records apply(Records olds, const Records& operands, StructForm form = StructForm::fetch,
                Records* returned = nullptr) const;

  /// Real numbers may differ by `factor` times the tolerance.
  bool is_close(const Record& got, const Record& wanted, double factor = 1) const;
  /// Gives every NaN the same bits.
  Record canonical(Record value) const;
  std::string show(const Record& value) const;
  std::string name() const;

 private:
  struct Slot {
    const Field* field;
    unsigned offset;
    /// Null if the operation has a formula.
    const FieldOperation* operation;
  };

  std::vector<unsigned char> pack(const Records& values) const;
  Records unpack(const std::vector<unsigned char>& bytes) const;

  const StructTable& table_;
  const StructOperation& operation_;
  std::vector<Slot> elements_;
};

}  // namespace suite
