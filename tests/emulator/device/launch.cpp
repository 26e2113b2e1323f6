// The state of a new wave is that of "Initial Kernel Execution State" in LLVM's "User Guide for AMDGPU
// Backend".
#include "device/launch.hpp"

namespace emulator {
namespace {

/// For a kernel that calls through pointers. This is HIP's default for `hipLimitStackSize`.
constexpr u32 dynamic_stack_bytes = 1024;

/// HSA's dispatch packet, as far as kernels read it.
struct DispatchPacket {
  u16 header, dimensions;
  u16 block_size[3], reserved;
  u32 threads_in_grid[3];
  u32 stack_bytes, shared_bytes;
  u8 rest[32];
};

std::array<u32, 3> position_of(u64 number, const std::array<u32, 3>& size) {
  return {u32(number % size[0]), u32(number / size[0] % size[1]), u32(number / size[0] / size[1])};
}

}  // namespace

Launch::Launch(CodeObject& code, const std::string& name, const Shape& shape, void* const* arguments)
    : code_(code),
      kernel_(code.metadata().kernels.at(name)),
      shape_(shape),
      descriptor_address_(code.symbol(name + ".kd")),
      descriptor_(read_at<KernelDescriptor>(descriptor_address_)),
      // clang merges the loads of arguments into wider ones, which may go beyond the last.
      arguments_(allocate(descriptor_.argument_bytes + 64)),
      packet_(allocate(sizeof(DispatchPacket))) {
  if (!descriptor_.rounds_to_nearest_and_keeps_subnormals()) unknown("the mode that flushes subnormals");
  if (descriptor_.preloaded_arguments != 0) unknown("preloaded arguments");

  for (const Kernel::Argument& argument : kernel_.arguments) {
    const bool is_hidden = argument.kind.starts_with("hidden_");
    const u64 hidden = is_hidden ? hidden_argument(argument.kind) : 0;
    std::memcpy(arguments_.get() + argument.offset, is_hidden ? &hidden : *arguments++, argument.size);
  }

  DispatchPacket packet{};
  packet.dimensions = 3;
  packet.shared_bytes = shared_bytes();
  for (int axis = 0; axis < 3; ++axis) {
    packet.block_size[axis] = shape.threads[axis];
    packet.threads_in_grid[axis] = shape.blocks[axis] * shape.threads[axis];
  }
  write_at(packet_.get(), packet);
}

/// The others are offsets that HIP leaves at zero, or pointers to services such as `printf`, whose use then
/// faults.
u64 Launch::hidden_argument(const std::string& kind) const {
  if (kind.starts_with("hidden_block_count_")) return shape_.blocks.at(kind.back() - 'x');
  if (kind.starts_with("hidden_group_size_")) return shape_.threads.at(kind.back() - 'x');
  if (kind == "hidden_dynamic_lds_size") return shape_.dynamic_shared_bytes;
  return kind == "hidden_grid_dims" ? 3 : 0;
}

bool Launch::is_possible() const {
  return shape_.block_count() > 0 && shape_.block_size() > 0 && shape_.block_size() <= kernel_.most_threads &&
         shared_bytes() <= most_shared_bytes;
}

Wave Launch::make_wave(u64 block, u32 first_thread) const {
  Wave wave;
  wave.width = kernel_.lanes;
  wave.pc = reinterpret_cast<u64>(descriptor_address_) + descriptor_.entry_offset;
  wave.stack_bytes = descriptor_.stack_bytes + (descriptor_.has_dynamic_stack() ? dynamic_stack_bytes : 0);
  wave.stacks.assign(std::size_t{wave.stack_bytes} * wave.width, garbage_byte);

  Row unset;
  unset.fill(garbage);
  const u32 registers =
      kernel_.accumulators > 0 ? first_accumulator + kernel_.accumulators : kernel_.vector_registers;
  wave.vectors.assign(std::max(registers, 3U), unset);
  set_thread_indices(wave, first_thread);
  set_scalars(wave, block);
  wave.set_exec(low_ones(std::min<u64>(wave.width, shape_.block_size() - first_thread)));
  return wave;
}

void Launch::set_scalars(Wave& wave, u64 block) const {
  using enum KernelDescriptor::Request;
  wave.scalars.fill(garbage);
  wave.scalars[sgpr::null] = wave.scalars[sgpr::exec + 1] = 0;

  int next = descriptor_.requests(stack_descriptor) ? 4 : 0;
  for (const auto request : {dispatch_packet, queue, arguments}) {
    if (!descriptor_.requests(request)) continue;
    write_at(&wave.scalars[next], request == arguments ? arguments_.get()
                                  : request == queue   ? nullptr
                                                       : packet_.get());
    next += 2;
  }

  const std::array<u32, 3> index = position_of(block, shape_.blocks);
  if (code_.generation() >= 12) {
    wave.scalars[sgpr::ttmp + 9] = index[0];
    wave.scalars[sgpr::ttmp + 7] = index[1] | index[2] << 16;
    return;
  }
  next = descriptor_.requested_registers();
  for (int axis = 0; axis < 3; ++axis) {
    if (descriptor_.requests_block_index(axis)) wave.scalars[next++] = index[axis];
  }
}

void Launch::set_thread_indices(Wave& wave, u32 first_thread) const {
  const bool is_packed = code_.generation() != 10 && !code_.metadata().processor.starts_with("gfx908");
  for (int lane = 0; lane < wave.width; ++lane) {
    const std::array<u32, 3> index = position_of(first_thread + lane, shape_.threads);
    if (is_packed) wave.vectors[0][lane] = index[0] | index[1] << 10 | index[2] << 20;
    for (int axis = 0; !is_packed && axis < 3; ++axis) wave.vectors[axis][lane] = index[axis];
  }
}

}  // namespace emulator
