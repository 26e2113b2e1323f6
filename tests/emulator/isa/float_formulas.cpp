// What the instructions on floats compute. They round to nearest and keep subnormals, as clang sets the chip
// to. Reciprocals, roots and logarithms are as exact as the host's, where a chip may be off by one in the
// last place.
#include "isa/formula.hpp"
#include "isa/table.hpp"

namespace emulator {
namespace {

template <class T>
constexpr auto sum = [](T a, T b) -> T { return a + b; };
template <class T>
constexpr auto difference = [](T a, T b) -> T { return a - b; };
template <class T>
constexpr auto product = [](T a, T b) -> T { return a * b; };
template <class T>
constexpr auto reciprocal = [](T a) -> T { return 1 / a; };

/// The last step of a division is given both operands, so it can give the exact quotient. That makes the
/// scaling in `div_scale` and `div_fmas` needless.
template <class T>
constexpr auto quotient = [](T, T denominator, T numerator) -> T { return numerator / denominator; };

template <class T>
constexpr auto mantissa = [](T a) {
  int ignored = 0;
  return std::frexp(a, &ignored);
};

template <class T>
constexpr auto exponent = [](T a) {
  int power = 0;
  if (std::isfinite(a)) std::frexp(a, &power);
  return power;
};

template <class To, class From>
constexpr auto rounded = [](From a) { return static_cast<To>(a); };
template <class To, class From>
constexpr auto truncated = [](From a) { return saturated<To>(a); };
template <int Byte>
constexpr auto from_byte = [](u32 a) -> f32 { return a >> 8 * Byte & 0xFF; };

const Table<Formula> formulas{
    {"add_f16", sum<f16>},
    {"add_f32", sum<f32>},
    {"add_f64", sum<f64>},
    {"sub_f16", difference<f16>},
    {"sub_f32", difference<f32>},
    {"subrev_f16", [](f16 a, f16 b) -> f16 { return b - a; }},
    {"subrev_f32", [](f32 a, f32 b) { return b - a; }},
    {"mul_f16", product<f16>},
    {"mul_f32", product<f32>},
    {"mul_f64", product<f64>},
    {"fma_f16 fmac_f16 fmaak_f16 fmamk_f16",
     [](f16 a, f16 b, f16 c) { return f16(f64(a) * f64(b) + f64(c)); }},
    {"fma_f32 fmac_f32 fmaak_f32 fmamk_f32 div_fmas_f32",
     [](f32 a, f32 b, f32 c) { return std::fma(a, b, c); }},
    {"fma_f64 fmac_f64 div_fmas_f64", [](f64 a, f64 b, f64 c) { return std::fma(a, b, c); }},
    {"mad_f32 mac_f32 madak_f32 madmk_f32", [](f32 a, f32 b, f32 c) { return a * b + c; }},

    {"min_f16", minimum<f16>},
    {"min_f32", minimum<f32>},
    {"min_f64", minimum<f64>},
    {"max_f16", maximum<f16>},
    {"max_f32", maximum<f32>},
    {"max_f64", maximum<f64>},
    {"min3_f16", minimum3<f16>},
    {"min3_f32", minimum3<f32>},
    {"max3_f16", maximum3<f16>},
    {"max3_f32", maximum3<f32>},
    {"minmax_f32", min_then_max<f32>},
    {"maxmin_f32", max_then_min<f32>},

    {"div_fixup_f16", quotient<f16>},
    {"div_fixup_f32", quotient<f32>},
    {"div_fixup_f64", quotient<f64>},
    {"rcp_f16", reciprocal<f16>},
    {"rcp_f32 rcp_iflag_f32", reciprocal<f32>},
    {"rcp_f64", reciprocal<f64>},
    {"sqrt_f32", [](f32 a) { return std::sqrt(a); }},
    {"rsq_f32", [](f32 a) { return 1 / std::sqrt(a); }},
    {"rsq_f64", [](f64 a) { return 1 / std::sqrt(a); }},
    {"exp_f32", [](f32 a) { return std::exp2(a); }},
    {"log_f32", [](f32 a) { return std::log2(a); }},

    {"trunc_f32", [](f32 a) { return std::trunc(a); }},
    {"trunc_f64", [](f64 a) { return std::trunc(a); }},
    {"floor_f32", [](f32 a) { return std::floor(a); }},
    {"floor_f64", [](f64 a) { return std::floor(a); }},
    {"ceil_f32", [](f32 a) { return std::ceil(a); }},
    {"ceil_f64", [](f64 a) { return std::ceil(a); }},
    {"rndne_f32", [](f32 a) { return std::rint(a); }},
    {"rndne_f64", [](f64 a) { return std::rint(a); }},
    {"ldexp_f32", [](f32 a, i32 power) { return std::ldexp(a, power); }},
    {"ldexp_f64", [](f64 a, i32 power) { return std::ldexp(a, power); }},
    {"frexp_mant_f32", mantissa<f32>},
    {"frexp_mant_f64", mantissa<f64>},
    {"frexp_exp_i32_f32", exponent<f32>},
    {"frexp_exp_i32_f64", exponent<f64>},

    {"cvt_f16_f32", rounded<f16, f32>},
    {"cvt_f16_i16", rounded<f16, i16>},
    {"cvt_f16_u16", rounded<f16, u16>},
    {"cvt_f32_f16", rounded<f32, f16>},
    {"cvt_f32_f64", rounded<f32, f64>},
    {"cvt_f32_i32", rounded<f32, i32>},
    {"cvt_f32_u32", rounded<f32, u32>},
    {"cvt_f64_f32", rounded<f64, f32>},
    {"cvt_f64_i32", rounded<f64, i32>},
    {"cvt_f64_u32", rounded<f64, u32>},
    {"cvt_i16_f16", truncated<i16, f16>},
    {"cvt_u16_f16", truncated<u16, f16>},
    {"cvt_i32_f32", truncated<i32, f32>},
    {"cvt_u32_f32", truncated<u32, f32>},
    {"cvt_i32_f64", truncated<i32, f64>},
    {"cvt_u32_f64", truncated<u32, f64>},
    {"cvt_f32_ubyte0", from_byte<0>},
    {"cvt_f32_ubyte1", from_byte<1>},
    {"cvt_f32_ubyte2", from_byte<2>},
    {"cvt_f32_ubyte3", from_byte<3>},
    {"cvt_hi_f32_f16", [](u32 a) -> f32 { return from_bits<f16>(a >> 16); }},
    {"pack_b32_f16", [](f16 low, f16 high) { return u32{to_bits(high)} << 16 | to_bits(low); }},
};

}  // namespace

const Formula* float_formula(const std::string& name) { return formulas.find(name); }

}  // namespace emulator
