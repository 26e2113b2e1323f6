#include "checks/records.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <sstream>

#include "checks/inputs.hpp"
#include "checks/numbers.hpp"
#include "checks/reference.hpp"
#include "harness/buffer.hpp"

namespace suite {
namespace {

/// Without a `tolerance`, a formula may be off by this many units in the last place of 1.
constexpr double rounding_units = 16;

}  // namespace

Subject::Subject(const StructTable& table, const StructOperation& operation)
    : table_(table), operation_(operation) {
  for (std::size_t index = 0; index < table.fields.size; ++index) {
    const Field& field = table.fields[index];
    const FieldOperation* const own = operation.by_field.size > 0 ? &operation.by_field[index] : nullptr;
    for (unsigned i = 0; i < field.count; ++i)
      elements_.push_back({&field, field.offset + i * field.type.bytes, own});
  }
}

Record Subject::draw(Random& random) const {
  Record value;
  for (const Slot& element : elements_) {
    const Type& type = element.field->type;
    if (element.operation != nullptr) {
      // Sums and products of these are exact, so they show a lost update whatever the precision.
      const std::string name = element.operation->name;
      const bool is_arithmetic = name == "add" || name == "sub" || name == "mul" || name == "div";
      value.push_back(is_arithmetic ? exact_value(type, random, false) : moderate_value(type, random));
    } else if (is_real(type)) {
      value.push_back(encode(type, 0.5 + 1.5 * random.fraction()));
    } else {
      value.push_back(type.element == Element::boolean ? random.below(2) : 1 + random.below(16));
    }
  }
  return value;
}

Record Subject::identity() const {
  std::vector<unsigned char> bytes(table_.bytes);
  operation_.identity(bytes.data());
  return unpack(bytes).front();
}

Record Subject::parse(const char* numbers) const {
  std::istringstream words(numbers);
  Record value;
  for (const Slot& element : elements_) {
    std::string word;
    words >> word;
    value.push_back(parse_element(element.field->type, word.c_str()) &
                    low_bits(8 * element.field->type.bytes));
  }
  return value;
}

Record Subject::by_reference(const Record& old, const Record& operand, Record otherwise) const {
  for (std::size_t i = 0; i < elements_.size(); ++i) {
    const FieldOperation* const own = elements_[i].operation;
    if (own == nullptr || !own->is_bundled) continue;
    if (const Reference reference = reference_for(elements_[i].field->type, own->name)) {
      otherwise[i] = reference(old[i], operand[i]);
    }
  }
  return otherwise;
}

Records Subject::run(StructForm form, Records& cells, const std::vector<unsigned>& targets,
                     const Records& operands) const {
  const Buffer<unsigned char> arena(pack(cells)), given(pack(operands)), returned(pack(operands));
  const Buffer<unsigned> indices(targets), locks(StructJob::lock_count);
  const StructJob job{form,         unsigned(targets.size()), arena.data(), indices.data(),
                      given.data(), returned.data(),          locks.data()};
  // On a GPU, blocks end in a partial warp.
  operation_.run(job, platform().is_gpu ? 8 : 1, platform().is_gpu ? 112 : 8);
  finish();
  cells = unpack(arena.read());
  return unpack(returned.read());
}

Records Subject::apply(Records olds, const Records& operands, StructForm form, Records* returned) const {
  std::vector<unsigned> targets(olds.size());
  std::iota(targets.begin(), targets.end(), 0U);
  Records given_back = run(form, olds, targets, operands);
  if (returned != nullptr) *returned = std::move(given_back);
  return olds;
}

bool Subject::is_close(const Record& got, const Record& wanted, double factor) const {
  for (std::size_t i = 0; i < elements_.size(); ++i) {
    const Type& type = elements_[i].field->type;
    const FieldOperation* const own = elements_[i].operation;
    double tolerance = own != nullptr ? own->tolerance : operation_.tolerance;
    const bool is_exact = own != nullptr && own->is_bundled && type.element != Element::custom;
    if (tolerance == 0 && is_real(type) && !is_exact) {
      tolerance = rounding_units * (decode(type, encode(type, 1) + 1) - 1);
    }
    if (!suite::is_close(type, got[i], wanted[i], 0, factor * tolerance)) return false;
  }
  return true;
}

Record Subject::canonical(Record value) const {
  for (std::size_t i = 0; i < elements_.size(); ++i)
    value[i] = suite::canonical(elements_[i].field->type, value[i]);
  return value;
}

std::string Subject::show(const Record& value) const {
  std::string text;
  for (std::size_t i = 0; i < elements_.size(); ++i) {
    const Field& field = *elements_[i].field;
    if (elements_[i].offset == field.offset) text.append(i == 0 ? "{" : "; ").append(field.name).append(":");
    text.append(" ").append(suite::show(field.type, value[i]));
  }
  return text + "}";
}

std::string Subject::name() const { return std::string(operation_.name) + " on " + table_.name; }

std::vector<unsigned char> Subject::pack(const Records& values) const {
  std::vector<unsigned char> bytes(values.size() * table_.bytes);
  for (std::size_t index = 0; index < values.size(); ++index) {
    for (std::size_t i = 0; i < elements_.size(); ++i) {
      const Slot& element = elements_[i];
      std::memcpy(&bytes[index * table_.bytes + element.offset], &values[index][i],
                  element.field->type.bytes);
    }
  }
  return bytes;
}

Records Subject::unpack(const std::vector<unsigned char>& bytes) const {
  Records values(bytes.size() / table_.bytes, Record(elements_.size()));
  for (std::size_t index = 0; index < values.size(); ++index) {
    for (std::size_t i = 0; i < elements_.size(); ++i) {
      const Slot& element = elements_[i];
      std::memcpy(&values[index][i], &bytes[index * table_.bytes + element.offset],
                  element.field->type.bytes);
    }
  }
  return values;
}

}  // namespace suite
