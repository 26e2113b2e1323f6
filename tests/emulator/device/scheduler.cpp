#include "device/scheduler.hpp"

#include <list>
#include <random>

namespace emulator {
namespace {

constexpr u64 threads_per_processor = 2048;
/// Waves can only tell their order by memory, so a turn is measured in accesses.
constexpr u64 most_accesses_in_a_turn = 4;
/// Rough costs, which only serve to let time limits expire.
constexpr u64 cycles_per_instruction = 4, cycles_per_access = 200;

class Scheduler {
 public:
  Scheduler(const Launch& launch, Counts& counts)
      : launch_(launch), counts_(counts), last_instruction_(counts.instructions + settings().limit) {}

  void run() {
    start_blocks();
    while (!waves_.empty()) {
      const std::size_t chosen = random_() % waves_.size();
      Wave& wave = *waves_[chosen];
      if (wave.state == Wave::State::at_barrier && wave.block->barriers_passed < wave.awaited_barrier) {
        if (++idle_turns_ > 1000 * waves_.size())
          throw Fault("the kernel did not end: every wave waits at a barrier");
        continue;
      }
      idle_turns_ = 0;
      take_turn(wave);
      if (wave.state == Wave::State::ended) retire(chosen);
    }
  }

  u64 address() const { return address_; }

 private:
  /// As on a chip, a block that does not fit waits for another to end.
  void start_blocks() {
    const Shape& shape = launch_.shape();
    const u64 room = settings().processors * threads_per_processor / shape.block_size();
    for (; started_ < shape.block_count() && blocks_.size() < room; ++started_) {
      Block& block = blocks_.emplace_back();
      block.shared.assign(launch_.shared_bytes(), garbage_byte);
      for (u32 first = 0; first < shape.block_size(); first += launch_.kernel().lanes) {
        Wave& wave = *waves_.emplace_back(std::make_unique<Wave>(launch_.make_wave(started_, first)));
        wave.block = &block;
        wave.counts = &counts_;
        wave.clock = random_() >> 24;
        ++block.running_waves;
        ++counts_.waves;
      }
    }
  }

  void take_turn(Wave& wave) {
    wave.state = Wave::State::running;
    wave.favoured_lane = random_() % wave.width;
    for (u64 accesses = 1 + random_() % most_accesses_in_a_turn;
         accesses > 0 && wave.state == Wave::State::running;) {
      address_ = wave.pc;
      const CodeObject::Step& step = launch_.code().step_at(wave.pc);
      if (step.decoded.vector_registers > wave.vectors.size())
        throw Fault("a register that the kernel does not have");
      if (++counts_.instructions > last_instruction_) throw Fault("the kernel did not end");
      wave.pc += step.bytes;
      wave.clock += step.decoded.accesses_memory ? cycles_per_access : cycles_per_instruction;
      accesses -= step.decoded.accesses_memory;
      step.decoded.run(wave);
    }
  }

  void retire(std::size_t index) {
    Block* const block = waves_[index]->block;
    std::swap(waves_[index], waves_.back());
    waves_.pop_back();
    if (--block->running_waves > 0) return block->open_barrier_if_full();
    blocks_.remove_if([&](const Block& each) { return &each == block; });
    start_blocks();
  }

  const Launch& launch_;
  Counts& counts_;
  u64 last_instruction_;
  /// Each launch starts from the seed, so a case that runs alone repeats what it did among the others.
  std::mt19937_64 random_{settings().seed};
  std::list<Block> blocks_;
  std::vector<std::unique_ptr<Wave>> waves_;
  u64 started_ = 0;
  u64 idle_turns_ = 0;
  u64 address_ = 0;
};

}  // namespace

void run_to_end(const Launch& launch, Counts& counts) {
  Scheduler scheduler(launch, counts);
  try {
    scheduler.run();
  } catch (const Fault& fault) {
    throw Fault(std::string(fault.what()) + "; " + launch.code().describe(scheduler.address()) +
                ", with seed " + std::to_string(settings().seed) + ", in " + launch.kernel().name);
  }
}

}  // namespace emulator
