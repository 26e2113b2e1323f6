// Calls whose lanes work together, in a recursive function. It is built as relocatable code, and checks its
// totals.
#include <atomsmith/row.hpp>
#include <atomsmith/sync.hpp>
#include <vector>

#include "../check.hpp"

namespace as = atomsmith;

struct wide {
  unsigned count, spare[5];
};

struct node {
  as::mutex<as::thread_scope_device> mutex;
  unsigned by_run, by_lock, by_reduction, row[3];
  as::atomic<wide, as::thread_scope_device> object;
};

constexpr unsigned node_count = 5, blocks = 8, threads = 256;

__host__ __device__ inline unsigned mixed(unsigned id) { return (id ^ id >> 15) * 0x9E3779B1U + 1; }

__device__ __noinline__ void visit(node* nodes, unsigned id, int depth) {
  const unsigned hash = mixed(id), ones[] = {1, 1, 1};
  if (depth > 0 && hash >> 31 != 0) visit(nodes, hash, depth - 1);
  node& mine = nodes[(hash >> 8) % node_count];
  mine.mutex.run([&] { ++mine.by_run; });
  as::reduce_row<as::op::add>(mine.row, ones);
  mine.object.fetch_update([](wide old) { return ++old.count, old; });
  as::reduce_add(&mine.by_reduction, 1);
  mine.mutex.lock();
  ++mine.by_lock;
  mine.mutex.unlock();
}

__global__ void walk(node* nodes) { visit(nodes, blockIdx.x * blockDim.x + threadIdx.x, 3); }

int main() {
  unsigned wanted[node_count] = {};
  for (unsigned id = 0; id < blocks * threads; ++id) {
    for (unsigned depth = 0, hash = mixed(id);; ++depth, hash = mixed(hash)) {
      ++wanted[(hash >> 8) % node_count];
      if (depth == 3 || hash >> 31 == 0) break;
    }
  }
  node* nodes = nullptr;
  std::vector<node> got(node_count);
  CHECK(cudaMalloc(&nodes, node_count * sizeof(node)) == cudaSuccess);
  CHECK(cudaMemset(nodes, 0, node_count * sizeof(node)) == cudaSuccess);
  walk<<<blocks, threads>>>(nodes);
  CHECK(cudaMemcpy(got.data(), nodes, node_count * sizeof(node), cudaMemcpyDeviceToHost) == cudaSuccess);
  for (unsigned k = 0; k < node_count; ++k) {
    CHECK(got[k].by_run == wanted[k] && got[k].by_lock == wanted[k] && got[k].by_reduction == wanted[k]);
    CHECK(got[k].row[0] == wanted[k] && got[k].row[2] == wanted[k] &&
          got[k].object.load().count == wanted[k]);
  }
}
