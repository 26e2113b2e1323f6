// Launches, and the calls with which clang's host code registers its kernels and variables before `main`.
#include <utility>

#include "device/scheduler.hpp"
#include "hip/runtime.hpp"

namespace emulator {
namespace {

/// One source file's device code. Loading takes a moment, so it waits for the first use.
struct Module {
  const u8* bundle;
  std::unique_ptr<CodeObject> loaded;

  CodeObject& code() {
    if (!loaded) loaded = std::make_unique<CodeObject>(bundle);
    return *loaded;
  }
};

struct Symbol {
  Module* module;
  std::string name;
};

/// By the address of the host's counterpart.
std::map<const void*, Symbol>& symbols() {
  static auto* const all = new std::map<const void*, Symbol>;
  return *all;
}

struct BundleWrapper {
  u32 magic, version;
  const u8* bundle;
};

/// What stands between `<<<` and `>>>`. A launch may be nested in the arguments of another.
struct Configuration {
  dim3 blocks, threads;
  std::size_t shared_bytes;
  hipStream_t stream;
};

thread_local std::vector<Configuration> configurations;

Counts totals;

void run_and_count(const Launch& launch) {
  const Counts before = totals;
  run_to_end(launch, totals);
  if (settings().count == 0) return;
  const auto per_wave = [&](u64 Counts::* count) {
    return f64(totals.*count - before.*count) / (totals.waves - before.waves);
  };
  std::printf("emulator: %s: per wave, %.1f instructions, %.1f permutes, %.1f atomics, %.1f lane atomics\n",
              launch.kernel().name.c_str(), per_wave(&Counts::instructions), per_wave(&Counts::permutes),
              per_wave(&Counts::atomics), per_wave(&Counts::lane_atomics));
}

}  // namespace

Counts take_counts() {
  const std::lock_guard held(runtime_mutex());
  return std::exchange(totals, {});
}

int lanes_of_program() {
  for (const auto& [address, symbol] : symbols()) {
    if (const int lanes = symbol.module->code().lanes()) return lanes;
  }
  return most_lanes;
}

}  // namespace emulator

using namespace emulator;

extern "C" {

void* __hipRegisterFatBinary(const void* wrapper) {
  return new Module{read_at<BundleWrapper>(wrapper).bundle, {}};
}

void __hipUnregisterFatBinary(void*) {}

// clang passes further arguments, which say nothing that the code object does not.
void __hipRegisterFunction(void* module, const void* stub, char*, const char* name) {
  symbols()[stub] = {static_cast<Module*>(module), name};
}

// Only kernels can reach a variable of the device.
void __hipRegisterVar() {}

hipError_t __hipPushCallConfiguration(dim3 blocks, dim3 threads, std::size_t shared_bytes,
                                      hipStream_t stream) {
  configurations.push_back({blocks, threads, shared_bytes, stream});
  return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3* blocks, dim3* threads, std::size_t* shared_bytes,
                                     hipStream_t* stream) {
  *blocks = configurations.back().blocks;
  *threads = configurations.back().threads;
  *shared_bytes = configurations.back().shared_bytes;
  *stream = configurations.back().stream;
  configurations.pop_back();
  return hipSuccess;
}

hipError_t hipLaunchKernel(const void* stub, dim3 blocks, dim3 threads, void** arguments,
                           std::size_t shared_bytes, hipStream_t stream) {
  return call([&] {
    const auto found = symbols().find(stub);
    if (found == symbols().end()) return hipErrorInvalidDeviceFunction;
    const Shape shape{{blocks.x, blocks.y, blocks.z}, {threads.x, threads.y, threads.z}, shared_bytes};
    const auto launch =
        std::make_shared<Launch>(found->second.module->code(), found->second.name, shape, arguments);
    if (!launch->is_possible()) return hipErrorInvalidConfiguration;
    return submit(stream, [launch] { run_and_count(*launch); });
  });
}

}  // extern "C"
