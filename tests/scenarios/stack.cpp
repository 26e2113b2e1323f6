// Locals whose address the compiler can see. The cell tables cover those that it cannot.
#include <cstdint>

#include "scenario.hpp"

namespace suite {
namespace {

// Each call returns what the one before it left. Every value fits in seven bits.
template <class T>
void every_operation() {
  launch({1, 64}, [] SUITE_DEVICE(Thread self) {
    const auto id = T(self.id);
    as::atomic<T> cell{id};
    self.expect(cell.fetch_add(40), id);
    self.expect(cell.fetch_sub(id), T(id + 40));
    self.expect(cell.fetch_mul(3), 40);
    self.expect(cell.fetch_div(7), 120);
    self.expect(cell.fetch_mod(10), 17);
    self.expect(cell.fetch_shl(3), 7);
    self.expect(cell.fetch_shr(1), 56);
    self.expect(cell.fetch_and(0x17), 0x1C);
    self.expect(cell.fetch_or(0x06), 0x14);
    self.expect(cell.fetch_xor(0x03), 0x16);
    self.expect(cell.fetch_nand(0x05), 0x15);
    self.expect(cell.exchange(id), T(~5));
    self.expect(cell.fetch_max(70), id);
    self.expect(cell.fetch_min(id), 70);
    self.expect(cell.fetch_inc_wrap(100), id);
    self.expect(cell.fetch_dec_wrap(100), T(id + 1));
    self.expect(cell.fetch_add_sat(9), id);
    self.expect(cell.fetch_sub_sat(4), T(id + 9));
    self.expect(cell.fetch_update([](T old) { return T(old - 5); }), T(id + 5));
    T expected = 99;
    self.check(!cell.compare_exchange_strong(expected, 1));
    self.expect(expected, id);
    self.check(cell.compare_exchange_strong(expected, 1));
    self.expect(cell.load(), 1);
    cell.store(id);
    self.expect(cell.load(), id);
  });
}

const Scenario scenarios[] = {
    {"every operation on a local i8", every_operation<std::int8_t>},
    {"every operation on a local u8", every_operation<std::uint8_t>},
    {"every operation on a local i16", every_operation<std::int16_t>},
    {"every operation on a local u16", every_operation<std::uint16_t>},
    {"every operation on a local i32", every_operation<std::int32_t>},
    {"every operation on a local u32", every_operation<std::uint32_t>},
    {"every operation on a local i64", every_operation<std::int64_t>},
    {"every operation on a local u64", every_operation<std::uint64_t>},
};

}  // namespace
}  // namespace suite
