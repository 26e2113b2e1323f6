// What the vector instructions on bits and integers compute.
#include "isa/formula.hpp"
#include "isa/table.hpp"

namespace emulator {
namespace {

/// Each byte of `selectors` picks one of the eight bytes, the sign of one of the four halves, zero or all
/// ones.
u32 permute_bytes(u64 bytes, u32 selectors) {
  u32 result = 0;
  for (int at = 0; at < 32; at += 8) {
    const u32 selector = selectors >> at & 0xFF;
    u64 byte = selector == 12 ? 0 : 0xFF;
    if (selector < 8) byte = bytes >> 8 * selector;
    if (selector >= 8 && selector < 12) byte = signed_field(bytes, 16 * (selector - 8) + 15, 1);
    result |= static_cast<u32>(byte & 0xFF) << at;
  }
  return result;
}

u64 joined(u32 high, u32 low) { return u64{high} << 32 | low; }
u64 u24(u32 bits) { return unsigned_field(bits, 0, 24); }
i64 i24(u32 bits) { return signed_field(bits, 0, 24); }

template <class T>
constexpr auto median = [](T a, T b, T c) -> T { return std::clamp(c, std::min(a, b), std::max(a, b)); };
template <class T>
constexpr auto saturating_add = [](T a, T b) { return saturated<T>(f64(a) + b); };
template <class T>
constexpr auto saturating_sub = [](T a, T b) { return saturated<T>(f64(a) - b); };

const Table<Formula> formulas{
    {"mov_b16", [](u16 a) { return a; }},
    {"mov_b32 accvgpr_read_b32 accvgpr_write_b32 accvgpr_mov_b32", [](u32 a) { return a; }},
    {"mov_b64", [](u64 a) { return a; }},
    {"cvt_u32_u16", [](u16 a) -> u32 { return a; }},
    {"cvt_i32_i16", [](i16 a) -> i32 { return a; }},

    {"not_b16", [](u16 a) -> u16 { return ~a; }},
    {"and_b16", [](u16 a, u16 b) -> u16 { return a & b; }},
    {"or_b16", [](u16 a, u16 b) -> u16 { return a | b; }},
    {"xor_b16", [](u16 a, u16 b) -> u16 { return a ^ b; }},
    {"not_b32", [](u32 a) { return ~a; }},
    {"and_b32", [](u32 a, u32 b) { return a & b; }},
    {"or_b32", [](u32 a, u32 b) { return a | b; }},
    {"xor_b32", [](u32 a, u32 b) { return a ^ b; }},
    {"xnor_b32", [](u32 a, u32 b) { return ~(a ^ b); }},
    {"and_or_b32", [](u32 a, u32 b, u32 c) { return (a & b) | c; }},
    {"or3_b32", [](u32 a, u32 b, u32 c) { return a | b | c; }},
    {"xor3_b32", [](u32 a, u32 b, u32 c) { return a ^ b ^ c; }},

    // `rev` in a name means that the first two operands have changed places.
    {"lshlrev_b16", [](u16 count, u16 a) -> u16 { return a << count % 16; }},
    {"lshrrev_b16", [](u16 count, u16 a) -> u16 { return a >> count % 16; }},
    {"ashrrev_i16", [](u16 count, i16 a) -> i16 { return a >> count % 16; }},
    {"lshlrev_b32", [](u32 count, u32 a) { return a << count % 32; }},
    {"lshrrev_b32", [](u32 count, u32 a) { return a >> count % 32; }},
    {"ashrrev_i32", [](u32 count, i32 a) { return a >> count % 32; }},
    {"lshlrev_b64", [](u32 count, u64 a) { return a << count % 64; }},
    {"lshrrev_b64", [](u32 count, u64 a) { return a >> count % 64; }},
    {"ashrrev_i64", [](u32 count, i64 a) { return a >> count % 64; }},
    {"lshl_or_b32", [](u32 a, u32 count, u32 c) { return a << count % 32 | c; }},
    {"lshl_add_u32", [](u32 a, u32 count, u32 c) { return (a << count % 32) + c; }},
    {"lshl_add_u64", [](u64 a, u32 count, u64 c) { return (a << count % 8) + c; }},
    {"add_lshl_u32", [](u32 a, u32 b, u32 count) { return (a + b) << count % 32; }},

    {"bfe_u32", [](u32 a, u32 at, u32 count) -> u32 { return unsigned_field(a, at % 32, count % 32); }},
    {"bfe_i32", [](i32 a, u32 at, u32 count) -> i32 { return signed_field(a, at % 32, count % 32); }},
    {"bfi_b32", [](u32 mask, u32 a, u32 b) { return (mask & a) | (~mask & b); }},
    {"bfm_b32", [](u32 count, u32 at) -> u32 { return low_ones(count % 32) << at % 32; }},
    {"alignbit_b32", [](u32 a, u32 b, u32 count) -> u32 { return joined(a, b) >> count % 32; }},
    {"alignbyte_b32", [](u32 a, u32 b, u32 count) -> u32 { return joined(a, b) >> count % 4 * 8; }},
    {"perm_b32", [](u32 a, u32 b, u32 selectors) { return permute_bytes(joined(a, b), selectors); }},
    {"bfrev_b32", [](u32 a) { return reversed(a); }},
    {"bcnt_u32_b32", [](u32 a, u32 b) { return std::popcount(a) + b; }},
    {"ffbh_u32 clz_i32_u32", [](u32 a) { return leading_zeros(a); }},
    {"ffbl_b32 ctz_i32_b32", [](u32 a) { return trailing_zeros(a); }},
    {"ffbh_i32 cls_i32", [](i32 a) { return leading_sign_bits(a); }},

    {"add_u16 add_i16", [](u16 a, u16 b) -> u16 { return a + b; }},
    {"sub_u16 sub_i16", [](u16 a, u16 b) -> u16 { return a - b; }},
    {"subrev_u16", [](u16 a, u16 b) -> u16 { return b - a; }},
    {"add_u32 add_i32", [](u32 a, u32 b) { return a + b; }},
    {"sub_u32 sub_i32", [](u32 a, u32 b) { return a - b; }},
    {"subrev_u32", [](u32 a, u32 b) { return b - a; }},
    {"add3_u32", [](u32 a, u32 b, u32 c) { return a + b + c; }},
    {"xad_u32", [](u32 a, u32 b, u32 c) { return (a ^ b) + c; }},
    {"sad_u32", [](u32 a, u32 b, u32 c) { return std::max(a, b) - std::min(a, b) + c; }},
    {"add_u16+clamp", saturating_add<u16>},
    {"add_i16+clamp", saturating_add<i16>},
    {"add_u32+clamp", saturating_add<u32>},
    {"add_i32+clamp", saturating_add<i32>},
    {"sub_u16+clamp", saturating_sub<u16>},
    {"sub_i16+clamp", saturating_sub<i16>},
    {"sub_u32+clamp", saturating_sub<u32>},
    {"sub_i32+clamp", saturating_sub<i32>},
    {"subrev_u16+clamp", [](u16 a, u16 b) { return saturating_sub<u16>(b, a); }},
    {"subrev_u32+clamp", [](u32 a, u32 b) { return saturating_sub<u32>(b, a); }},

    {"mul_lo_u16", [](u16 a, u16 b) -> u16 { return u32{a} * b; }},
    {"mad_u16 mad_i16 mad_legacy_u16", [](u16 a, u16 b, u16 c) -> u16 { return u32{a} * b + c; }},
    {"mad_u32_u16", [](u16 a, u16 b, u32 c) { return u32{a} * b + c; }},
    {"mad_i32_i16", [](i16 a, i16 b, u32 c) { return a * b + c; }},
    {"mul_u32_u24", [](u32 a, u32 b) -> u32 { return u24(a) * u24(b); }},
    {"mul_i32_i24", [](u32 a, u32 b) -> u32 { return i24(a) * i24(b); }},
    {"mul_hi_u32_u24", [](u32 a, u32 b) -> u32 { return u24(a) * u24(b) >> 32; }},
    {"mul_hi_i32_i24", [](u32 a, u32 b) -> u32 { return i24(a) * i24(b) >> 32; }},
    {"mad_u32_u24", [](u32 a, u32 b, u32 c) -> u32 { return u24(a) * u24(b) + c; }},
    {"mad_i32_i24", [](u32 a, u32 b, u32 c) -> u32 { return i24(a) * i24(b) + c; }},
    {"mul_lo_u32", [](u32 a, u32 b) { return a * b; }},
    {"mul_hi_u32", [](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; }},
    {"mul_hi_i32", [](i32 a, i32 b) -> i32 { return i64{a} * b >> 32; }},

    {"min_u16", minimum<u16>},
    {"min_i16", minimum<i16>},
    {"min_u32", minimum<u32>},
    {"min_i32", minimum<i32>},
    {"max_u16", maximum<u16>},
    {"max_i16", maximum<i16>},
    {"max_u32", maximum<u32>},
    {"max_i32", maximum<i32>},
    {"min3_u16", minimum3<u16>},
    {"min3_i16", minimum3<i16>},
    {"min3_u32", minimum3<u32>},
    {"min3_i32", minimum3<i32>},
    {"max3_u16", maximum3<u16>},
    {"max3_i16", maximum3<i16>},
    {"max3_u32", maximum3<u32>},
    {"max3_i32", maximum3<i32>},
    {"med3_u16", median<u16>},
    {"med3_i16", median<i16>},
    {"med3_u32", median<u32>},
    {"med3_i32", median<i32>},
    {"maxmin_u32", max_then_min<u32>},
    {"maxmin_i32", max_then_min<i32>},
    {"minmax_u32", min_then_max<u32>},
    {"minmax_i32", min_then_max<i32>},
};

}  // namespace

const Formula* integer_formula(const std::string& name) { return formulas.find(name); }

}  // namespace emulator
