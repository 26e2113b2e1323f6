// Every call, with no contention, against the reference.
#include <cmath>

#include "checks/checks.hpp"
#include "checks/jobs.hpp"
#include "checks/numbers.hpp"
#include "checks/reference.hpp"
#include "harness/platform.hpp"
#include "harness/report.hpp"

namespace suite {
namespace {

/// Complex products and quotients round more than once, and fast math divides approximately.
constexpr double inexact_units = 8;

bool is_any_of(const std::string& name, const char* first, const char* second) {
  return name == first || name == second;
}

/// Whether GPU arithmetic on the type is that of `float`, whose subnormals hardware may flush.
bool has_float_exponent(const Type& type) {
  return type.element == Element::floating && lane_bits(type) - type.fraction_bits == 9;
}

Bits flushed(const Type& type, Bits value) {
  return by_lane(type, [&](unsigned lane) {
    const Bits element = lane_of(type, value, lane);
    return is_subnormal(type, element) ? element & ~low_bits(type.fraction_bits) : element;
  });
}

/// The inputs for one operation on one type, and what each should give.
class Expectations {
 public:
  Expectations(const Table& table, const OperationInfo& operation, std::vector<Pair> pairs)
      : table_(table),
        type_(table.type),
        operation_(operation.name),
        tolerance_(operation.tolerance),
        pairs_(std::move(pairs)) {
    if (operation.is_bundled) reference_ = reference_for(type_, operation_);
    const std::uint16_t plain = calls_of(table, operation_).front();
    if (reference_) {
      for (const Pair& pair : pairs_) results_.push_back(reference_(pair.old, pair.operand));
    } else if (table.calls[plain].form == Form::fetch) {
      // Only its examples say what a user's operation means, but its calls must still agree.
      results_ = results_of(table, plain, pairs_);
    }
  }

  bool has_reference() const { return reference_ || results_.empty(); }

  void check_call(std::uint16_t call, Memory memory) const {
    std::vector<Trial> trials(pairs_.size());
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      trials[i] = {pairs_[i].old, {pairs_[i].operand, expected_for(i), 0, 0, call}};
    }
    run_alone(table_, memory, trials);

    std::size_t wrong = 0;
    std::string first;
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const char* fault = fault_in(trials[i], i);
      if (fault != nullptr && wrong++ == 0) first = explain(trials[i], i, fault);
    }
    check(wrong == 0, describe(table_, call, memory) + ": " + std::to_string(wrong) + " of " +
                          std::to_string(trials.size()) + " inputs went wrong" + first);
    count("values compared", trials.size());
  }

 private:
  /// A match, a miss by one bit, or an unrelated value.
  Bits expected_for(std::size_t i) const {
    const Pair& pair = pairs_[i];
    const unsigned bit =
        type_.element == Element::boolean ? 0 : unsigned(i / 3 % (8 * std::size_t(type_.bytes)));
    return i % 3 == 0 ? pair.old : i % 3 == 1 ? pair.old ^ Bits(1) << bit : pair.operand;
  }

  Bits wanted_for(const Trial& trial, std::size_t i) const {
    const Step& step = trial.step;
    switch (table_.calls[step.call].form) {
      case Form::load: return trial.old;
      case Form::store:
      case Form::exchange:
      case Form::compare_exchange_weak: return step.operand;
      case Form::compare_exchange_strong: return step.expected == trial.old ? step.operand : trial.old;
      case Form::fetch_update:
      case Form::not_atomic:
        return scramble(trial.old, step.operand, type_.element == Element::boolean) &
               low_bits(8 * type_.bytes);
      default: return results_[i];
    }
  }

  /// Fast math is outside the promise of exact results where subnormals or huge divisors take part.
  bool is_excused_by_fast_math(const Trial& trial, Bits wanted) const {
    if (!platform().has_fast_math || !has_float_exponent(type_)) return false;
    for (const Bits value : {trial.old, trial.step.operand, wanted}) {
      if (flushed(type_, value) != value) return true;
    }
    return operation_ == "div" &&
           (std::fabs(decode(type_, lane_of(type_, trial.step.operand, 0))) > 0x1p126 ||
            std::fabs(decode(type_, lane_of(type_, wanted, 0))) < 0x1p-125);
  }

  bool may_flush(const CallInfo& call) const {
    return platform().is_gpu && reference_ && has_float_exponent(type_) && lane_bits(type_) == 32 &&
           is_any_of(operation_, "add", "sub") && !has_option(call, "policy::keep_subnormals");
  }

