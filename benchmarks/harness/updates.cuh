// atomsmith's calls and CUDA's intrinsics, as updates for the kernels of shapes.cuh. All are relaxed and
// at device scope, and none makes a promise about the address space.
#pragma once

#include <atomsmith/atomic.hpp>

#include "shapes.cuh"

namespace bench {

namespace as = atomsmith;
namespace op = atomsmith::op;
using contended = as::policy::contended_t;
using read_cached = as::policy::read_cached_t;

template <class Op, class... Options>
struct Store {
  template <class T>
  __device__ static void apply(T* cell, T operand) {
    as::store_op<Op>(cell, operand, as::order::relaxed, as::scope::device, Options{}...);
  }
};

template <class Op>
struct Reduce {
  template <class T>
  __device__ static void apply(T* cell, T operand) {
    as::reduce_op<Op>(cell, operand);
  }
};

template <class Op, class... Options>
struct Fetch {
  template <class T>
  __device__ static T apply(T* cell, T operand) {
    if constexpr (std::is_same_v<Op, op::exchange>) {
      return as::exchange(cell, operand, as::order::relaxed, as::scope::device, Options{}...);
    } else if constexpr (std::is_same_v<Op, op::compare_exchange>) {
      T expected = CompareExchange<T>::expected(operand);
      as::compare_exchange_strong(cell, expected, CompareExchange<T>::desired(operand), as::order::relaxed,
                                  as::scope::device, Options{}...);
      return expected;
    } else {
      return as::fetch_op<Op>(cell, operand, as::order::relaxed, as::scope::device, Options{}...);
    }
  }
};

template <class Op>
struct Intrinsic {
  template <class T>
  __device__ static T apply(T* cell, T operand) {
    constexpr bool sign_matters = std::is_same_v<Op, op::min> || std::is_same_v<Op, op::max>;
    if constexpr (std::is_same_v<T, i64> && !sign_matters) {
      return static_cast<i64>(apply(reinterpret_cast<u64*>(cell), static_cast<u64>(operand)));
    } else if constexpr (std::is_same_v<Op, op::add>) {
      return atomicAdd(cell, operand);
    } else if constexpr (std::is_same_v<Op, op::sub>) {
      return atomicSub(cell, operand);
    } else if constexpr (std::is_same_v<Op, op::bit_and>) {
      return atomicAnd(cell, operand);
    } else if constexpr (std::is_same_v<Op, op::bit_or>) {
      return atomicOr(cell, operand);
    } else if constexpr (std::is_same_v<Op, op::bit_xor>) {
      return atomicXor(cell, operand);
    } else if constexpr (std::is_same_v<Op, op::min>) {
      return atomicMin(cell, operand);
    } else if constexpr (std::is_same_v<Op, op::max>) {
      return atomicMax(cell, operand);
    } else if constexpr (std::is_same_v<Op, op::inc_wrap>) {
      return atomicInc(cell, operand);
    } else if constexpr (std::is_same_v<Op, op::dec_wrap>) {
      return atomicDec(cell, operand);
    } else if constexpr (std::is_same_v<Op, op::exchange>) {
      return atomicExch(cell, operand);
    } else {
      static_assert(std::is_same_v<Op, op::compare_exchange>, "CUDA has no intrinsic for this operation");
      return atomicCAS(cell, CompareExchange<T>::expected(operand), CompareExchange<T>::desired(operand));
    }
  }
};

using AtomicAdd = Unread<Intrinsic<op::add>>;

}  // namespace bench
