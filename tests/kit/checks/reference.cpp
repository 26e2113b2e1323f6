#include "checks/reference.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

#include "checks/numbers.hpp"

namespace suite {
namespace {

template <class Function>
struct Named {
  const char* name;
  Function function;
};

template <class Function, std::size_t N>
Function find(const Named<Function> (&functions)[N], const std::string& name) {
  for (const auto& entry : functions) {
    if (name == entry.name) return entry.function;
  }
  return nullptr;
}

/// An integer of any width and signedness, seen through its bits.
struct Integer {
  Bits bits;
  unsigned width;
  bool is_signed;

  Bits top() const { return Bits(1) << (width - 1); }
  bool is_negative() const { return is_signed && (bits & top()); }
  Bits magnitude() const { return (is_negative() ? -bits : bits) & low_bits(width); }
  /// The distance from the type's lowest value, and back again.
  Bits rank() const { return is_signed ? bits ^ top() : bits; }
  Bits at_rank(Bits rank) const { return is_signed ? rank ^ top() : rank; }
  bool operator<(const Integer& other) const { return rank() < other.rank(); }
};

Bits with_sign(Bits magnitude, bool negative) { return negative ? -magnitude : magnitude; }

Bits move_saturating(Integer from, Bits distance, bool down) {
  const Bits room = down ? from.rank() : low_bits(from.width) - from.rank();
  return from.at_rank(from.rank() + with_sign(std::min(distance, room), down));
}

/// A negative count has a high bit set, so it too shifts everything out.
Bits shift(Integer value, Integer count, bool left) {
  const Bits fill = value.is_negative() ? value.top() : 0;
  for (unsigned i = 0; i < value.width && i < count.bits; ++i) {
    value.bits = left ? value.bits * 2 : value.bits / 2 + fill;
  }
  return value.bits;
}

Bits quotient(Integer a, Integer b) {
  return b.bits == 0 ? a.bits : with_sign(a.magnitude() / b.magnitude(), a.is_negative() != b.is_negative());
}

const Named<Bits (*)(Integer, Integer)> integer_operations[] = {
    {"add", [](Integer a, Integer b) { return a.bits + b.bits; }},
    {"sub", [](Integer a, Integer b) { return a.bits + ~b.bits + 1; }},
    {"mul", [](Integer a, Integer b) { return a.bits * b.bits; }},
    {"div", quotient},
    {"mod", [](Integer a, Integer b) { return a.bits - quotient(a, b) * b.bits; }},
    {"and", [](Integer a, Integer b) { return a.bits & b.bits; }},
    {"or", [](Integer a, Integer b) { return a.bits | b.bits; }},
    {"xor", [](Integer a, Integer b) { return a.bits ^ b.bits; }},
    {"nand", [](Integer a, Integer b) { return ~a.bits | ~b.bits; }},
    {"shl", [](Integer a, Integer b) { return shift(a, b, true); }},
    {"shr", [](Integer a, Integer b) { return shift(a, b, false); }},
    {"min", [](Integer a, Integer b) { return std::min(a, b).bits; }},
    {"max", [](Integer a, Integer b) { return std::max(a, b).bits; }},
    {"inc_wrap", [](Integer a, Integer b) { return a < b ? a.bits + 1 : 0; }},
    {"dec_wrap", [](Integer a, Integer b) { return a.bits != 0 && !(b < a) ? a.bits - 1 : b.bits; }},
    {"add_sat", [](Integer a, Integer b) { return move_saturating(a, b.magnitude(), b.is_negative()); }},
    {"sub_sat", [](Integer a, Integer b) { return move_saturating(a, b.magnitude(), !b.is_negative()); }},
};

// fmin and fmax already treat NaN as missing, but may return either zero.
double smaller(double a, double b) { return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b); }
double larger(double a, double b) { return a == b ? (std::signbit(a) ? b : a) : std::fmax(a, b); }

double log_add_exp(double a, double b) {
  if (std::isunordered(a, b)) return NAN;
  const long double high = std::max(a, b), low = std::min(a, b);
  return double(std::isinf(low) ? high : high + std::log1p(std::exp(low - high)));
}

// A double has over twice the precision of the narrower formats, so rounding its result again is exact.
const Named<double (*)(double, double)> real_operations[] = {
    {"add", [](double a, double b) { return a + b; }},
    {"sub", [](double a, double b) { return a - b; }},
    {"mul", [](double a, double b) { return a * b; }},
    {"div", [](double a, double b) { return a / b; }},
    {"min", smaller},
    {"max", larger},
    {"fminimum_num", smaller},
    {"fmaximum_num", larger},
    {"fminimum", [](double a, double b) { return std::isunordered(a, b) ? a + b : smaller(a, b); }},
    {"fmaximum", [](double a, double b) { return std::isunordered(a, b) ? a + b : larger(a, b); }},
    {"log_add_exp", log_add_exp},
};

Reference integer_reference(const Type& type, const std::string& operation) {
  const auto function = find(integer_operations, operation);
  if (function == nullptr) return {};
  const bool offsets = type.element == Element::pointer && (operation == "add" || operation == "sub");
  const Bits scale = offsets ? sizeof(std::int32_t) : 1;
  return [&type, function, scale](Bits old, Bits operand) {
    return by_lane(type, [&](unsigned lane) {
      const auto integer = [&](Bits value) {
        return Integer{lane_of(type, value, lane), lane_bits(type), type.element == Element::signed_integer};
      };
      return function(integer(old), integer(operand * scale));
    });
  };
}

Reference real_reference(const Type& type, const std::string& operation) {
  const auto function = find(real_operations, operation);
  if (function == nullptr) return {};
  return [&type, function](Bits old, Bits operand) {
    return by_lane(type, [&](unsigned lane) {
      const auto number = [&](Bits value) { return decode(type, lane_of(type, value, lane)); };
      return encode(type, function(number(old), number(operand)));
    });
  };
}

Reference complex_reference(const Type& type, bool divides) {
  return [&type, divides](Bits old, Bits operand) {
    const auto number = [&](Bits value) {
      return std::complex<long double>(decode(type, lane_of(type, value, 0)),
                                       decode(type, lane_of(type, value, 1)));
    };
    const auto result = divides ? number(old) / number(operand) : number(old) * number(operand);
    return by_lane(type,
                   [&](unsigned lane) { return encode(type, double(lane ? result.imag() : result.real())); });
  };
}

Reference indexed_reference(const Type& type, double (*pick)(double, double)) {
  return [&type, pick](Bits old, Bits operand) {
    const Indexed a = type.unpack(old), b = type.unpack(operand);
    const double best = pick(a.value, b.value);
    const auto has_best = [&](Indexed pair) {
      return std::isnan(best) || (pair.value == best && std::signbit(pair.value) == std::signbit(best));
    };
    return has_best(b) && (!has_best(a) || b.index < a.index) ? operand : old;
  };
}

}  // namespace

Reference reference_for(const Type& type, const std::string& operation) {
  if (type.element == Element::custom) return {};
  if (type.element == Element::indexed) {
    if (operation != "min" && operation != "max") return {};
    return indexed_reference(type, operation == "min" ? smaller : larger);
  }
  if (type.is_complex && (operation == "mul" || operation == "div")) {
    return complex_reference(type, operation == "div");
  }
  if (type.element == Element::floating) return real_reference(type, operation);
  return integer_reference(type, operation);
}

}  // namespace suite