  bool accepts(const Trial& trial, Bits got, Bits wanted) const {
    if (got == wanted) return true;
    if (results_.empty()) return false;  // Primitives move bits, those of a NaN too.
    if (canonical(type_, got) == canonical(type_, wanted) || is_excused_by_fast_math(trial, wanted))
      return true;
    if (reference_ && tolerance_ > 0) return is_close(type_, got, wanted, 0, tolerance_);
    const bool is_inexact = (type_.is_complex && is_any_of(operation_, "mul", "div")) ||
                            (platform().has_fast_math && (operation_ == "div" || !reference_));
    if (is_inexact) return is_close(type_, got, wanted, inexact_units);
    if (!may_flush(table_.calls[trial.step.call])) return false;
    const Bits flushing =
        flushed(type_, reference_(flushed(type_, trial.old), flushed(type_, trial.step.operand)));
    return canonical(type_, got) == canonical(type_, flushing);
  }

  bool is_returned(Bits got, Bits old) const {
#ifdef __i386__
    // A call that is not inlined returns a float in an x87 register, which makes a signalling NaN quiet.
    if (type_.element == Element::floating && type_.lanes == 1 && type_.bytes >= 4 &&
        std::isnan(decode(type_, old))) {
      return got == old || got == (old | Bits(1) << (type_.fraction_bits - 1));
    }
#endif
    return got == old;
  }

  const char* fault_in(const Trial& trial, std::size_t i) const {
    const Step& step = trial.step;
    const Form form = table_.calls[step.call].form;
    const Bits wanted = wanted_for(trial, i);
    const bool should_miss = form == Form::compare_exchange_strong && step.expected != trial.old;
    if (step.outcome != (should_miss ? Outcome::mismatch : Outcome::done)) return "wrong outcome";
    if (trial.harmed_neighbour) return "a neighbour changed";
    if (!accepts(trial, trial.result, wanted)) return "wrong value stored";
    if (is_reduction(form) || form == Form::store) return nullptr;
    const bool returned_well = form == Form::op_fetch ? accepts(trial, step.returned, wanted)
                                                      : is_returned(step.returned, trial.old);
    return returned_well ? nullptr : "wrong value returned";
  }

  std::string explain(const Trial& trial, std::size_t i, const char* fault) const {
    const Step& step = trial.step;
    const std::string expected =
        operation_ == "compare_exchange" ? ", expected " + show(type_, step.expected) : "";
    return std::string("; first ") + fault + ": old " + show(type_, trial.old) + ", operand " +
           show(type_, step.operand) + expected + ", stored " + show(type_, trial.result) + ", wanted " +
           show(type_, wanted_for(trial, i)) + ", returned " + show(type_, step.returned) + ", at byte " +
           std::to_string(step.offset % 16);
  }

  const Table& table_;
  const Type& type_;
  std::string operation_;
  double tolerance_;
  std::vector<Pair> pairs_;
  Reference reference_;
  std::vector<Bits> results_;
};

void check_values(const Table& table, const OperationInfo& operation) {
  const Type& type = table.type;
  const std::vector<std::uint16_t> calls = calls_of(table, operation.name);
  require_available(table, calls.front());

  // No result is promised for complex products and quotients that overflow on the way.
  const bool is_moderate = type.is_complex && is_any_of(operation.name, "mul", "div");
  const Expectations sample(table, operation, is_moderate ? moderate_pairs(type) : edge_pairs(type));
  const bool is_exhaustive =
      type.bytes == 1 && type.element != Element::boolean && table.purpose == Purpose::cells && !is_brief();
  const Expectations thorough = is_exhaustive ? Expectations(table, operation, all_byte_pairs()) : sample;

  for (const std::uint16_t call : calls) {
    for (const Memory memory : memories_for(table.calls[call])) {
      // Every access to pinned memory crosses the bus.
      (memory == Memory::pinned ? sample : thorough).check_call(call, memory);
    }
  }
  if (table.purpose == Purpose::variants) {
    count("instruction variants run", calls.size());
  } else {
    count(sample.has_reference() ? "cells compared with the reference" : "cells without a reference");
    count("calls of cells run", calls.size());
  }
}

}  // namespace

void add_value_cases(const Table& table, std::vector<Case>& cases) {
  const std::string tag = table.purpose == Purpose::cells ? "values" : "variants";
  for (const OperationInfo& operation : table.operations) {
    cases.push_back({tag, tag + " of " + operation.name + " on " + table.type.name,
                     [&table, &operation] { check_values(table, operation); }});
  }
}

}  // namespace suite
