// The meaning of a type's bits, worked out without the library.
#pragma once

#include <string>

#include "cells/table.hpp"

namespace suite {

inline Bits low_bits(unsigned count) { return count >= 128 ? ~Bits(0) : (Bits(1) << count) - 1; }

inline unsigned lane_bits(const Type& type) { return 8 * type.bytes / type.lanes; }

inline Bits lane_of(const Type& type, Bits value, unsigned lane) {
  return value >> (lane * lane_bits(type)) & low_bits(lane_bits(type));
}

/// Builds a value from `element(lane)` for each lane.
template <class Function>
Bits by_lane(const Type& type, Function element) {
  Bits value = 0;
  for (unsigned lane = 0; lane < type.lanes; ++lane) {
    value |= (element(lane) & low_bits(lane_bits(type))) << (lane * lane_bits(type));
  }
  return value;
}

/// Whether the elements are numbers that `decode` and `encode` convert.
inline bool is_real(const Type& type) {
  return type.element == Element::floating || (type.element == Element::custom && type.pack != nullptr);
}

double decode(const Type& type, Bits element);

/// Rounds to nearest, ties to even.
Bits encode(const Type& type, double number);

bool is_subnormal(const Type& type, Bits element);

/// Gives every NaN the same bits, since no payload is promised.
Bits canonical(const Type& type, Bits value);

/// Whether each element is equal as a number, or within that many units in the last place of the largest
/// element of `wanted`, or within `tolerance` times the larger of 1 and the wanted element. Elements that are
/// not real numbers have to be the same.
bool is_close(const Type& type, Bits got, Bits wanted, double units, double tolerance = 0);

/// A number as the generator prints those of an example.
Bits parse_element(const Type& type, const char* text);

/// The bits and, where it helps, the numbers.
std::string show(const Type& type, Bits value);

}  // namespace suite
