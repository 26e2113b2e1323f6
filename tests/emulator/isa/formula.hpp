// What an instruction computes in one lane. It is written as a lambda, whose types say how the operands are
// read.
#pragma once

#include <utility>

#include "isa/wave.hpp"

namespace emulator {

inline constexpr int most_sources = 3;

class Formula {
 public:
  template <class Lambda>
  Formula(Lambda lambda) : Formula(lambda, +lambda) {}

  /// Computes the first `lanes` lanes, active or not.
  void (*apply)(const Input* sources, Values& result, int lanes);
  Type result;
  int source_count;
  std::array<Type, most_sources> sources;

  /// Reads the sources and applies it.
  void compute(const Wave& wave, const std::vector<Operand>& operands, Values& values, int lanes) const {
    Values spare[most_sources];
    Input inputs[most_sources];
    for (std::size_t index = 0; index < operands.size(); ++index)
      inputs[index] = wave.read(operands[index], spare[index]);
    apply(inputs, values, lanes);
  }

 private:
  template <class Lambda, class Result, class... Sources>
  Formula(Lambda, Result (*)(Sources...))
      : apply([](const Input* inputs, Values& values, int lanes) {
          in_each_lane<Lambda, Sources...>(inputs, values, lanes, std::index_sequence_for<Sources...>());
        }),
        result(type_of<Result>),
        source_count(sizeof...(Sources)),
        sources{type_of<Sources>...} {}

  template <class Lambda, class... Sources, std::size_t... Index>
  static void in_each_lane(const Input* inputs, Values& __restrict values, int lanes,
                           std::index_sequence<Index...>) {
    for (int lane = 0; lane < lanes; ++lane)
      values.set(lane, Lambda{}(inputs[Index].template get<Sources>(lane)...));
  }
};

// For integers and floats alike.
template <class T>
constexpr auto minimum = [](T a, T b) { return least(a, b); };
template <class T>
constexpr auto maximum = [](T a, T b) { return greatest(a, b); };
template <class T>
constexpr auto minimum3 = [](T a, T b, T c) { return least(least(a, b), c); };
template <class T>
constexpr auto maximum3 = [](T a, T b, T c) { return greatest(greatest(a, b), c); };
template <class T>
constexpr auto max_then_min = [](T a, T b, T c) { return least(greatest(a, b), c); };
template <class T>
constexpr auto min_then_max = [](T a, T b, T c) { return greatest(least(a, b), c); };

/// By an instruction's name without its `v_`. With `+clamp` after the name, the form of it that saturates.
const Formula* integer_formula(const std::string& name);
const Formula* float_formula(const std::string& name);

inline const Formula* formula_of(const std::string& name) {
  const Formula* const formula = integer_formula(name);
  return formula != nullptr ? formula : float_formula(name);
}

}  // namespace emulator
