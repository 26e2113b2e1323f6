// The maximum, mean and arg-max of each group of values, in f32 and bf16: `scatter_reduce FILE`.
//
// FILE has lines of `GROUP VALUE`. The output has lines of `TYPE GROUP MAX MEAN ARGMAX`, for the groups
// that have values. compare_with_pytorch.py checks it against `Tensor.scatter_reduce`.

#include <atomsmith/half.hpp>
#include <limits>

#include "support/bfloat16.hpp"
#include "support/program.hpp"

namespace as = atomsmith;

namespace {

using ranked = as::value_index<float, unsigned, as::op::max>;

template <class T>
struct summary {
  ranked best;
  T max;
  /// A bf16 sum of ones would stop growing at 256.
  float sum;
  unsigned count;
};

template <class T>
EXAMPLE_KERNEL void scatter(const unsigned* groups, const T* values, std::size_t count, summary<T>* out) {
  for (std::size_t i = example::thread(); i < count; i += example::threads()) {
    summary<T>& group = out[groups[i]];
    const auto value = example::widen(values[i]);
    as::reduce_max(&group.max, values[i]);
    as::reduce_max(&group.best, ranked(value, static_cast<unsigned>(i)));
    as::reduce_add(&group.sum, value, as::policy::keep_subnormals);
    as::reduce_add(&group.count, 1);
  }
}

struct reference {
  float max = -std::numeric_limits<float>::infinity();
  unsigned argmax = 0;
  unsigned count = 0;
  double sum = 0;
  double magnitude = 0;
};

template <class T>
void reduce_as(const char* type, const std::vector<unsigned>& groups, const std::vector<float>& numbers) {
  std::vector<T> values(numbers.size());
  std::transform(numbers.begin(), numbers.end(), values.begin(), example::narrow<T>);
  const std::size_t group_count = *std::max_element(groups.begin(), groups.end()) + std::size_t{1};

  // To `max`, NaN means that nothing has been seen yet.
  const float nothing = std::numeric_limits<float>::quiet_NaN();
  example::buffer<summary<T>> out(
      std::vector<summary<T>>(group_count, {ranked(nothing, 0), example::narrow<T>(nothing), 0, 0}));
  example::buffer<unsigned> device_groups(groups);
  example::buffer<T> device_values(values);
  example::launch(example::whole_machine, scatter<T>, device_groups.data(), device_values.data(),
                  values.size(), out.data());

  std::vector<reference> references(group_count);
  for (unsigned i = 0; i < values.size(); ++i) {
    reference& group = references[groups[i]];
    const auto value = example::widen(values[i]);
    if (value > group.max || (value == group.max && std::signbit(group.max) && !std::signbit(value))) {
      group.max = value;
      group.argmax = i;
    }
    ++group.count;
    group.sum += value;
    group.magnitude += std::abs(value);
  }

  const std::vector<summary<T>> results = out.read();
  for (std::size_t group = 0; group < group_count; ++group) {
    const summary<T>& got = results[group];
    const reference& expected = references[group];
    example::require(got.count == expected.count, "each value is counted once");
    if (got.count == 0) continue;
    if (expected.magnitude > std::numeric_limits<float>::max() / 2) {
      throw example::bad_input("the values of group " + std::to_string(group) +
                               " are too large to sum as floats");
    }
    example::require(example::widen(got.max) == expected.max, "each maximum is exact");
    example::require(got.best.index() == expected.argmax, "each arg-max is the first of the largest values");
    const double rounding = got.count * expected.magnitude * std::numeric_limits<float>::epsilon();
    example::require(std::abs(got.sum - expected.sum) <= rounding, "each sum is right but for rounding");

    const T mean = example::narrow<T>(got.sum / static_cast<float>(got.count));
    std::printf("%s %zu %.9g %.9g %u\n", type, group, example::widen(got.max), example::widen(mean),
                got.best.index());
  }
}

void scatter_reduce(const example::arguments& arguments) {
  if (arguments.size() != 1) throw example::bad_input("usage: scatter_reduce FILE");
  const std::string text = example::read_file(arguments[0]);
  std::vector<unsigned> groups;
  std::vector<float> values;
  for (example::table_reader table(arguments[0], text); table.next_line();) {
    groups.push_back(static_cast<unsigned>(table.integer("a group", 0, 49'999'999)));
    values.push_back(table.real("a value"));
  }
  if (values.empty()) throw example::bad_input(arguments[0] + ": there are no values");

  reduce_as<float>("f32", groups, values);
#ifdef EXAMPLE_BFLOAT16
  reduce_as<EXAMPLE_BFLOAT16>("bf16", groups, values);
#else
  std::fputs("bf16 is left out: this build has no vendor's header for it\n", stderr);
#endif
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, scatter_reduce); }
