// Every cell that is one instruction on sm_90, beside the intrinsic for that instruction.
#pragma once

#include "harness/updates.cuh"

namespace bench {

/// Where a cell is native. Elsewhere the compiler makes a retry loop of it, intrinsic or not.
enum class Spaces { global, global_and_shared };

template <class R, class Ours, class Theirs, Spaces Where>
void native_form(const std::string& title) {
  using T = typename R::Value;
  constexpr double target = within_percent(3);
  // There are hundreds of these cases, so the slow patterns get fewer updates.
  for (const Pattern& pattern : {one_address(256 * kilo), random_among(256, mega),
                                 random_among(mega, 8 * mega), one_per_thread(8 * mega)}) {
    compare<R>(title, pattern,
               {{"atomsmith", in_global<Ours, T>}, {"intrinsic", in_global<Theirs, T>, target}});
  }
  if constexpr (Where == Spaces::global_and_shared) {
    for (const Pattern& pattern :
         {one_address(8 * mega), random_among(256, 8 * mega), one_per_thread(8 * mega)}) {
      compare<R>(title, in_shared_memory(pattern),
                 {{"atomsmith", in_shared<Ours, T>}, {"intrinsic", in_shared<Theirs, T>, target}});
    }
  }
}

template <class R, class Op, Spaces Where>
void native_store(const std::string& type, const std::string& operation) {
  native_form<R, Store<Op>, Unread<Intrinsic<Op>>, Where>(type + " store_" + operation);
}

template <class R, class Op, Spaces Where>
void native_operation(const std::string& type, const std::string& operation) {
  native_form<R, Fetch<Op>, Intrinsic<Op>, Where>(type + " fetch_" + operation);
  native_store<R, Op, Where>(type, operation);
}

template <class T>
void native_exchange(const std::string& type) {
  using Op = op::exchange;
  native_form<Exchange<T>, Fetch<Op>, Intrinsic<Op>, Spaces::global_and_shared>(type + " exchange");
}

template <class T>
void native_compare_exchange(const std::string& type) {
  using Op = op::compare_exchange;
  native_form<CompareExchange<T>, Fetch<Op>, Intrinsic<Op>, Spaces::global_and_shared>(type +
                                                                                       " compare_exchange");
}

template <class T, Spaces Where>
void native_integer(const std::string& type) {
  native_operation<Add<T>, op::add, Where>(type, "add");
  native_operation<And<T>, op::bit_and, Where>(type, "and");
  native_operation<Or<T>, op::bit_or, Where>(type, "or");
  native_operation<Xor<T>, op::bit_xor, Where>(type, "xor");
  native_operation<Min<T>, op::min, Where>(type, "min");
  native_operation<Max<T>, op::max, Where>(type, "max");
  native_exchange<T>(type);
  native_compare_exchange<T>(type);
}

}  // namespace bench
