// What a GPU's `runtime` keeps between calls. runtime.hpp says what a `runtime` does.
#pragma once

#include <memory>
#include <mutex>

#include "../base/bits.hpp"

namespace atomsmith::detail {

namespace {  // NOLINT(misc-anonymous-namespace-in-header)
/// A template on this type is private to one source file. The linker keeps one copy of any other, though it may
/// have been built for another GPU, default stream or instruction set.
struct this_file;
}  // namespace

/// What a `runtime` has unless it says otherwise.
struct runtime_defaults {
  static constexpr bool compiles_at_launch = false;

  template <class Bits>
  static ATOMSMITH_DETAIL_FN Bits read_once(const Bits* address) {
    return detail::read(address);
  }
};

struct device {
  unsigned processors;
  /// The most shared memory that a block can have.
  size_t shared_bytes;
};

/// Kernels raise the `word` to the `number` to report a fault. Numbers only grow, so a word needs no clearing, and
/// can serve a new call while an older one that nobody waits for is still running.
struct ticket {
  bits64* word;
  bits64 number;
};

/// A call's hold on its ticket, which the copies of its status share.
struct receipt {
  ticket alarm{};

  virtual ~receipt() = default;
  /// Follows the call's last command.
  virtual const char* seal() { return nullptr; }
  /// Reads the ticket's word once the call's stream has ended its work. Any thread may ask.
  virtual const char* wait(bits64& value) = 0;
};

/// The locks for cells that are too wide for atomics. More than this would not stay in the cache.
inline constexpr size_t lock_count = 1'048'576;

/// The library's memory on one device. Files that were built with different flags share it, so it has no container.
struct device_records {
  struct ticket_word {
    bits64* address;
    ticket_word* next;
  };

  ::std::mutex guard;
  ticket_word* free_words = nullptr;
  bits64 issued = 0;
  unsigned* locks = nullptr;

  // For these, the caller holds the `guard`. `allocate(bytes, memory&)` gives zeroed memory, or an error's text.

  template <class Allocate>
  const char* issue(ticket& alarm, ticket_word*& taken, Allocate allocate) {
    if (free_words == nullptr) {
      constexpr size_t count = 1024;
      void* memory = nullptr;
      if (const char* const error = allocate(count * sizeof(bits64), memory)) return error;
      free_words = new ticket_word[count];
      for (size_t k = 0; k < count; ++k) {
        free_words[k] = {static_cast<bits64*>(memory) + k, k + 1 < count ? free_words + k + 1 : nullptr};
      }
    }
    taken = free_words;
    free_words = taken->next;
    alarm = {taken->address, ++issued};
    return nullptr;
  }

  ATOMSMITH_DETAIL_HOST_FN void take_back(ticket_word* word) {
    word->next = free_words;
    free_words = word;
  }

  template <class Allocate>
  const char* find_locks(unsigned*& found, Allocate allocate) {
    void* memory = locks;
    const char* const error = locks == nullptr ? allocate(lock_count * sizeof(unsigned), memory) : nullptr;
    if (error == nullptr) found = locks = static_cast<unsigned*>(memory);
    return error;
  }
};

}  // namespace atomsmith::detail
