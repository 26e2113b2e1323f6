// What the spec claims of an operation: its examples, its algebra and its identity. Combining relies on
// the last two, so a false claim would corrupt results silently.
#include <cmath>

#include "checks/checks.hpp"
#include "checks/jobs.hpp"
#include "checks/numbers.hpp"
#include "harness/platform.hpp"
#include "harness/report.hpp"

namespace suite {
namespace {

using Values = std::vector<Bits>;

constexpr std::size_t samples = 4096;
/// A user's floating-point formula may round differently on each back end, and in each grouping.
constexpr double rounding_units = 8;

double units_for(const Table& table, const OperationInfo& operation) {
  return operation.is_bundled && table.type.element != Element::custom ? 0 : rounding_units;
}

/// An operation applied to whole columns of inputs.
class Algebra {
 public:
  Algebra(const Table& table, const OperationInfo& operation)
      : table_(table), operation_(operation), call_(calls_of(table, operation.name).front()) {
    require_available(table, call_);
    // Rounded arithmetic obeys the laws only where it is exact. A selection obeys them everywhere.
    const bool selects = operation.is_bundled && (operation.laws & idempotent) && !platform().has_fast_math;
    const bool rounds = is_real(table.type) && !selects;
    const std::vector<Pair> edges = edge_pairs(table.type);
    Random random(6);
    for (Values* column : {&a, &b, &c}) {
      for (std::size_t i = 0; i < samples; ++i) {
        const Pair& edge = edges[random.below(unsigned(edges.size()))];
        column->push_back(rounds ? exact_value(table.type, random, random.below(2)) : edge.old);
      }
    }
  }

  Values operator()(const Values& olds, const Values& operands) const {
    std::vector<Pair> pairs(olds.size());
    for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = {olds[i], operands[i]};
    return results_of(table_, call_, pairs);
  }

  void require_equal(const Values& left, const Values& right, const std::string& law) const {
    const Type& type = table_.type;
    std::size_t i = 0;
    const double units = units_for(table_, operation_);
    while (i < samples && is_close(type, left[i], right[i], units, operation_.tolerance)) ++i;
    count("declared laws tested");
    if (i == samples) return check(true, law);
    check(false, std::string(operation_.name) + " on " + type.name + " breaks the law " + law +
                     ": a = " + show(type, a[i]) + ", b = " + show(type, b[i]) + ", c = " + show(type, c[i]) +
                     " give " + show(type, left[i]) + " and " + show(type, right[i]));
  }

  Values a, b, c;

 private:
  const Table& table_;
  const OperationInfo& operation_;
  std::uint16_t call_;
};

/// Compares bits, since the sign of a zero is what tells the identity of a float add from a near miss.
void check_identity(const Table& table, const OperationInfo& operation) {
  const Type& type = table.type;
  const Bits element = operation.identity();
  const Bits identity = type.is_complex ? element : by_lane(type, [&](unsigned) { return element; });
  std::vector<Pair> pairs = moderate_pairs(type);
  if (!is_real(type)) pairs = edge_pairs(type);
  if (type.element == Element::floating && operation.is_bundled && !type.is_complex) {
    for (const double number : {0.0, -0.0, HUGE_VAL, -HUGE_VAL, double(NAN)}) {
      pairs.push_back({by_lane(type, [&](unsigned) { return encode(type, number); }), 0});
    }
  }
  for (Pair& pair : pairs) pair.operand = identity;
  const Values results = results_of(table, calls_of(table, operation.name).front(), pairs);
  const double units = units_for(table, operation);
  count("declared laws tested");
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (canonical(type, results[i]) == canonical(type, pairs[i].old)) continue;
    if (units > 0 && is_close(type, results[i], pairs[i].old, units, operation.tolerance)) continue;
    return check(false, "the identity " + show(type, identity) + " of " + operation.name + " turns " +
                            show(type, pairs[i].old) + " into " + show(type, results[i]));
  }
  check(true, "identity");
}

void check_laws(const Table& table, const OperationInfo& operation) {
  const Algebra f(table, operation);
  const Values &a = f.a, &b = f.b, &c = f.c;
  if (operation.laws & associative) {
    f.require_equal(f(f(a, b), c), f(a, f(b, c)), "associative, f(f(a, b), c) = f(a, f(b, c))");
  }
  if (operation.laws & commutative) f.require_equal(f(a, b), f(b, a), "commutative, f(a, b) = f(b, a)");
  if (operation.laws & idempotent) {
    f.require_equal(f(f(a, b), b), f(a, b), "idempotent, f(f(a, b), b) = f(a, b)");
  }
  if (operation.identity != nullptr) check_identity(table, operation);
}

/// A number fills every lane of a vector, and the real part of a complex number.
Bits parse(const Type& type, const char* text) {
  return by_lane(type, [&](unsigned lane) {
    if (type.is_complex && lane == 1) return Bits(0);
    return parse_element(type, text);
  });
}

void check_examples(const Table& table, const OperationInfo& operation) {
  const Type& type = table.type;
  const std::vector<std::uint16_t> calls = calls_of(table, operation.name);
  require_available(table, calls.front());
  for (const Example& example : table.examples) {
    if (std::string(example.operation) != operation.name) continue;
    const Bits wanted = parse(type, example.result);
    for (const std::uint16_t call : calls) {
      const Memory memory = memories_for(table.calls[call]).front();
      std::vector<Trial> trial{{parse(type, example.old), {parse(type, example.operand), 0, 0, 0, call}}};
      run_alone(table, memory, trial);
      const Bits got = trial[0].result;
      const bool may_round =
          operation.tolerance > 0 || (type.element == Element::floating && !operation.is_bundled);
      check(may_round ? is_close(type, got, wanted, units_for(table, operation), operation.tolerance)
                      : canonical(type, got) == canonical(type, wanted),
            std::string(example.source) + ": " + describe(table, call, memory) + " with old " + example.old +
                " and operand " + example.operand + " gave " + show(type, got) + ", not " +
                show(type, wanted));
    }
    count("examples of the spec run");
  }
}

}  // namespace

void add_law_cases(const Table& table, std::vector<Case>& cases) {
  for (const OperationInfo& operation : table.operations) {
    const std::string cell = std::string(operation.name) + " on " + table.type.name;
    if (operation.laws != 0 || operation.identity != nullptr) {
      cases.push_back({"laws", "laws of " + cell, [&table, &operation] { check_laws(table, operation); }});
    }
    for (const Example& example : table.examples) {
      if (std::string(example.operation) != operation.name) continue;
      cases.push_back(
          {"examples", "examples of " + cell, [&table, &operation] { check_examples(table, operation); }});
      break;
    }
  }
}

}  // namespace suite
