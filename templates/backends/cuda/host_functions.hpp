// Makes a build error of a host-only function that device code gives to a call, such as `fetch_update` or `mutex.run`.
//
// nvcc warns of such a call also where only the host makes it, so the warning is off. It then compiles the call to
// one through a null pointer, and deletes all that follows. Here, what follows is a label that ptxas misses.
#pragma once

#include "../../base/meta.hpp"

namespace atomsmith::detail::cuda {

#if defined(__NVCC__) || defined(__CUDACC_RTC__)
template <class T> inline constexpr bool is_binary = false;
template <class T> inline constexpr bool is_binary<operands_of<T>> = true;

ATOMSMITH_NO_EXEC_CHECK
template <class T, class Function>
ATOMSMITH_DETAIL_OUT_OF_LINE void call_between_labels(Function* function, [[maybe_unused]] const T* old) {
  asm volatile("bra atomsmith_error_a_call_like_fetch_update_was_given_a_host_function_in_device_code;" : : : "memory");
  // The call must stand right here. In a function of its own, nvcc would empty only that one.
  if constexpr (is_same<T, void>) static_cast<void>((*function)());
  else if constexpr (is_same<T, no_operands>) static_cast<void>(function->identity());
  else if constexpr (is_binary<T>) static_cast<void>((*function)(old->old, old->operand));
  else static_cast<void>((*function)(*old));
  asm volatile("atomsmith_error_a_call_like_fetch_update_was_given_a_host_function_in_device_code:" : : : "memory");
}

ATOMSMITH_NO_EXEC_CHECK
template <class Item, class Source>
ATOMSMITH_DETAIL_OUT_OF_LINE void call_between_labels(Source* source, const subscripted<Item>*) {
  asm volatile("bra atomsmith_error_device_code_needs_a_host_function_to_read_or_convert_the_items_of_an_array;"
               :
               :
               : "memory");
  static_cast<void>(static_cast<Item>((*source)[0]));
  asm volatile("atomsmith_error_device_code_needs_a_host_function_to_read_or_convert_the_items_of_an_array:"
               :
               :
               : "memory");
}
#endif

template <class T, class Function>
ATOMSMITH_DETAIL_FN void require_device_function() {
#if defined(__NVCC__) || defined(__CUDACC_RTC__)
  // Only ptxas knows that this is null. It checks the labels first, and then drops the call.
  size_t never;
  asm("mov.u64 %0, 0;" : "=l"(never));
  if (never != 0) cuda::call_between_labels(reinterpret_cast<Function*>(never), reinterpret_cast<const T*>(never));
#endif
}

}  // namespace atomsmith::detail::cuda
