// Calls on a pointer whose address space the compiler cannot tell, as when it was loaded from memory.
#include "harness/updates.cuh"

namespace bench {
namespace {

template <class Update>
struct Hidden {
  template <class T>
  __device__ static auto apply(T* cell, T operand) -> decltype(Update::apply(cell, operand)) {
    asm("" : "+l"(cell));
    return Update::apply(cell, operand);
  }
};

template <class R, class Ours, class Theirs>
void in_each_memory(const std::string& title, const char* baseline) {
  using T = typename R::Value;
  for (const Pattern& pattern : {random_among(256, 256 * kilo), random_among(mega, 8 * mega)}) {
    compare<R>(title, pattern, {{"atomsmith", in_global<Hidden<Ours>, T>}, {baseline, in_global<Theirs, T>}});
  }
  compare<R>(title, in_shared_memory(random_among(256, 8 * mega)),
             {{"atomsmith", in_shared<Hidden<Ours>, T>}, {baseline, in_shared<Theirs, T>}});
}

template <class R, class Ours, class Theirs>
void beside_intrinsic(const std::string& title) {
  in_each_memory<R, Ours, Hidden<Theirs>>(title, "intrinsic");
}

template <class R, class Ours>
void beside_itself(const std::string& title) {
  in_each_memory<R, Ours, Ours>(title, "the space known");
}

}  // namespace

void run_suite() {
  using swap = op::compare_exchange;
  beside_intrinsic<Add<u32>, Fetch<op::add>, Intrinsic<op::add>>("u32 fetch_add");
  beside_intrinsic<Add<u32>, Store<op::add>, AtomicAdd>("u32 store_add");
  beside_intrinsic<Add<u32>, Reduce<op::add>, AtomicAdd>("u32 reduce_add");
  beside_intrinsic<CompareExchange<u32>, Fetch<swap>, Intrinsic<swap>>("u32 compare_exchange");
  beside_intrinsic<Add<float>, Fetch<op::add>, Intrinsic<op::add>>("f32 fetch_add");
  beside_intrinsic<Add<float>, Reduce<op::add>, AtomicAdd>("f32 reduce_add");
  beside_itself<Add<u8>, Fetch<op::add>>("u8 fetch_add");
  beside_itself<Mul, Fetch<op::mul>>("f64 fetch_mul");
  beside_itself<Max<float>, Fetch<op::max>>("f32 fetch_max");
  beside_itself<Max<double>, Fetch<op::max>>("f64 fetch_max");
  beside_itself<Max<float>, Reduce<op::max>>("f32 reduce_max");
}

}  // namespace bench
