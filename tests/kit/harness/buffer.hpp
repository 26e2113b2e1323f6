// Typed access to the memory of the platform under test.
#pragma once

#include <vector>

#include "harness/platform.hpp"

namespace suite {

template <class T>
T read_back(const T* place) {
  T item;
  copy_bytes(&item, place, sizeof(T));
  return item;
}

template <class T>
class Buffer {
 public:
  /// All of its bytes are zero.
  explicit Buffer(std::size_t size, bool pinned = false)
      : size_(size), pinned_(pinned), data_(static_cast<T*>(allocate(size * sizeof(T), pinned))) {}
  explicit Buffer(const std::vector<T>& items) : Buffer(items.size()) {
    copy_bytes(data_, items.data(), size_ * sizeof(T));
  }
  Buffer(std::initializer_list<T> items) : Buffer(std::vector<T>(items)) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { release(data_, pinned_); }

  T* data() const { return data_; }

  std::vector<T> read() const {
    std::vector<T> items(size_);
    copy_bytes(items.data(), data_, size_ * sizeof(T));
    return items;
  }

  T operator[](std::size_t index) const { return read_back(data_ + index); }

 private:
  std::size_t size_;
  bool pinned_;
  T* data_;
};

}  // namespace suite
