// Operations that have no instruction of their own: rewrites and retry loops.
#include "harness/libcudacxx.cuh"

namespace bench {
namespace {

/// The retry loop of the CUDA programming guide.
struct PlainMul {
  __device__ static double apply(double* cell, double operand) {
    auto* bits = reinterpret_cast<u64*>(cell);
    u64 seen = *bits;
    u64 assumed;
    do {
      assumed = seen;
      seen = atomicCAS(bits, assumed, __double_as_longlong(__longlong_as_double(assumed) * operand));
    } while (seen != assumed);
    return __longlong_as_double(seen);
  }
};

void mul(const Pattern& pattern, double store_target, double fetch_target) {
  compare<Mul>("f64 store_mul", pattern,
               {{"atomsmith", in_global<Store<op::mul>, double>},
                {"plain loop", in_global<Unread<PlainMul>, double>, store_target}});
  compare<Mul>("f64 fetch_mul", pattern,
               {{"atomsmith", in_global<Fetch<op::mul>, double>},
                {"plain loop", in_global<PlainMul, double>, fetch_target}});
}

void byte_add(const Pattern& pattern, double target) {
  compare<Add<u8>>("u8 store_add", pattern,
                   {{"atomsmith", in_global<Store<op::add>, u8>},
                    {"libcu++", in_global<Unread<Libcudacxx<op::add>>, u8>, target}});
  compare<Add<u8>>("u8 fetch_add", pattern,
                   {{"atomsmith", in_global<Fetch<op::add>, u8>},
                    {"libcu++", in_global<Libcudacxx<op::add>, u8>, target}});
}

}  // namespace

void run_suite() {
  compare<Max<float>>("f32 store_max", random_among(mega),
                      {{"atomsmith", in_global<Store<op::max>, float>},
                       {"libcu++", in_global<Unread<Libcudacxx<op::max>>, float>, 1.7}});
  compare<Max<float>>(
      "f32 fetch_max", random_among(mega),
      {{"atomsmith", in_global<Fetch<op::max>, float>}, {"libcu++", in_global<Libcudacxx<op::max>, float>}});

  mul(one_address(32 * kilo), 250, 45);
  mul(random_among(256, 256 * kilo), 5, 5);
  mul(one_per_thread(), no_target, no_target);
  byte_add(random_among(256, 256 * kilo), 5);
  byte_add(random_among(mega), no_target);

  for (const Pattern& pattern : {one_address(), random_among(256), random_among(mega), one_per_thread()}) {
    compare<Or<u8>>("u8 store_or", pattern,
                    {{"atomsmith", in_global<Store<op::bit_or>, u8>},
                     {"libcu++", in_global<Unread<Libcudacxx<op::bit_or>>, u8>, 1.8}});
  }
}

}  // namespace bench
