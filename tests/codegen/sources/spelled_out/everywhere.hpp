// The probes of every target.
#pragma once

#include "../probe.hpp"

#define RELAXED as::order::relaxed, as::scope::device

PROBE void subtract_double(double* p, double v) { as::store_sub(p, v, RELAXED, as::space::device_memory); }
PROBE int poll(const int* p) { return as::load(p, RELAXED, as::space::global); }
PROBE int reference(int* p, int v) {
  const as::atomic_ref<int, as::thread_scope_device, as::space::global_t> cell(*p);
  return cell.fetch_add(v, as::memory_order_relaxed);
}
PROBE float fused_f32(float* p, float a, float b) {
  return as::fetch_add(p, a * b, as::policy::keep_subnormals);
}
PROBE double fused_f64(double* p, double a, double b) { return as::sub_fetch(p, a * b, as::space::shared); }
PROBE float fused_result(float* p, float a, float b) {
  return as::mul_fetch(p, a, RELAXED, as::space::global) + b;
}

PROBE float fused_control(float a, float b, float c) { return a * b + c; }
