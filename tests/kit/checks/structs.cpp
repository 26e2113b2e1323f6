// The checks of an operation on a struct: its values, examples, laws and atomicity.
#include <map>

#include "checks/checks.hpp"
#include "checks/history.hpp"
#include "checks/records.hpp"
#include "harness/report.hpp"

namespace suite {
namespace {

constexpr std::size_t samples = 512;
constexpr unsigned contended_cells = 24;
constexpr unsigned steps_per_cell = 96;

struct NamedForm {
  StructForm form;
  const char* name;
};

constexpr NamedForm forms[] = {{StructForm::fetch, "fetch_*"},
                               {StructForm::op_fetch, "*_fetch"},
                               {StructForm::store_op, "store_*"},
                               {StructForm::reduce, "reduce_*"},
                               {StructForm::member_store_op, "atomic_ref::store_*"}};

Records draw(const Subject& subject, Random& random, std::size_t count = samples) {
  Records values(count);
  for (Record& value : values) value = subject.draw(random);
  return values;
}

/// Reports the first value that differs, with the `inputs` that it came from.
void require_close(const Subject& subject, const Records& got, const Records& wanted, const std::string& what,
                   std::initializer_list<const Records*> inputs, double factor = 1) {
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (subject.is_close(got[i], wanted[i], factor)) continue;
    std::string message = subject.name() + ", " + what + ":";
    for (const Records* input : inputs) message.append(" ").append(subject.show((*input)[i]));
    return check(false, message + " gave " + subject.show(got[i]) + ", not " + subject.show(wanted[i]));
  }
  check(true, what);
}

/// Only its examples say what a formula means, but its calls must still agree.
void check_values(const Subject& subject) {
  Random random(7);
  const Records olds = draw(subject, random), operands = draw(subject, random);
  Records wanted = subject.apply(olds, operands);
  for (std::size_t i = 0; i < samples; ++i) wanted[i] = subject.by_reference(olds[i], operands[i], wanted[i]);
  for (const auto& [form, name] : forms) {
    Records returned;
    require_close(subject, subject.apply(olds, operands, form, &returned), wanted, name, {&olds, &operands});
    const std::string result = std::string("the result of ") + name;
    if (form == StructForm::fetch) require_close(subject, returned, olds, result, {&olds, &operands}, 0);
    if (form == StructForm::op_fetch) require_close(subject, returned, wanted, result, {&olds, &operands});
    count("values compared", samples);
  }
}

void check_example(const Subject& subject, const Example& example) {
  const Records old{subject.parse(example.old)}, operand{subject.parse(example.operand)};
  for (const auto& [form, name] : forms) {
    require_close(subject, subject.apply(old, operand, form), {subject.parse(example.result)},
                  std::string(name) + " in " + example.source, {&old, &operand});
  }
  count("examples of the spec run");
}

void check_laws(const Subject& subject, const StructOperation& operation) {
  Random random(8);
  const Records a = draw(subject, random), b = draw(subject, random), c = draw(subject, random);
  const auto f = [&](const Records& olds, const Records& operands) { return subject.apply(olds, operands); };
  const auto require = [&](const Records& left, const Records& right, const std::string& law) {
    require_close(subject, left, right, "the law " + law + ", with a, b and c", {&a, &b, &c});
    count("declared laws tested");
  };
  if (operation.laws & associative) {
    require(f(f(a, b), c), f(a, f(b, c)), "associative, f(f(a, b), c) = f(a, f(b, c))");
  }
  if (operation.laws & commutative) require(f(a, b), f(b, a), "commutative, f(a, b) = f(b, a)");
  if (operation.laws & idempotent) require(f(f(a, b), b), f(a, b), "idempotent, f(f(a, b), b) = f(a, b)");
  if (operation.identity == nullptr) return;
  const Records identity(samples, subject.identity());
  require(f(a, identity), a, "of the identity, f(a, identity) = a");
  // A combiner's empty slots hold it, and idle lanes offer it to each other.
  if (operation.laws & associative) {
    require(f(a, f(identity, b)), f(a, b), "of the identity, f(a, f(identity, b)) = f(a, b)");
    require(f(a, f(identity, identity)), a, "of the identity, f(a, f(identity, identity)) = a");
  }
}

/// Neighbouring steps share a cell in runs, so that lanes fold, and so do all threads in turn.
std::vector<unsigned> contended_targets() {
  std::vector<unsigned> targets(std::size_t{contended_cells} * steps_per_cell);
  for (unsigned step = 0; step < targets.size(); ++step) targets[step] = step / 12 % contended_cells;
  return targets;
}

/// The returned values must chain into one serial history of each cell.
void check_returned_values(const Subject& subject) {
  Random random(9);
  const std::vector<unsigned> targets = contended_targets();
  const Records before = draw(subject, random, contended_cells),
                operands = draw(subject, random, targets.size());
  Records after = before;
  const Records returned = subject.run(StructForm::fetch, after, targets, operands);
  const Records left = subject.apply(returned, operands);

  std::map<Record, Bits> numbers;
  const auto number = [&](const Record& value) {
    return numbers.emplace(subject.canonical(value), numbers.size()).first->second;
  };
  std::vector<std::vector<Transition>> histories(contended_cells);
  for (std::size_t step = 0; step < targets.size(); ++step) {
    histories[targets[step]].push_back({number(returned[step]), number(left[step])});
  }
  for (unsigned cell = 0; cell < contended_cells; ++cell) {
    check(is_serial_history(number(before[cell]), histories[cell], number(after[cell])),
          subject.name() + ": no serial history leads from " + subject.show(before[cell]) + " to " +
              subject.show(after[cell]));
  }
  count("contended jobs checked");
}

/// The forms that return nothing, on operands whose order cannot matter.
void check_final_values(const Subject& subject, unsigned laws) {
  Random random(10);
  const std::vector<unsigned> targets = contended_targets();
  const Records before = draw(subject, random, contended_cells),
                fixed = draw(subject, random, contended_cells);
  const bool commutes = (laws & associative) && (laws & commutative);
  Records operands;
  std::vector<Records> rounds(steps_per_cell, Records(contended_cells));
  std::vector<unsigned> steps_so_far(contended_cells);
  for (const unsigned cell : targets) {
    operands.push_back(commutes ? subject.draw(random) : fixed[cell]);
    rounds[steps_so_far[cell]++][cell] = operands.back();
  }
  Records wanted = before;
  for (const Records& round : rounds) wanted = subject.apply(wanted, round);

  for (const auto& [form, name] : forms) {
    if (form == StructForm::fetch || form == StructForm::op_fetch) continue;
    Records after = before;
    subject.run(form, after, targets, operands);
    require_close(subject, after, wanted, std::string(name) + " under contention", {&before},
                  regrouping_factor);
    count("contended jobs checked");
  }
}

}  // namespace

RegisteredStruct::RegisteredStruct(const StructTable& given) : table(given) {
  for (const StructOperation& operation : table.operations) {
    const Subject subject(table, operation);
    const auto add = [&](const std::string& tag, std::function<void()> run) {
      all_cases().push_back({tag, tag + " of " + subject.name(), std::move(run)});
    };
    add("values", [subject] { check_values(subject); });
    add("atomicity", [subject, &operation] {
      check_returned_values(subject);
      check_final_values(subject, operation.laws);
    });
    if (operation.laws != 0 || operation.identity != nullptr) {
      add("laws", [subject, &operation] { check_laws(subject, operation); });
    }
    std::vector<Example> examples;
    for (const Example& example : table.examples) {
      if (std::string(example.operation) == operation.name) examples.push_back(example);
    }
    if (examples.empty()) continue;
    add("examples", [subject, examples] {
      for (const Example& example : examples) check_example(subject, example);
    });
  }
}

}  // namespace suite
