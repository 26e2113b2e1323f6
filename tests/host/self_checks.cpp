// The checks themselves, on cases whose answers are known.
#include <cmath>

#include "checks/history.hpp"
#include "checks/numbers.hpp"
#include "harness/report.hpp"

namespace suite {
namespace {

void histories() {
  check(is_serial_history(0, {{2, 3}, {0, 1}, {1, 2}}, 3), "a chain in any order");
  check(is_serial_history(0, {{0, 1}, {1, 0}, {0, 0}, {0, 2}}, 2), "a chain that revisits a value");
  check(is_serial_history(4, {}, 4), "no updates");
  check(!is_serial_history(4, {}, 5), "a change from nowhere");
  check(!is_serial_history(0, {{0, 1}, {0, 1}}, 1), "a lost update");
  check(!is_serial_history(0, {{0, 1}, {0, 1}}, 2), "the right total from a stale value");
  check(!is_serial_history(0, {{0, 1}, {7, 7}}, 1), "a value that the cell never held");
  check(!is_serial_history(0, {{0, 1}, {7, 8}, {8, 7}}, 1), "a cycle that the cell never entered");
}

void number_formats() {
  const Type half{"f16", Element::floating, 2, 1, false, 10};
  const std::pair<double, Bits> roundings[] = {{1, 0x3C00},       {-2, 0xC000},      {65519, 0x7BFF},
                                               {65520, 0x7C00},   {2049, 0x6800},    {2051, 0x6802},
                                               {0x1p-24, 0x0001}, {0x1p-25, 0x0000}, {0x1.ffcp-15, 0x0400}};
  for (const auto& [number, bits] : roundings) {
    check(encode(half, number) == bits,
          std::to_string(number) + " becomes " + show(half, encode(half, number)));
  }
  const Type single{"f32", Element::floating, 4, 1, false, 23};
  for (const double number : {0.1, -1e-40, 3.5e38, -0.0, 1e-46}) {
    const Bits bits = encode(single, number);
    const float rounded = std::fabs(number) > 3.41e38 ? INFINITY : float(number);
    check(bits == bits_of(rounded) && decode(single, bits) == rounded, show(single, bits));
  }
}

const Scenario scenarios[] = {
    {"the history check tells serial from not", histories},
    {"the reference rounds as IEEE 754 does", number_formats},
};

}  // namespace
}  // namespace suite
