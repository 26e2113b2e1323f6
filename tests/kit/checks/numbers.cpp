#include "checks/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace suite {
namespace {

struct Format {
  int fraction_bits;
  int exponent_bits;

  explicit Format(const Type& type)
      : fraction_bits(type.fraction_bits), exponent_bits(int(lane_bits(type)) - 1 - fraction_bits) {}

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  Bits sign() const { return Bits(1) << (exponent_bits + fraction_bits); }
  Bits infinity() const { return low_bits(exponent_bits) << fraction_bits; }
  Bits quiet_nan() const { return infinity() | Bits(1) << (fraction_bits - 1); }
};

std::string decimal(double number) {
  char text[32];
  std::snprintf(text, sizeof text, "%.9g", number);
  return text;
}

std::string hexadecimal(Bits bits) {
  std::string digits;
  do {
    digits.insert(digits.begin(), "0123456789abcdef"[unsigned(bits & 15)]);
    bits >>= 4;
  } while (bits != 0);
  return "0x" + digits;
}

}  // namespace

double decode(const Type& type, Bits element) {
  if (type.element == Element::custom) return type.unpack(element).value;
  const Format format(type);
  const Bits magnitude = element & (format.sign() - 1);
  const int exponent = int(magnitude >> format.fraction_bits);
  const auto fraction = std::uint64_t(magnitude & low_bits(format.fraction_bits));
  const std::uint64_t hidden = exponent == 0 ? 0 : std::uint64_t(1) << format.fraction_bits;
  double number =
      std::ldexp(double(hidden + fraction), std::max(exponent, 1) - format.bias() - format.fraction_bits);
  if (magnitude >= format.infinity()) number = fraction == 0 ? INFINITY : NAN;
  return element & format.sign() ? -number : number;
}

Bits encode(const Type& type, double number) {
  if (type.element == Element::custom) return type.pack({number, 0});
  const Format format(type);
  const Bits sign = std::signbit(number) ? format.sign() : 0;
  if (std::isnan(number)) return sign | format.quiet_nan();
  if (std::isinf(number)) return sign | format.infinity();
  if (number == 0) return sign;
  const int exponent = std::max(std::ilogb(number), 1 - format.bias());
  const double significand = std::nearbyint(std::ldexp(std::fabs(number), format.fraction_bits - exponent));
  // The hidden bit, and a carry out of the rounding, add themselves to the exponent field.
  const Bits magnitude =
      (Bits(exponent + format.bias() - 1) << format.fraction_bits) + std::uint64_t(significand);
  return sign | std::min(magnitude, format.infinity());
}

bool is_subnormal(const Type& type, Bits element) {
  const Bits magnitude = element & (Format(type).sign() - 1);
  return magnitude != 0 && magnitude >> type.fraction_bits == 0;
}

Bits canonical(const Type& type, Bits value) {
  if (type.element == Element::indexed) {
    const Indexed pair = type.unpack(value);
    return std::isnan(pair.value) ? type.pack({NAN, pair.index}) : value;
  }
  if (!is_real(type)) return value;
  return by_lane(type, [&](unsigned lane) {
    const Bits element = lane_of(type, value, lane);
    if (type.element == Element::custom)
      return std::isnan(decode(type, element)) ? encode(type, NAN) : element;
    const Format format(type);
    return (element & ~format.sign()) > format.infinity() ? format.quiet_nan() : element;
  });
}

bool is_close(const Type& type, Bits got, Bits wanted, double units, double tolerance) {
  if (canonical(type, got) == canonical(type, wanted)) return true;
  if (!is_real(type)) return false;
  double unit = 0;
  for (unsigned lane = 0; lane < type.lanes; ++lane) {
    const Bits element = lane_of(type, wanted, lane);
    const double gap = std::fabs(decode(type, element ^ 1) - decode(type, element));
    if (std::isfinite(gap)) unit = std::max(unit, gap);
  }
  for (unsigned lane = 0; lane < type.lanes; ++lane) {
    const double a = decode(type, lane_of(type, got, lane));
    const double b = decode(type, lane_of(type, wanted, lane));
    const double allowed = std::isfinite(b) ? tolerance * std::max(1.0, std::fabs(b)) : 0;
    if (!(a == b || std::fabs(a - b) <= std::max(units * unit, allowed) || (std::isnan(a) && std::isnan(b))))
      return false;
  }
  return true;
}

Bits parse_element(const Type& type, const char* text) {
  if (is_real(type)) return encode(type, std::strtod(text, nullptr));
  const bool negative = *text == '-';
  Bits value = 0;
  for (text += negative; *text != '\0'; ++text) value = value * 10 + (*text - '0');
  return negative ? -value : value;
}

std::string show(const Type& type, Bits value) {
  std::string text = hexadecimal(value);
  if (type.element == Element::indexed) {
    const Indexed pair = type.unpack(value);
    return text + " (" + decimal(pair.value) + " at " + std::to_string(pair.index) + ")";
  }
  if (!is_real(type)) return text;
  for (unsigned lane = 0; lane < type.lanes; ++lane) {
    text += (lane == 0 ? " (" : ", ") + decimal(decode(type, lane_of(type, value, lane)));
  }
  return text + ")";
}

}  // namespace suite
