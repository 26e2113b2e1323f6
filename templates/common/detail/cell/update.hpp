// Carries out a read-modify-write on bits, by the route that the plan gives and under the call's policy.
#pragma once

#include "carry.hpp"
#include "rewrites.hpp"
#include "subnormals.hpp"

namespace atomsmith::detail {

/// Takes the plan's route for the call.
template <class Backend, class Op, class Type, class Call, class Bits>
ATOMSMITH_DETAIL_FN Bits follow_route(Bits* cell, Bits operand) {
  using target = typename Backend::target;
  using change = operation_change<Op, Type>;
  constexpr route way = route_of<target, Op, Type, Call>();
  constexpr bool one_way =
      route_in<target, Op, Type, Call>(space_id::global) == route_in<target, Op, Type, Call>(space_id::shared);

  if constexpr (Call::space == space_id::generic && !one_way) {
    if (Backend::is_shared(cell)) return follow_route<Backend, Op, Type, in_shared<Call>>(cell, operand);
    return follow_route<Backend, Op, Type, outside_shared<Call>>(cell, operand);
  } else if constexpr (must_mend_subnormals<target, Op, Type, Call>()) {
    using keeping = keeping_subnormals<Call>;
    if constexpr (route_of<target, Op, Type, keeping>().kind == lowering::native) {
      follow_route<Backend, Op, Type, keeping>(cell, operand);
    } else detail::add_mending_subnormals<Backend, Op, Type, Call>(cell, operand);
    return {};
  } else if constexpr (adds_in_halves<target, Op, Type, Call>()) {
    detail::add_in_halves<Backend, Op, Call>(cell, operand);
    return {};
  } else if constexpr (way.by == mechanism::instruction) {
    // The compiler's loops do not combine lanes. Ours does, for operands that could not be folded earlier.
    if constexpr (way.kind == lowering::cas_loop && Call::contended && has_lanes<Backend>) {
      if (key_sample<Backend>::take(address_key<Backend>(cell)).is_crowded()) {
        return retry<Backend, Call>(cell, change{operand});
      }
    }
    using leaf = typename Backend::template leaf<way.index>;
    using uncontended = typename Call::uncontended;
    if constexpr (Call::space == space_id::anywhere && !way.reaches_cluster) {
      const Bits seen = load_bits<Backend, typename Call::template step<memory_order::relaxed>>(cell);
      return retry_alone<Backend, Op, Type, Call>(cell, seen, operand);
    } else if constexpr (must_sort<Backend, Call>) {
      if (Backend::is_shared(cell)) return leaf::template run<in_shared<uncontended>, Type>(cell, operand);
      return leaf::template run<outside_shared<uncontended>, Type>(cell, operand);
    } else {
      return leaf::template run<uncontended, Type>(cell, operand);
    }
  } else if constexpr (way.by == mechanism::rewrite) {
    using rule = rewrite<static_cast<rewrite_id>(way.index)>;
    if constexpr (rule::prepares_operand) operand = evaluate<rule, Type>(operand, operand);
    return rule::template apply<Backend, Op, Type, Call>(cell, operand);
  } else if constexpr (way.by == mechanism::retry) {
    return retry<Backend, Call>(cell, change{operand});
  } else {
    Backend::refuse_too_wide();
    return operand;
  }
}

/// Whether the write would change nothing, and may be left out; docs/semantics.md has the argument.
template <class Backend, class Op, class Type, class Call, class Bits>
ATOMSMITH_DETAIL_FN bool can_skip([[maybe_unused]] Bits* cell, [[maybe_unused]] Bits operand) {
  if constexpr ((Call::policies & (contended_bit | read_first_bit)) != 0 && Call::form == form_id::store &&
                Call::order == memory_order::relaxed && formula<Op>::template idempotent<Type::id> &&
                Type::element_count == 1 && has_instruction<Backend, op::load, Bits, Call>) {
    constexpr bool cached = (Call::policies & read_cached_bit) != 0 && Backend::tolerates_narrow_reads;
    using reading = typename Call::template with_scope<cached ? thread_scope_block : Call::scope>;
    const Bits seen = load_bits<Backend, typename reading::template step<memory_order::relaxed>>(cell);
    return result_of<Op, Type>(seen, operand) == seen;
  } else {
    return false;
  }
}

/// Has one lane of each group take the route, with the group's total. If the route `Loops`, even a pair is worth
/// finding.
template <class Backend, class Op, class Type, class Call, bool Loops, bool InRuns, class Bits>
ATOMSMITH_DETAIL_FN Bits update_folded(Bits* cell, Bits operand) {
  using folding = folded_update<Backend, Op, Type, Call::form>;
  const auto active = InRuns ? lane_set<Backend>::whole() : lane_set<Backend>::running();
  const size_t key = address_key<Backend>(cell);
  const folding folded =
      InRuns ? folding(key, operand)
             : folding(active, Loops ? active.match(key) : active.match_crowds(key, active.middle()), operand);
  Bits old{};
  if (folded.publishes()) old = follow_route<Backend, Op, Type, Call>(cell, folded.total());
  return folded.finish(active, old);
}

/// A reduction where collectives are dear. All ways lead to one copy of the route, since AMD's compiler spends several
/// instructions on each branch that does not nest.
template <class Backend, class Op, class Type, class Call, class Bits>
ATOMSMITH_DETAIL_FN void reduce_crowds(Bits* cell, Bits operand) {
  using lanes = typename Backend::lanes;
  using folding = folded_update<Backend, Op, Type>;
  const size_t key = address_key<Backend>(cell);
  const auto sample = key_sample<Backend>::take(key);
  const auto active = sample.sampled();
  bool publishes = true;
  if (!ATOMSMITH_DETAIL_LIKELY(!sample.is_crowded())) {
    if (sample.has_one_key() && find_total<Backend, Op, Type>(active, operand)) {
      publishes = lanes::self() == lanes::highest(active.members());
      active.sync();
    } else {
      const folding folded = sample.is_in_runs() ? folding(key, operand)
                                                 : folding(active, active.match_crowds(key, active.middle()), operand);
      operand = folded.total();
      publishes = folded.publishes();
    }
  }
  if (publishes) follow_route<Backend, Op, Type, Call>(cell, operand);
  active.sync();
}

/// Folds the operands of the lanes that share a cell, if a sample of the addresses says that this pays.
template <class Caller, class Op, class Type, class Call, class Bits>
ATOMSMITH_DETAIL_OUT_OF_LINE_IF_CHEAP in_registers<Bits> update_with_lanes(Bits* cell, in_registers<Bits> passed) {
  using Backend = typename out_of_line<Caller>::type;
  // Memory takes an instruction on sorted keys faster than lanes could fold them. A loop gets no such help.
  constexpr bool loops = route_of<typename Backend::target, Op, Type, Call>().kind == lowering::cas_loop;
  const auto operand = detail::bit_cast<Bits>(passed);
  Bits old;
  if constexpr (!Backend::collectives_are_cheap && Call::form == form_id::store && !loops) {
    reduce_crowds<Backend, Op, Type, Call>(cell, operand);
  } else if (const auto sample = key_sample<Backend>::take(address_key<Backend>(cell));
             ATOMSMITH_DETAIL_LIKELY(!sample.is_crowded()) || (!loops && sample.is_sorted_and_short())) {
    old = follow_route<Backend, Op, Type, Call>(cell, operand);
  } else if (sample.is_in_runs()) {
    old = update_folded<Backend, Op, Type, Call, loops, true>(cell, operand);
  } else {
    old = update_folded<Backend, Op, Type, Call, loops, false>(cell, operand);
  }
  return detail::bit_cast<in_registers<Bits>>(Call::form == form_id::store ? Bits{} : old);
}

/// Applies `Op` to a cell that is not on the stack. The old value comes back unless the form is `store`.
template <class Backend, class Op, class Type, class Call, class Bits>
ATOMSMITH_DETAIL_FN Bits update(Bits* cell, Bits operand) {
  using target = typename Backend::target;
  if (can_skip<Backend, Op, Type, Call>(cell, operand)) return {};
  constexpr bool own_loop =
      route_of<target, Op, Type, Call>().by == mechanism::retry &&
      (Call::space != space_id::generic || route_in<target, Op, Type, Call>(space_id::global).by == mechanism::retry);
  // The retry loop folds operands itself.
  if constexpr (Call::contended && has_lanes<Backend> && can_fold<Op, Type, Call> && !own_loop) {
    using uncontended = typename Call::uncontended;
    const auto passed = detail::bit_cast<in_registers<Bits>>(operand);
    if constexpr (Call::space == space_id::generic || Call::space == space_id::shared) {
      if (Call::space == space_id::shared || Backend::is_shared(cell)) {
        // Shared memory sorts out the collisions of an instruction faster than lanes could.
        if constexpr (route_in<target, Op, Type, Call>(space_id::shared).kind == lowering::native) {
          return follow_route<Backend, Op, Type, in_shared<uncontended>>(cell, operand);
        } else {
          return detail::bit_cast<Bits>(
              detail::update_with_lanes<Backend, Op, Type, in_shared<uncontended>>(cell, passed));
        }
      }
    }
    using in_global = outside_shared<uncontended>;
    // Most calls have nothing to fold. If one instruction then does the work, that is worth having at the call site.
    if constexpr (Backend::collectives_are_cheap && route_of<target, Op, Type, in_global>().kind == lowering::native &&
                  !must_mend_subnormals<target, Op, Type, in_global>()) {
      // A lane that is nearly alone has a copy of its own, which it reaches while its address is still being loaded.
      const int running = lane_set<Backend>::count_running();
      if (running < lane_set<Backend>::crowd()) return follow_route<Backend, Op, Type, in_global>(cell, operand);
      if (ATOMSMITH_DETAIL_LIKELY(running == Backend::lanes::width() &&
                                  !key_sample<Backend>::of_whole_warp(address_key<Backend>(cell)).is_crowded())) {
        return follow_route<Backend, Op, Type, in_global>(cell, operand);
      }
    }
    return detail::bit_cast<Bits>(detail::update_with_lanes<Backend, Op, Type, in_global>(cell, passed));
  } else {
    using unread = typename Call::template with_policies<Call::policies & ~unsigned{read_first_bit}>;
    return follow_route<Backend, Op, Type, unread>(cell, operand);
  }
}

}  // namespace atomsmith::detail
