#include "checks/jobs.hpp"

#include <algorithm>
#include <cstring>

#include "checks/numbers.hpp"
#include "harness/platform.hpp"
#include "harness/report.hpp"

namespace suite {
namespace {

constexpr unsigned threads_per_block = 128;

/// Memory that is kept from job to job, because allocating on a GPU takes longer than a job does.
class Scratch {
 public:
  explicit Scratch(bool pinned) : pinned_(pinned) {}

  template <class T>
  T* holding(const std::vector<T>& items) {
    const std::size_t bytes = items.size() * sizeof(T);
    if (bytes > capacity_) {
      if (memory_ != nullptr) release(memory_, pinned_);
      memory_ = allocate(capacity_ = bytes, pinned_);
    }
    copy_bytes(memory_, items.data(), bytes);
    return static_cast<T*>(memory_);
  }

 private:
  bool pinned_;
  void* memory_ = nullptr;
  std::size_t capacity_ = 0;
};

/// Random bytes, among them runs of ones, which are NaN to every float format, and the half-precision -0.
Arena guard_bytes(std::size_t size) {
  static Arena guards;
  static Random random(2);
  while (guards.size() < size) {
    const std::uint64_t choices[] = {random.next(), random.next(), ~std::uint64_t(0), 0x8000800080008000};
    const std::uint64_t word = choices[random.below(4)];
    for (int shift = 0; shift < 64; shift += 8) guards.push_back(static_cast<unsigned char>(word >> shift));
  }
  return {guards.data(), guards.data() + size};
}

std::string function_name(const CallInfo& call) {
  const std::string operation = call.operation;
  switch (call.form) {
    case Form::fetch: return "fetch_" + operation;
    case Form::op_fetch: return operation + "_fetch";
    case Form::store_op: return "store_" + operation;
    case Form::reduce: return "reduce_" + operation;
    case Form::compare_exchange_strong: return operation + "_strong";
    case Form::compare_exchange_weak: return operation + "_weak";
    default: return call.operation;
  }
}

}  // namespace

Bits read_cell(const Type& type, const Arena& arena, std::size_t offset) {
  Bits value = 0;
  std::memcpy(&value, &arena[offset], type.bytes);
  return value;
}

void write_cell(const Type& type, Arena& arena, std::size_t offset, Bits value) {
  std::memcpy(&arena[offset], &value, type.bytes);
}

void execute(const Table& table, Job job, Arena& arena, std::vector<Step>& steps) {
  static Scratch device_arena(false), pinned_arena(true), device_steps(false);
  job.arena = (job.memory == Memory::pinned ? pinned_arena : device_arena).holding(arena);
  job.steps = device_steps.holding(steps);
  table.run(job);
  finish();
  copy_bytes(arena.data(), job.arena, arena.size());
  copy_bytes(steps.data(), job.steps, steps.size() * sizeof(Step));
}

void run_alone(const Table& table, Memory memory, std::vector<Trial>& trials) {
  const Type& type = table.type;
  const unsigned slot = std::max(8u, 2 * type.bytes);
  auto blocks = unsigned((trials.size() + threads_per_block - 1) / threads_per_block);
  if (memory == Memory::cluster) blocks += blocks % 2;
  std::vector<Step> steps(std::size_t(blocks) * threads_per_block);
  Arena before = guard_bytes(steps.size() * slot);
  Random random(3);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    steps[i] = trials[i].step;
    steps[i].offset = std::uint32_t(i * slot) + random.below(slot / type.bytes) * type.bytes;
    write_cell(type, before, steps[i].offset, trials[i].old);
  }

  Arena after = before;
  const unsigned slice = memory == Memory::stack ? slot : slot * threads_per_block;
  execute(table, {memory, blocks, threads_per_block, 1, slice, false, nullptr, nullptr}, after, steps);

  for (std::size_t i = 0; i < trials.size(); ++i) {
    trials[i].step = steps[i];
    trials[i].result = read_cell(type, after, steps[i].offset);
    write_cell(type, after, steps[i].offset, trials[i].old);
    trials[i].harmed_neighbour = std::memcmp(&before[i * slot], &after[i * slot], slot) != 0;
  }
}

std::vector<Bits> results_of(const Table& table, std::uint16_t call, const std::vector<Pair>& pairs) {
  std::vector<Trial> trials(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i)
    trials[i] = {pairs[i].old, {pairs[i].operand, 0, 0, 0, call}};
  run_alone(table, Memory::global, trials);
  std::vector<Bits> results(trials.size());
  for (std::size_t i = 0; i < trials.size(); ++i) results[i] = trials[i].result;
  return results;
}

std::vector<std::uint16_t> calls_of(const Table& table, const std::string& operation) {
  std::vector<std::uint16_t> calls;
  for (std::size_t i = 0; i < table.calls.size; ++i) {
    if (operation == table.calls[i].operation) calls.push_back(std::uint16_t(i));
  }
  return calls;
}

void require_available(const Table& table, std::uint16_t call) {
  if (table.type.bytes < 16) return;
  std::vector<Trial> trial{{0, {0, 0, 0, 0, call}}};
  run_alone(table, memories_for(table.calls[call]).front(), trial);
  if (trial[0].step.outcome == Outcome::unavailable) skip("this target has no 16-byte atomics");
}

bool has_option(const CallInfo& call, const std::string& option) {
  return std::any_of(std::begin(call.options), std::end(call.options),
                     [&](const char* name) { return name != nullptr && option == name; });
}

std::vector<Memory> memories_for(const CallInfo& call) {
  if (!platform().is_gpu || has_option(call, "space::device_memory")) return {Memory::global};
  if (has_option(call, "space::shared")) return {Memory::shared};
  std::vector<Memory> memories{Memory::global};
  if (!has_option(call, "space::global")) {
    memories.insert(memories.end(), {Memory::shared, Memory::stack});
    if (platform().has_clusters) memories.push_back(Memory::cluster);
  }
  // memcheck refuses system-wide updates of pinned memory where the bus cannot make them atomic with a CPU's.
  if (!is_brief() || has_option(call, "scope::device")) memories.push_back(Memory::pinned);
  return memories;
}

std::string describe(Memory memory) {
  static const char* const places[] = {" in global memory", " in shared memory",
                                       " in a cluster's shared memory", " on the stack", " in pinned memory"};
  return platform().is_gpu ? places[int(memory)] : "";
}

std::string describe(const Table& table, std::uint16_t call, Memory memory) {
  std::string options;
  for (const char* option : table.calls[call].options) {
    if (option != nullptr) options += (options.empty() ? "" : ", ") + std::string(option);
  }
  return function_name(table.calls[call]) + "(" + options + ") on " + table.type.name + describe(memory);
}

}  // namespace suite
