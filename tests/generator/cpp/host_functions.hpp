#pragma once
template <int>
struct cell {
  unsigned n;
};
inline unsigned on_host(unsigned n) { return 2 * n; }
inline unsigned sum(unsigned a, unsigned b) { return a + b; }
template <class T>
constexpr T larger(T n) {
  return n + 1;
}
template <class T>
ATOMSMITH_HOST_DEVICE T on_both(T n) {
  return n;
}
