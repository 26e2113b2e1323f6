#include "patterns.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "device.cuh"

namespace bench {
namespace {

__global__ void draw_random(u32* keys, u32 addresses, u32 length) {
  const u32 i = thread_index();
  keys[i] = static_cast<u32>(scramble(i / length) % addresses);
}

__global__ void draw_runs(u32* keys, u32 addresses, u32 length, u32 shift) {
  const u32 i = thread_index();
  keys[i] = (i + shift) / length % addresses;
}

__global__ void draw_zipf(u32* keys, u32 addresses, const double* cumulative) {
  const u32 i = thread_index();
  const double point = static_cast<double>(scramble(i) >> 11) * 0x1p-53 * cumulative[addresses - 1];
  u32 rank = 0;
  for (u32 step = addresses / 2; step > 0; step /= 2) {
    if (cumulative[rank + step - 1] <= point) rank += step;
  }
  // An odd factor permutes the cells, so the popular ones do not share a cache line.
  keys[i] = rank * 0x2C9277B5U % addresses;
}

__global__ void move_into_tables(u32* keys) {
  const u32 i = thread_index();
  keys[i] += i / updates_per_table * table_cells;
}

void draw_zipf_keys(const Pattern& pattern, u32* keys) {
  std::vector<double> cumulative(pattern.addresses);
  double total = 0;
  for (u32 rank = 0; rank < pattern.addresses; ++rank) cumulative[rank] = total += 1.0 / (rank + 1);
  Buffer buffer;
  draw_zipf<<<blocks_for(pattern.updates), block_threads>>>(keys, pattern.addresses,
                                                            buffer.upload(cumulative));
  check(cudaDeviceSynchronize());
}

void draw_keys(const Pattern& pattern, u32* keys) {
  const unsigned blocks = blocks_for(pattern.updates);
  switch (pattern.kind) {
    case Pattern::Kind::random:
      draw_random<<<blocks, block_threads>>>(keys, pattern.addresses, pattern.run_length);
      break;
    case Pattern::Kind::runs:
      draw_runs<<<blocks, block_threads>>>(keys, pattern.addresses, pattern.run_length, pattern.shift);
      break;
    case Pattern::Kind::zipf: draw_zipf_keys(pattern, keys); break;
  }
  if (pattern.in_tables) move_into_tables<<<blocks, block_threads>>>(keys);
  check(cudaGetLastError());
}

std::string abbreviate(unsigned count) {
  if (count % mega == 0) return std::to_string(count / mega) + "M";
  if (count % kilo == 0) return std::to_string(count / kilo) + "K";
  return std::to_string(count);
}

}  // namespace

Pattern one_address(unsigned updates) { return random_among(1, updates); }

Pattern random_among(unsigned addresses, unsigned updates) {
  const std::string name = addresses == 1 ? "one address" : abbreviate(addresses) + " random";
  return {name, Pattern::Kind::random, updates, addresses};
}

Pattern one_per_thread(unsigned updates) { return {"one per thread", Pattern::Kind::runs, updates, updates}; }

Pattern sorted_runs(unsigned length, unsigned shift) {
  const std::string name = (shift ? "unaligned runs of " : "aligned runs of ") + std::to_string(length);
  return {name, Pattern::Kind::runs, default_updates, default_updates / length + 1, length, shift};
}

Pattern random_runs(unsigned length, unsigned addresses, unsigned updates) {
  Pattern pattern = random_among(addresses, updates);
  pattern.run_length = length;
  if (length > 1) pattern.name += " in runs of " + std::to_string(length);
  return pattern;
}

Pattern cycle_of(unsigned addresses) {
  return {"a cycle of " + std::to_string(addresses), Pattern::Kind::runs, default_updates, addresses};
}

Pattern zipf_over(unsigned addresses, unsigned updates) {
  return {"Zipf over " + abbreviate(addresses), Pattern::Kind::zipf, updates, addresses};
}

Pattern in_shared_memory(Pattern pattern) {
  pattern.name = "shared " + pattern.name;
  pattern.addresses = std::min(pattern.addresses, table_cells);
  pattern.in_tables = true;
  return pattern;
}

Keys keys_of(const Pattern& pattern) {
  struct Copies {
    std::vector<u32> host;
    Buffer device;
  };
  static std::map<std::pair<std::string, unsigned>, Copies> made;

  Copies& copies = made[{pattern.name, pattern.updates}];
  u32* on_device = copies.device.reserve_for<u32>(pattern.updates);
  if (copies.host.empty()) {
    draw_keys(pattern, on_device);
    copies.host.resize(pattern.updates);
    check(cudaMemcpy(copies.host.data(), on_device, pattern.updates * sizeof(u32), cudaMemcpyDeviceToHost));
  }
  return {copies.host.data(), on_device};
}

}  // namespace bench
