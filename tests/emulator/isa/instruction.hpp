// An instruction, parsed from the text that llvm-objdump prints. Reading text spares the emulator a decoder
// for each generation of chips.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "isa/numbers.hpp"

namespace emulator {

/// The numbers of the scalar registers that have names.
namespace sgpr {
inline constexpr int flat_scratch = 102, vcc = 106, ttmp = 108, m0 = 124, null = 125, exec = 126, count = 128;
}

/// The registers `a0` and up come after those that are called `v`.
inline constexpr int first_accumulator = 256;

/// Where a flat address finds the block's shared memory and the lane's stack. No pointer of the host is this
/// high.
inline constexpr u64 shared_aperture = u64{1} << 60, private_aperture = u64{2} << 60;

/// Some bits of a register.
struct Part {
  int shift = 0;
  int bits = 32;
};

inline constexpr Part low_half{0, 16}, high_half{16, 16};

struct Operand {
  enum class Kind {
    /// `off`, or an argument such as `vmcnt(0)` that only `text` holds.
    word,
    scalar,
    vector,
    scc,
    constant,
  };

  Kind kind = Kind::word;
  std::string text;
  int first = 0;
  int registers = 1;
  /// Of a constant.
  u64 value = 0;

  Part part;
  bool extends_sign = false;
  /// Whether writing a part leaves the rest of the register alone, or else clears it.
  bool keeps_rest = false;
  bool absolute = false;
  bool negated = false;
  int sign_bit = 31;

  /// The type decides the bits of a constant, and which bit is the sign.
  Operand read_as(Type type) const;
};

struct Instruction {
  /// One spelling for all encodings: without `_e32`, `_e64`, `_sdwa`, `_dpp`, `_nc` or `_num`.
  std::string name;
  std::vector<Operand> operands;
  /// Decoding removes each one that it understands. One that is left makes the instruction unknown.
  std::map<std::string, std::string> modifiers;

  /// 9 for gfx942, and so on.
  int generation = 0;
  u32 first_word = 0;

  const Operand& operand(std::size_t index) const;
  /// The type with which the name ends.
  Type type() const;

  std::optional<std::string> take(const std::string& modifier);
  bool take_flag(const std::string& modifier) { return take(modifier).has_value(); }
  i64 take_number(const std::string& modifier, i64 otherwise = 0);
  /// For a list such as `op_sel:[0,1]`. It has at least four items.
  std::vector<int> take_list(const std::string& modifier, int otherwise = 0);
};

Instruction parse(std::string_view text);

[[noreturn]] void unknown(const std::string& what);

}  // namespace emulator
