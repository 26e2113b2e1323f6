// Runs the GPU's side of scatter.hpp on the host, with one thread in each block and the blocks one after
// another. That tests the planning, the sample and each method's bookkeeping, but nothing that lanes or
// threads do together.
#pragma once

#include <atomsmith/scatter.hpp>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace suite {

struct OnSimulatedGpu : atomsmith::on_gpu {};

struct SimulatedRuntime {
  using Word = unsigned long long;

  static inline atomsmith::detail::device small_gpu{3, std::size_t{64} * 1024};
  /// For the tests of failures.
  static inline bool refuses_launches = false, refuses_memory = false;
  static inline int allocations = 0;

  static const char* describe(void*, atomsmith::detail::device& found) {
    found = small_gpu;
    return nullptr;
  }

  template <unsigned, class Body>
  static const char* launch(void*, unsigned blocks, std::size_t bytes, Body body) {
    if (refuses_launches || blocks == 0 || bytes > small_gpu.shared_bytes) return "the launch was refused";
    for (unsigned block = 0; block < blocks; ++block) {
      std::vector<unsigned char> shared(bytes, 0xA5);
      body(block, blocks, shared.data());
    }
    return nullptr;
  }

  static bool allocates_cheaply(void*) { return true; }

  static const char* allocate_lasting(void*, std::size_t bytes, std::shared_ptr<void>& memory) {
    void* made = nullptr;
    const char* const error = allocate(nullptr, bytes, 0, made);
    if (error == nullptr) memory.reset(made, [](void* own) { release(nullptr, own); });
    return error;
  }

  static const char* allocate(void*, std::size_t bytes, Word, void*& memory) {
    memory = refuses_memory ? nullptr : std::malloc(bytes);
    if (memory == nullptr) return "there is no memory";
    std::memset(memory, 0xA5, bytes);
    ++allocations;
    return nullptr;
  }

  static const char* release(void*, void* memory) {
    std::free(memory);
    --allocations;
    return nullptr;
  }

  static const char* copy(void*, void* to, const void* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
    return nullptr;
  }

  struct Receipt : atomsmith::detail::receipt {
    Word word = 0;

    const char* wait(Word& value) override {
      value = word;
      return nullptr;
    }
  };

  static const char* take_ticket(void*, std::shared_ptr<atomsmith::detail::receipt>& given) {
    const auto made = std::make_shared<Receipt>();
    made->alarm = {&made->word, 1};
    given = made;
    return nullptr;
  }

  static const char* find_locks(void*, unsigned*& words) {
    static std::vector<unsigned> locks(atomsmith::detail::lock_count);
    words = locks.data();
    return nullptr;
  }
};

}  // namespace suite

template <>
struct atomsmith::detail::scatter::executor_of<suite::OnSimulatedGpu> {
  using type = gpu<suite::SimulatedRuntime>;
};
