// The loops here work on words of 32 bits and do not branch, so that the compiler turns them into SIMD code.
#include "isa/wave.hpp"

namespace emulator {
namespace {

void blend(Row& old, const Row& fresh, const Row& flags) {
  for (int lane = 0; lane < most_lanes; ++lane)
    old[lane] = (fresh[lane] & flags[lane]) | (old[lane] & ~flags[lane]);
}

void select_part(Row& row, Part part, bool extends_sign) {
  const int above = 32 - part.shift - part.bits, unused = 32 - part.bits;
  for (u32& word : row) word = extends_sign ? u32(i32(word << above) >> unused) : word << above >> unused;
}

}  // namespace

void spread_mask(u64 lanes, Row& flags) {
  for (int first = 0; first < most_lanes; first += 32) {
    const u32 half = static_cast<u32>(lanes >> first);
    for (u32 bit = 0; bit < 32; ++bit) flags[first + bit] = -(half >> bit & 1);
  }
}

u64 gather_mask(const Row& flags, int width) {
  u64 lanes = 0;
  for (int first = 0; first < width; first += 32) {
    u32 half = 0;
    for (u32 bit = 0; bit < 32; ++bit) half |= u32{flags[first + bit] != 0} << bit;
    lanes |= u64{half} << first;
  }
  return lanes;
}

Input Wave::read(const Operand& source, Values& spare) const {
  const bool changes_sign = source.absolute || source.negated;
  if (source.kind == Operand::Kind::vector) {
    const Row &low = vectors[source.first], &high = vectors[source.first + (source.registers > 1)];
    if (source.part.bits == 32 && !changes_sign) return {low.data(), high.data()};
    spare = {low, high};
  } else {
    const u64 value = scalar(source);
    spare.low.fill(static_cast<u32>(value));
    spare.high.fill(static_cast<u32>(value >> 32));
  }
  if (source.part.bits != 32) select_part(spare.low, source.part, source.extends_sign);
  if (changes_sign) {
    const u32 sign = 1U << source.sign_bit % 32;
    const u32 cleared = source.absolute ? sign : 0, flipped = source.negated ? sign : 0;
    for (u32& word : source.sign_bit < 32 ? spare.low : spare.high) word = (word & ~cleared) ^ flipped;
  }
  return {spare.low.data(), spare.high.data()};
}

void Wave::write(const Operand& destination, const Values& values, u64 lanes) {
  Row flags;
  spread_mask(lanes, flags);
  Row& low = vectors[destination.first];
  if (destination.part.bits == 32) {
    blend(low, values.low, flags);
    if (destination.registers > 1) blend(vectors[destination.first + 1], values.high, flags);
    return;
  }
  const int shift = destination.part.shift;
  const u32 written = static_cast<u32>(low_ones(destination.part.bits)) << shift;
  const u32 kept = destination.keeps_rest ? ~written : 0;
  Row merged;
  for (int lane = 0; lane < most_lanes; ++lane)
    merged[lane] = (values.low[lane] << shift & written) | (low[lane] & kept);
  blend(low, merged, flags);
}

}  // namespace emulator
