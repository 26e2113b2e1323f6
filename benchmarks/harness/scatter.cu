#include "scatter.cuh"

#include <algorithm>

namespace bench {
namespace {

const void* upload_serial_result(const Checks& checks, const Arrays& arrays, const u32* host_keys) {
  static std::vector<u128> on_host;  // Aligned for every type of cell.
  static Buffer buffer;
  const std::size_t bytes = arrays.cell_count * checks.cell_bytes;
  on_host.resize(std::max(on_host.size(), bytes / sizeof(u128) + 1));
  checks.run_serially(arrays, host_keys, on_host.data());
  void* on_device = buffer.reserve(bytes);
  check(cudaMemcpy(on_device, on_host.data(), bytes, cudaMemcpyHostToDevice));
  return on_device;
}

bool needs_serial_result(const Checks& checks, Kernel kernel) {
  return kernel.writes && (!kernel.fetches || checks.idempotent);
}

double run_checked(const Checks& checks, const Arrays& arrays, Kernel kernel, const void* expected) {
  // Otherwise the values that the previous contender returned could pass for this one's.
  if (kernel.fetches) check(cudaMemsetAsync(arrays.olds, 0xA5, arrays.updates * checks.cell_bytes));
  checks.reset_cells(arrays);
  if (kernel.prepare) kernel.prepare(arrays);
  const double microseconds = time_on_device([&] { kernel.launch(arrays); });
  if (kernel.fetches) {
    if (tally_on_device([&](u64* balance) { checks.balance_histories(arrays, balance); }) != 0) {
      throw WrongResult("the returned and final values form no serial history");
    }
  }
  if (needs_serial_result(checks, kernel)) {
    require_none("cells differ from the serial result",
                 [&](u64* count) { checks.count_wrong_cells(arrays, expected, count); });
  }
  return microseconds;
}

}  // namespace

void compare(const Checks& checks, const std::string& title, const Pattern& pattern,
             std::initializer_list<Entry> entries) {
  const std::string name = title + ", " + pattern.name;
  if (!selected(name)) return;

  static Buffer cells, operands, olds;
  const Keys keys = keys_of(pattern);
  const Arrays arrays{cells.reserve(pattern.cells() * checks.cell_bytes),
                      keys.on_device,
                      operands.reserve(pattern.updates * checks.cell_bytes),
                      olds.reserve(pattern.updates * checks.cell_bytes),
                      pattern.cells(),
                      pattern.updates};
  checks.draw_operands(arrays);

  const void* expected = nullptr;
  std::vector<Contender> contenders;
  for (const Entry& entry : entries) {
    if (!expected && needs_serial_result(checks, entry.kernel)) {
      expected = upload_serial_result(checks, arrays, keys.on_host);
    }
    const auto run = [&, kernel = entry.kernel] { return run_checked(checks, arrays, kernel, expected); };
    contenders.push_back({entry.name, run, entry.target, entry.shape});
  }
  measure(name, pattern.updates, contenders);
}

}  // namespace bench
