// Turns an instruction into a function that carries it out. All work on names is done here, once.
#pragma once

#include <functional>

#include "isa/wave.hpp"

namespace emulator {

using Action = std::function<void(Wave&)>;

struct Decoded {
  Action run;
  bool accesses_memory = false;
  /// How many vector registers a wave must have for it.
  std::size_t vector_registers = 0;
};

/// Throws a `Fault` that names the instruction, operand or modifier that it does not know.
Decoded decode(std::string_view text, u32 first_word, int generation);

// Each of these has its own file, and returns no action for an instruction of another kind.
Action decode_control(Instruction& instruction);
Action decode_scalar(Instruction& instruction);
Action decode_comparison(Instruction& instruction);
Action decode_cross_lane(Instruction& instruction);
Action decode_packed(Instruction& instruction);
Action decode_vector(Instruction& instruction);
Action decode_load_or_store(Instruction& instruction);
Action decode_atomic(Instruction& instruction);

}  // namespace emulator
