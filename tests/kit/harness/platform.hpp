// The processor under test: its memory and its threads. Nothing here uses the library.
#pragma once

#include <cstddef>

namespace suite {

struct Platform {
  bool is_gpu;
  bool is_present;
  bool has_fast_math;
  /// Whether both the GPU and the code as it was compiled have them.
  bool has_clusters;
  unsigned lanes;
  /// Multiprocessors, or CPU cores.
  unsigned processors;
  /// Whether a warp may have to end before the next one starts.
  bool runs_warps_in_turn = false;
};

const Platform& platform();

/// Fails the running case and ends the process, which cannot use a GPU again after a crash or a hang.
[[noreturn]] void fault(const char* cause);

/// Zeroed, aligned to 256 bytes, and padded to whole words.
void* allocate(std::size_t bytes, bool pinned = false);
void release(void* memory, bool pinned = false);
void copy_bytes(void* to, const void* from, std::size_t bytes);
void zero_bytes(void* memory, std::size_t bytes);

/// Waits for the last kernel, for a bounded time.
void finish();

/// On the host, calls `work` on that many threads, which start together.
void run_on_threads(unsigned threads, void (*work)(const void* context, unsigned thread),
                    const void* context);

/// Within `run_on_threads`, waits briefly for the other threads to make as many calls. It orders nothing.
void keep_pace();

}  // namespace suite
