// What the test's calls pass as an index or as values.
#pragma once

#include <atomsmith/scatter.hpp>
namespace as = atomsmith;
template <class T>
T* some();
struct on_host {
  int operator[](size_t i) const { return int(i); }
};
struct number {
  int n;
  operator int() const { return n; }
};
struct numbers {
  using iterator_category = void;
  using difference_type = long;
  using value_type = int;
  number operator[](long) const;
};
struct owning {
  ~owning();
  float operator[](size_t) const;
};
