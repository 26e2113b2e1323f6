// The program includes the library and names it `as` first, since its namespace is drawn at random.
#pragma once

#include <initializer_list>

template <class T>
T of(unsigned long long high, unsigned long long low) {
  const unsigned long long halves[] = {low, high};
  T cell;
  __builtin_memcpy(&cell, halves, sizeof cell);
  return cell;
}
template <class Op, class T>
T direct(T cell, std::initializer_list<T> operands) {
  for (const T operand : operands) as::fetch_op<Op>(&cell, operand);
  return cell;
}
template <class Op, class T>
T combined(T cell, std::initializer_list<T> operands) {
  using combiner = as::block_combiner<Op, T, 4>;
  typename combiner::storage table;
  combiner all(table, &cell, 1);
  for (const T operand : operands) all.update(0, operand);
  all.flush();
  return cell;
}
template <class T>
void expect(T found, T wanted, const char* what) {
  __builtin_puts(__builtin_memcmp(&found, &wanted, sizeof(T)) == 0 ? "right" : what);
}
