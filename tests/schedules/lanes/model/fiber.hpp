// A stack of its own for one simulated thread. All that a paused thread knows lies on that stack, so a copy
// of it can take the thread back in time. `swapcontext` would keep registers elsewhere, and make a system
// call for each switch.
#pragma once

#include <cstddef>

namespace schedules {

/// Pushes the registers that a call must keep, stores the stack pointer in `from`, and goes on where `to` was
/// stored.
[[gnu::naked, gnu::noipa]] inline void switch_stacks(char** /*from*/, char* /*to*/) {
  asm(R"(
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    ret)");
}

class Stack {
 public:
  char* end() { return bytes_ + sizeof bytes_; }

  /// Gives a stack pointer at which `switch_stacks` enters a function that never returns.
  char* start(void (*function)()) {
    constexpr int saved_registers = 6;
    // The slot above it stands for the function's own return address, and aligns the stack as a call would.
    auto* const return_address = reinterpret_cast<void (**)()>(end()) - 2;
    *return_address = function;
    return reinterpret_cast<char*>(return_address - saved_registers);
  }

 private:
  alignas(16) char bytes_[1 << 16];
};

}  // namespace schedules
