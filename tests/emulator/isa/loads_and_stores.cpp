// Loads and stores. Each takes effect at once, so memory is sequentially consistent.
#include "isa/address.hpp"
#include "isa/decode.hpp"
#include "isa/table.hpp"

namespace emulator {
namespace {

struct Size {
  int bytes;
  bool is_signed = false;
};

const Table<Size> sizes{
    {"byte ubyte b8 u8", {1}}, {"sbyte i8", {1, true}}, {"short ushort b16 u16", {2}},
    {"sshort i16", {2, true}}, {"dword b32", {4}},      {"dwordx2 b64", {8}},
    {"dwordx3 b96", {12}},     {"dwordx4 b128", {16}},  {"dwordx8 b256", {32}},
    {"dwordx16 b512", {64}},
};

u32 read_narrow(const u8* place, Size size) {
  const u32 bits = size.bytes == 1 ? *place : read_at<u16>(place);
  return size.is_signed ? signed_field(bits, 0, 8 * size.bytes) : bits;
}

/// Between memory and the registers from `first` on. Some instructions of shared memory make two of these.
struct Transfer {
  Size size;
  int first;
  Part part;
  i64 offset = 0;

  void load(Wave& wave, int lane, const u8* place) const {
    for (int word = 0; word < size.bytes / 4; ++word)
      wave.vectors[first + word][lane] = read_at<u32>(place + 4 * word);
    if (size.bytes >= 4) return;
    u32& target = wave.vectors[first][lane];
    const u32 written = low_ones(part.bits) << part.shift;
    target = (read_narrow(place, size) << part.shift & written) | (target & ~written);
  }

  void store(const Wave& wave, int lane, u8* place) const {
    for (int word = 0; word < size.bytes / 4; ++word)
      write_at(place + 4 * word, wave.vectors[first + word][lane]);
    if (size.bytes == 1) write_at<u8>(place, wave.vectors[first][lane] >> part.shift);
    if (size.bytes == 2) write_at<u16>(place, wave.vectors[first][lane] >> part.shift);
  }
};

Action transfer_all(const Address& address, std::vector<Transfer> transfers, bool loads) {
  return [=](Wave& wave) {
    for_each_lane(wave.exec(), [&](int lane) {
      // A load may overwrite the register that holds its address.
      u8* places[2];
      for (std::size_t index = 0; index < transfers.size(); ++index) {
        places[index] = address.find(wave, lane, transfers[index].size.bytes, transfers[index].offset);
      }
      for (std::size_t index = 0; index < transfers.size(); ++index) {
        loads ? transfers[index].load(wave, lane, places[index])
              : transfers[index].store(wave, lane, places[index]);
      }
    });
  };
}

Action load_scalars(Instruction& instruction, Size size) {
  const Operand to = instruction.operand(0), base = instruction.operand(1), index = instruction.operand(2);
  return [=, offset = instruction.take_number("offset")](Wave& wave) {
    const u64 address = wave.scalar(base) + wave.scalar(index) + offset;
    // The chip ignores the low bits of an address that is not aligned.
    const u8* const place = in_global_memory(address & -u64(std::min(size.bytes, 4)), size.bytes);
    if (size.bytes < 4) return wave.set_scalar(to, read_narrow(place, size));
    std::memcpy(&wave.scalars[to.first], place, size.bytes);
  };
}

}  // namespace

Action decode_load_or_store(Instruction& instruction) {
  std::string name = instruction.name;
  if (remove_prefix(name, "s_load_"))
    return sizes.find(name) ? load_scalars(instruction, *sizes.find(name)) : Action();

  const std::optional<Space> space = remove_space(name);
  const bool loads = remove_prefix(name, "load") || remove_prefix(name, "read");
  if (!space || !(loads || remove_prefix(name, "store") || remove_prefix(name, "write"))) return {};
  const bool is_pair = remove_prefix(name, "2") || remove(name, "_2addr");
  const int stride = remove(name, "st64") || remove(name, "_stride64") ? 64 : 1;
  const Part part = remove(name, "_d16_hi") ? high_half : remove(name, "_d16") ? low_half : Part{};
  const Size* const size = remove_prefix(name, "_") ? sizes.find(name) : nullptr;
  if (size == nullptr) return {};

  const int first = instruction.operand(loads || space == Space::buffer ? 0 : 1).first;
  std::vector<Transfer> transfers{{*size, first, part}};
  if (is_pair) {
    transfers.push_back({*size, loads ? first + size->bytes / 4 : instruction.operand(2).first, part});
    transfers[0].offset = instruction.take_number("offset0") * stride * size->bytes;
    transfers[1].offset = instruction.take_number("offset1") * stride * size->bytes;
  }
  return transfer_all(Address(instruction, *space, loads), transfers, loads);
}

}  // namespace emulator
