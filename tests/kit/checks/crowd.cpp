#include "checks/crowd.hpp"

#include "harness/platform.hpp"
#include "harness/random.hpp"

namespace suite {
namespace {

constexpr unsigned gpu_blocks = 12, gpu_threads = 251, gpu_rounds = 2;

/// Groups differ in how their threads collide, since combining takes a different path for each.
unsigned pick_cell(unsigned group, unsigned thread, Random& random) {
  const unsigned first = group * Crowd::cells_per_group;
  const bool sits_out = random.below(3) == 0;
  switch (group % 6) {
    case 0: return first + group % 4;
    case 1: return sits_out ? Crowd::idle : first + group % 4;
    case 2: return sits_out ? Crowd::idle : first + random.below(4);
    case 3: return first + random.below(Crowd::cells_per_group);
    case 4: return first + random.below(group / 6 % 2 == 0 ? 2 : 4);
    default: return first + thread / 5 % Crowd::cells_per_group;
  }
}

}  // namespace

Crowd make_crowd(const Type& type, Memory memory) {
  const unsigned slice = Crowd::cells / gpu_blocks * type.bytes;
  Crowd crowd{{memory, gpu_blocks, gpu_threads, gpu_rounds, slice, true, nullptr, nullptr}, {}};
  Job& job = crowd.job;
  if (!platform().is_gpu) {
    job.blocks = 1;
    job.threads = platform().processors >= 4 ? 4 : 2;
    job.rounds = Crowd::groups * rounds_per_pace;
  }

  Random random(4);
  for (unsigned round = 0; round < job.rounds; ++round) {
    for (unsigned block = 0; block < job.blocks; ++block) {
      for (unsigned thread = 0; thread < job.threads; ++thread) {
        const unsigned on_gpu =
            memory == Memory::shared ? block * 4 + thread / 64 : block / 2 * 8 + thread / 32;
        crowd.targets.push_back(
            pick_cell(platform().is_gpu ? on_gpu : round / rounds_per_pace, thread, random));
      }
    }
  }
  return crowd;
}

}  // namespace suite
