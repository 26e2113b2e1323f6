// One launch of a kernel: its arguments, and the state in which its waves start.
#pragma once

#include "device/allocations.hpp"
#include "device/code_object.hpp"

namespace emulator {

inline constexpr u32 most_shared_bytes = 65'536;

struct Shape {
  std::array<u32, 3> blocks, threads;
  std::size_t dynamic_shared_bytes;

  u64 block_count() const { return u64{blocks[0]} * blocks[1] * blocks[2]; }
  u64 block_size() const { return u64{threads[0]} * threads[1] * threads[2]; }
};

class Launch {
 public:
  /// It copies the arguments, to each of which `arguments` has a pointer.
  Launch(CodeObject& code, const std::string& name, const Shape& shape, void* const* arguments);

  CodeObject& code() const { return code_; }
  const Kernel& kernel() const { return kernel_; }
  const Shape& shape() const { return shape_; }
  std::size_t shared_bytes() const { return descriptor_.shared_bytes + shape_.dynamic_shared_bytes; }

  /// Whether a chip would accept that shape for that kernel.
  bool is_possible() const;

  /// The wave of that block which starts at that thread.
  Wave make_wave(u64 block, u32 first_thread) const;

 private:
  u64 hidden_argument(const std::string& kind) const;
  void set_scalars(Wave& wave, u64 block) const;
  void set_thread_indices(Wave& wave, u32 first_thread) const;

  CodeObject& code_;
  const Kernel& kernel_;
  Shape shape_;
  const u8* descriptor_address_;
  KernelDescriptor descriptor_;
  std::unique_ptr<u8, Releaser> arguments_, packet_;
};

}  // namespace emulator
