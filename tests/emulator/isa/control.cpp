// Branches, calls, barriers, sleeps and clocks.
#include "isa/decode.hpp"

namespace emulator {
namespace {

using Condition = bool (*)(const Wave&);

const std::map<std::string, Condition> branches{
    {"s_branch", [](const Wave&) { return true; }},
    {"s_cbranch_scc0", [](const Wave& wave) { return !wave.scc; }},
    {"s_cbranch_scc1", [](const Wave& wave) { return wave.scc; }},
    {"s_cbranch_vccz", [](const Wave& wave) { return wave.mask_in(sgpr::vcc) == 0; }},
    {"s_cbranch_vccnz", [](const Wave& wave) { return wave.mask_in(sgpr::vcc) != 0; }},
    {"s_cbranch_execz", [](const Wave& wave) { return wave.exec() == 0; }},
    {"s_cbranch_execnz", [](const Wave& wave) { return wave.exec() != 0; }},
};

void arrive(Wave& wave) {
  wave.awaited_barrier = wave.block->barriers_passed + 1;
  ++wave.block->at_barrier;
  wave.block->open_barrier_if_full();
}

void wait(Wave& wave) { wave.state = Wave::State::at_barrier; }

Action decode_jump(const Instruction& instruction) {
  const std::string& name = instruction.name;
  if (const auto found = branches.find(name); found != branches.end()) {
    const i64 distance = 4 * signed_field(instruction.first_word, 0, 16);
    return [distance, is_taken = found->second](Wave& wave) {
      if (is_taken(wave)) wave.pc += distance;
    };
  }
  if (name == "s_getpc_b64")
    return [to = instruction.operand(0)](Wave& wave) { wave.set_scalar(to, wave.pc); };
  if (name == "s_setpc_b64")
    return [from = instruction.operand(0)](Wave& wave) { wave.pc = wave.scalar(from); };
  if (name != "s_swappc_b64") return {};
  return [link = instruction.operand(0), from = instruction.operand(1)](Wave& wave) {
    const u64 target = wave.scalar(from);
    wave.set_scalar(link, wave.pc);
    wave.pc = target;
  };
}

Action decode_clock(const Instruction& instruction) {
  if (instruction.operands.empty()) return {};
  const std::string &name = instruction.name, &argument = instruction.operands.back().text;
  const auto read_clock = [&](int shift, int bits) -> Action {
    return [=, to = instruction.operand(0)](Wave& wave) {
      wave.set_scalar(to, unsigned_field(wave.clock, shift, bits));
    };
  };
  if (name == "s_memtime" || name == "s_memrealtime") return read_clock(0, 64);
  if (name == "s_sendmsg_rtn_b64" && contains(argument, "GET_REALTIME")) return read_clock(0, 64);
  if (name != "s_getreg_b32" || !contains(argument, "SHADER_CYCLES")) return {};
  return read_clock(contains(argument, "_HI") ? 32 : 0, instruction.generation < 12 ? 20 : 32);
}

}  // namespace

Action decode_control(Instruction& instruction) {
  const std::string& name = instruction.name;
  if (name == "s_endpgm") return [](Wave& wave) { wave.state = Wave::State::ended; };
  if (name == "s_trap") return [](Wave&) { throw Fault("a trap"); };
  if (name == "s_sendmsg" && contains(instruction.operand(0).text, "DEALLOC_VGPRS")) return [](Wave&) {};
  if (name == "s_sleep") {
    return [cycles = 64 * instruction.operand(0).value](Wave& wave) {
      wave.clock += cycles;
      wave.state = Wave::State::sleeping;
    };
  }
  if (name == "s_barrier_signal" && instruction.operand(0).text == "-1") return arrive;
  if (name == "s_barrier_wait") return wait;
  if (name == "s_barrier") {
    return [](Wave& wave) {
      arrive(wave);
      wait(wave);
    };
  }
  if (name == "s_set_gpr_idx_off") return [](Wave& wave) { wave.source_index = wave.destination_index = 0; };
  if (name == "s_set_gpr_idx_on") {
    const std::string& mode = instruction.operand(1).text;
    if (mode != "gpr_idx(SRC0)" && mode != "gpr_idx(DST)") unknown(mode);
    const auto index = contains(mode, "DST") ? &Wave::destination_index : &Wave::source_index;
    return [index, from = instruction.operand(0)](Wave& wave) { wave.*index = wave.scalar(from) & 0xFF; };
  }
  const Action jump = decode_jump(instruction);
  return jump ? jump : decode_clock(instruction);
}

}  // namespace emulator
