// The maximum, mean and arg-max of each group of values, in f32 and bf16: `scatter_reduce FILE`.
//
// FILE has lines of `GROUP VALUE`. The output has lines of `TYPE GROUP MAX MEAN ARGMAX`, for the groups
// that have values. compare_with_pytorch.py checks it against `Tensor.scatter_reduce`.

#include <atomsmith/half.hpp>
#include <atomsmith/scatter.hpp>
#include <limits>

#include "support/bfloat16.hpp"
#include "support/program.hpp"

namespace as = atomsmith;

namespace {

template <class T>
struct summaries {
  std::vector<T> max, mean;
  std::vector<long long> argmax;
  std::vector<unsigned> count;
};

void finish(as::scatter_status status) {
  if (status.wait() != as::scatter_error::none) throw std::runtime_error(status.message());
}

template <class T>
summaries<T> summarise(const std::vector<unsigned>& host_groups, const std::vector<T>& host_values,
                       std::size_t size) {
#ifdef EXAMPLE_RUNTIME
  const as::on_gpu where{};
#else
  const as::on_cpu where{};
#endif
  example::buffer<unsigned> groups(host_groups), count(std::vector<unsigned>(size, 0));
  // To `max`, NaN means that nothing has been seen yet.
  const std::vector<T> nothing(size, example::narrow<T>(std::numeric_limits<float>::quiet_NaN()));
  example::buffer<T> values(host_values), max(nothing), mean(nothing);
  example::buffer<long long> argmax(std::vector<long long>(size, 0));
  const std::size_t n = host_values.size();

  finish(
      as::scatter_arg<as::op::max>(where, max.data(), argmax.data(), size, groups.data(), values.data(), n));
  finish(as::scatter_mean(where, mean.data(), size, groups.data(), values.data(), n,
                          as::policy::keep_subnormals));
  finish(as::scatter_count(where, count.data(), size, groups.data(), n));
  return {max.read(), mean.read(), argmax.read(), count.read()};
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

  const summaries<T> got = summarise(groups, values, group_count);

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

  for (std::size_t group = 0; group < group_count; ++group) {
    const reference& expected = references[group];
    example::require(got.count[group] == expected.count, "each value is counted once");
    if (expected.count == 0) continue;
    if (expected.magnitude > std::numeric_limits<float>::max() / 2) {
      throw example::bad_input("the values of group " + std::to_string(group) +
                               " are too large to sum as floats");
    }
    const float max = example::widen(got.max[group]), mean = example::widen(got.mean[group]);
    example::require(max == expected.max, "each maximum is exact");
    example::require(got.argmax[group] == expected.argmax, "each arg-max is the first of the largest values");
    // The sum is rounded as a float after each term, and the mean once as a `T`.
    using limits = std::numeric_limits<float>;
    const double exact = expected.sum / expected.count, coarseness = sizeof(T) == sizeof(float) ? 1 : 65536;
    const double rounding = expected.magnitude * limits::epsilon() +
                            coarseness * (std::abs(exact) * limits::epsilon() + limits::denorm_min());
    example::require(std::abs(mean - exact) <= rounding, "each mean is right but for rounding");
    std::printf("%s %zu %.9g %.9g %lld\n", type, group, max, mean, got.argmax[group]);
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
