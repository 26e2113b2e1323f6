#include "checks/inputs.hpp"

#include <cmath>

#include "checks/numbers.hpp"

namespace suite {
namespace {

constexpr int random_pairs = 256;

std::vector<Bits> integer_edges(unsigned width) {
  const Bits top = Bits(1) << (width - 1), ones = low_bits(width), half = low_bits(width / 2);
  return {0,   1,       2,       3,    width - 1, width,    width + 1,   half,    half + 1,
          top, top - 1, top + 1, ones, ones - 1,  ones / 3, ones - half, ones - 6};
}

std::vector<Bits> floating_edges(const Type& type) {
  const Bits sign = Bits(1) << (lane_bits(type) - 1), smallest_normal = Bits(1) << type.fraction_bits;
  const Bits infinity = encode(type, INFINITY), one = encode(type, 1);
  const Bits half_unit = encode(type, std::ldexp(1, -type.fraction_bits - 1));
  std::vector<Bits> edges;
  for (const Bits magnitude :
       {Bits(0), Bits(1), smallest_normal - 1, smallest_normal, half_unit, one, one + 1, encode(type, 3),
        infinity - 1, infinity, infinity + 1, encode(type, NAN), sign - 1}) {
    edges.push_back(magnitude);
    edges.push_back(magnitude | sign);
  }
  return edges;
}

std::vector<Bits> indexed_edges(const Type& type) {
  std::vector<Bits> edges;
  for (const double value : {-HUGE_VAL, -7.0, -1.0, -0.0, 0.0, 1.0, HUGE_VAL, double(NAN), -double(NAN)}) {
    for (const std::int64_t index : {-1, 0, 1, 0x7FFFFFFF}) edges.push_back(type.pack({value, index}));
  }
  return edges;
}

/// The edge values of one element.
std::vector<Bits> edges_of(const Type& type) {
  if (type.element == Element::boolean) return {0, 1};
  if (type.element == Element::floating) return floating_edges(type);
  if (type.element == Element::indexed) return indexed_edges(type);
  if (is_real(type)) return {encode(type, 0), encode(type, 1), encode(type, -1), encode(type, 3)};
  return integer_edges(lane_bits(type));
}

Bits moderate_element(const Type& type, Random& random) {
  const double magnitude = 0.5 + 1.5 * random.fraction();
  return encode(type, random.sign() * magnitude);
}

Bits any_element(const Type& type, Random& random) {
  if (type.element == Element::boolean) return random.below(2);
  if (type.element == Element::indexed) {
    const double value = random.below(8) == 0 ? NAN : random.below(64) / 4.0 - 8;
    return type.pack({value, std::int64_t(random.below(1000)) - 100});
  }
  // Not every pattern of bits need be a value of a custom type.
  if (is_real(type) && (type.element == Element::custom || random.below(2)))
    return moderate_element(type, random);
  const Bits bits = random.bits();
  const Bits small = random.below(lane_bits(type) + 2);
  switch (random.below(6)) {
    case 0: return small;
    case 1: return ~small;
    case 2: return bits & low_bits(unsigned(small));
    default: return bits;
  }
}

void add_random_pairs(std::vector<Pair>& pairs, const Type& type, Bits (*draw)(const Type&, Random&)) {
  Random random(1);
  for (int i = 0; i < random_pairs; ++i) pairs.push_back({draw(type, random), draw(type, random)});
}

}  // namespace

Bits any_value(const Type& type, Random& random) {
  return by_lane(type, [&](unsigned) { return any_element(type, random); });
}

Bits moderate_value(const Type& type, Random& random) {
  if (!is_real(type)) return any_value(type, random);
  return by_lane(type, [&](unsigned) { return moderate_element(type, random); });
}

Bits exact_value(const Type& type, Random& random, bool doubled) {
  if (!is_real(type)) return any_value(type, random);
  const unsigned axis = random.below(type.lanes);
  return by_lane(type, [&](unsigned lane) {
    return encode(type, type.is_complex && lane != axis ? 0 : random.sign() * (doubled ? 2 : 1));
  });
}

std::vector<Pair> edge_pairs(const Type& type) {
  const std::vector<Bits> edges = edges_of(type);
  const std::size_t n = edges.size();
  std::vector<Pair> pairs;
  for (std::size_t i = 0; i < n * n; ++i) {
    // Each lane meets every pair, and at a different time.
    const auto pair_in = [&](unsigned lane) { return (i + lane * (5 * n + 3)) % (n * n); };
    pairs.push_back({by_lane(type, [&](unsigned lane) { return edges[pair_in(lane) / n]; }),
                     by_lane(type, [&](unsigned lane) { return edges[pair_in(lane) % n]; })});
  }
  add_random_pairs(pairs, type, any_value);
  return pairs;
}

std::vector<Pair> moderate_pairs(const Type& type) {
  std::vector<Pair> pairs;
  add_random_pairs(pairs, type, moderate_value);
  return pairs;
}

std::vector<Pair> all_byte_pairs() {
  std::vector<Pair> pairs(std::size_t{256} * 256);
  for (unsigned i = 0; i < pairs.size(); ++i) pairs[i] = {i / 256, i % 256};
  return pairs;
}

}  // namespace suite
