// The terms in which each back end's plan is written.
#pragma once

#include "operations.hpp"
#include "route_names.hpp"
#include "tags.hpp"
#include "types.hpp"

namespace atomsmith {

/// How a call is carried out, fastest first.
enum class lowering {
  /// One instruction, and the fences that its order needs.
  native,
  /// Native instructions of another operation or type.
  rewrite,
  /// A compare-and-swap loop, written by this library or by the compiler.
  cas_loop,
  /// Under a lock.
  locked,
  /// A build error.
  unavailable,
};

namespace detail {

/// Everything that the route of an operation can depend on.
struct request {
  target_id target;
  int toolkit;
  type_id type;
  size_t bytes;
  space_id space;
  thread_scope scope;
  bool reduction;
  bool keep_subnormals;

  template <class... Ids>
  ATOMSMITH_DETAIL_CONSTEXPR bool since(Ids... targets) const {
    return (descends(target, targets) || ...);
  }
  template <class... Ids>
  ATOMSMITH_DETAIL_CONSTEXPR bool in(Ids... spaces) const {
    return (descends(space, spaces) || ...);
  }
  template <class... Ids>
  ATOMSMITH_DETAIL_CONSTEXPR bool within(Ids... scopes) const {
    return (descends(scope, scopes) || ...);
  }
};

enum class mechanism { instruction, rewrite, retry, none };

struct route {
  lowering kind;
  mechanism by;
  /// Which instruction or rewrite.
  int index;
  /// False if an erratum rules the instruction out on another block's shared memory, where a loop must serve.
  bool reaches_cluster = true;

  friend ATOMSMITH_DETAIL_CONSTEXPR bool operator==(route a, route b) {
    return a.kind == b.kind && a.by == b.by && a.index == b.index && a.reaches_cluster == b.reaches_cluster;
  }
};

template <class Instruction>
ATOMSMITH_DETAIL_CONSTEXPR route by(Instruction row) {
  return {lowering::native, mechanism::instruction, static_cast<int>(row)};
}
ATOMSMITH_DETAIL_CONSTEXPR route by(rewrite_id rule) {
  return {lowering::rewrite, mechanism::rewrite, static_cast<int>(rule)};
}
/// For an instruction that the compiler turns into a loop, or a rewrite that ends in one.
template <class Way>
ATOMSMITH_DETAIL_CONSTEXPR route in_loop(Way way) {
  return {lowering::cas_loop, by(way).by, static_cast<int>(way)};
}
ATOMSMITH_DETAIL_CONSTEXPR route within_block(route way) { return {way.kind, way.by, way.index, false}; }
/// For a route that ends in a call of the compiler's library, which may take a lock.
ATOMSMITH_DETAIL_CONSTEXPR route in_library(route way) { return {lowering::locked, way.by, way.index}; }
ATOMSMITH_DETAIL_CONSTEXPR route retry_loop() { return {lowering::cas_loop, mechanism::retry, 0}; }
ATOMSMITH_DETAIL_CONSTEXPR route no_route() { return {lowering::unavailable, mechanism::none, 0}; }

/// The plan of a pass that no back end serves.
struct no_plan {
  static constexpr int toolkit = 0;
  static ATOMSMITH_DETAIL_CONSTEXPR route fallback(request) { return no_route(); }
  template <class Op> static ATOMSMITH_DETAIL_CONSTEXPR route find(Op, request) { return no_route(); }
};

template <class Plan, target_id Id>
struct planned_target {
  using plan = Plan;
  static constexpr target_id id = Id;
};

/// The operation whose instructions carry out `Op` on the bits of a `Type`.
template <class Op, class Type> struct on_bits : type_is<Op> {};

/// The route of a call whose address is known to be in `space`.
template <class Target, class Op, class Type, class Call>
ATOMSMITH_DETAIL_CONSTEXPR route route_in(space_id space) {
  using plan = typename Target::plan;
  if (space == space_id::anywhere) space = space_id::shared;
  const request asked{Target::id,
                      plan::toolkit,
                      Type::id,
                      sizeof(typename Type::bits),
                      space,
                      Call::scope,
                      Call::form != form_id::fetch,
                      (Call::policies & keep_subnormals_bit) != 0};
  // Such a type may have the id of another, for the sake of its formulas. It never has that one's instructions.
  const route planned =
      is_whole_value<Type> ? plan::fallback(asked) : plan::find(typename on_bits<Op, Type>::type{}, asked);
#ifdef ATOMSMITH_FORCE_FALLBACKS
  constexpr bool basic = is_same<Op, op::load> || is_same<Op, op::store> || is_same<Op, op::compare_exchange>;
  // Components stay apart: the whole may be too wide, or too loosely aligned, for a loop.
  if (!basic && !(Type::element_count > 1 && planned.by == mechanism::rewrite)) return plan::fallback(asked);
#endif
  return planned;
}

/// The route of a call, or for a generic address the slower of its two.
template <class Target, class Op, class Type, class Call>
ATOMSMITH_DETAIL_CONSTEXPR route route_of() {
  if (Call::space != space_id::generic) return route_in<Target, Op, Type, Call>(Call::space);
  const route global = route_in<Target, Op, Type, Call>(space_id::global);
  const route shared = route_in<Target, Op, Type, Call>(space_id::shared);
  return shared.kind > global.kind ? shared : global;
}

}  // namespace detail
}  // namespace atomsmith
