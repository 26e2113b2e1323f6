// Which calls a cell gets.
#pragma once

#include "cells/call.hpp"

namespace suite {

template <class... Calls>
struct List {};

template <class... Tags>
struct OneOf {};

template <class... Left, class... Right>
constexpr List<Left..., Right...> operator+(List<Left...>, List<Right...>) {
  return {};
}

template <class Call, class... Tags>
using Extended = List<typename Call::template With<Tags>...>;

/// Each call with each of the tags.
template <class... Calls, class... Tags>
constexpr auto operator*(List<Calls...>, OneOf<Tags...>) {
  return (List<>{} + ... + Extended<Calls, Tags...>{});
}

/// Calls that only the full depth compiles.
#if defined(SUITE_FULL)
template <class... Calls>
using InFull = List<Calls...>;
#else
template <class... Calls>
using InFull = List<>;
#endif

using Relaxed = as::order::relaxed_t;
using Acquire = as::order::acquire_t;
using Release = as::order::release_t;
using AcqRel = as::order::acq_rel_t;
using SeqCst = as::order::seq_cst_t;
using Device = as::scope::device_t;
using Block = as::scope::block_t;
using Contended = as::policy::contended_t;

template <class Op, class T>
using OperationCalls =
    decltype(List<Call<Form::fetch, Op, T>,
                  Call<Form::op_fetch, Op, T, Relaxed, Device, as::space::device_memory_t>,
                  Call<Form::fetch, Op, T, Relaxed, Device, Contended>,
                  Call<Form::store_op, Op, T, Relaxed, Device>, Call<Form::reduce, Op, T>>{} +
             InFull<Call<Form::fetch, Op, T, AcqRel, Block, as::space::shared_t, Contended>,
                    Call<Form::store_op, Op, T, Release, as::space::global_t, Contended>,
                    Call<Form::store_op, Op, T, Relaxed, Block, as::space::shared_t>>{});

template <class Op, class T>
using SubnormalCalls = List<Call<Form::fetch, Op, T, Relaxed, Device, as::policy::keep_subnormals_t>,
                            Call<Form::reduce, Op, T, as::policy::keep_subnormals_t>>;

template <class Op, class T>
using IdempotentCalls = InFull<Call<Form::store_op, Op, T, Relaxed, Device, Contended>>;

template <class T>
using PrimitiveCalls =
    decltype(List<Call<Form::load, as::op::load, T>, Call<Form::store, as::op::store, T>,
                  Call<Form::exchange, as::op::exchange, T>,
                  Call<Form::compare_exchange_strong, as::op::compare_exchange, T>,
                  Call<Form::compare_exchange_weak, as::op::compare_exchange, T, Relaxed, Device>,
                  Call<Form::fetch_update, as::op::compare_exchange, T>,
                  Call<Form::fetch_update, as::op::compare_exchange, T, Relaxed, Device, Contended>>{} +
             InFull<Call<Form::load, as::op::load, T, Acquire, Block, as::space::shared_t>,
                    Call<Form::store, as::op::store, T, Relaxed, Device>,
                    Call<Form::exchange, as::op::exchange, T, Relaxed, Device, Contended>>{});

template <class T>
using ControlCall = List<Call<Form::not_atomic, as::op::compare_exchange, T, Relaxed, Device>>;

using AnyOrder = OneOf<Relaxed, Acquire, Release, AcqRel, SeqCst>;
using LoadOrder = OneOf<Relaxed, Acquire, SeqCst>;
using StoreOrder = OneOf<Relaxed, Release, SeqCst>;

/// Each form of an operation, with each order that the form can have.
template <class Op, class T>
auto ordered_calls() {
  if constexpr (std::is_same_v<Op, as::op::load>) {
    return List<Call<Form::load, Op, T>>{} * LoadOrder{};
  } else if constexpr (std::is_same_v<Op, as::op::store>) {
    return List<Call<Form::store, Op, T>>{} * StoreOrder{};
  } else if constexpr (std::is_same_v<Op, as::op::exchange>) {
    return List<Call<Form::exchange, Op, T>>{} * AnyOrder{};
  } else if constexpr (std::is_same_v<Op, as::op::compare_exchange>) {
    return List<Call<Form::compare_exchange_strong, Op, T>>{} * AnyOrder{};
  } else {
    return List<Call<Form::fetch, Op, T>>{} * AnyOrder{} + List<Call<Form::store_op, Op, T>>{} * StoreOrder{};
  }
}

}  // namespace suite
