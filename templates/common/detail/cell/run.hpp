// Elements of an array, whose bounds allow packed and vector instructions.
#pragma once

#include "place.hpp"

ATOMSMITH_DETAIL_PUSH_WARNINGS
namespace atomsmith::detail {

/// An element that knows how far its neighbours are its own.
template <class T>
struct element_place : direct_place<T> {
  using base = direct_place<T>;

  size_t index;
  size_t size;

  template <class Op, class Type, class Call>
  ATOMSMITH_DETAIL_FN T modify(typename Type::bits operand) const {
    using pair = typename vector_type<Type, 2>::type;
    if constexpr (has_formula<Op, pair>() && formula<Op>::template has_identity<Type::id>) {
      // The instruction is atomic for each half, which is all that one element needs.
      using packed = choose_t<Call::form == form_id::store, Call, typename Call::template with_form<form_id::element>>;
      constexpr bool promised = Call::space != space_id::generic;
      constexpr bool gains_in_global = gains<Op, Type, pair, packed>(promised ? Call::space : space_id::global);
      constexpr bool gains_in_shared = gains<Op, Type, pair, packed>(promised ? Call::space : space_id::shared);
      if constexpr (gains_in_global || gains_in_shared) {
        // Whole pairs start at element 0 or 1. Before that the difference wraps to a large one.
        const size_t first = address_key<backend>(base::object - index) / sizeof(T) % 2;
        const bool inside = index - first < (size - first) / 2 * 2;
        if (ATOMSMITH_DETAIL_LIKELY(inside)) {
          if constexpr (promised) return update_pair<Op, Type, pair, packed>(operand);
          if constexpr (!promised && gains_in_global) {
            if (backend::is_global(base::object)) return update_pair<Op, Type, pair, outside_shared<packed>>(operand);
          }
          if constexpr (!promised && gains_in_shared) {
            if (backend::is_shared(base::object)) return update_pair<Op, Type, pair, in_shared<packed>>(operand);
          }
        }
      }
    }
    return base::template modify<Op, Type, Call>(operand);
  }

  template <class Op, class Type, class Pair, class Call>
  ATOMSMITH_DETAIL_FN T update_pair(typename Type::bits operand) const {
    // Only the element can tell whether to skip the write: the neighbour's operand changes nothing anyway.
    if (can_skip<backend, Op, Type, Call>(base::cell(), operand)) return detail::bit_cast<T>(operand);
    const field<typename Type::bits, typename Pair::bits> part(base::cell());
    const auto both = part.put(identity_of<Op, Pair>(), operand);
    using on_pair = word_call<Call, typename Type::bits, typename Pair::bits>;
    return detail::bit_cast<T>(part.get(update<backend, Op, Pair, on_pair>(part.word(base::cell()), both)));
  }

  /// Whether the pair has instructions where the element alone would loop.
  template <class Op, class Type, class Pair, class Call>
  static ATOMSMITH_DETAIL_CONSTEXPR bool gains(space_id space) {
    using target = typename backend::target;
    return sizeof(typename Pair::bits) <= 4 && route_in<target, Op, Pair, Call>(space).kind < lowering::cas_loop &&
           route_in<target, Op, Type, Call>(space).kind == lowering::cas_loop;
  }
};

/// Only an element that is narrower than a word can gain from its neighbours.
template <class T> using place_in_run = choose_t<(sizeof(T) < 4), element_place<T>, direct_place<T>>;

/// Reduces a run of elements, each aligned stretch as the widest vector that fits. `Call` has the form `store`.
template <class Op, class T, class Call>
struct run_update {
  using place = element_place<T>;

  static ATOMSMITH_DETAIL_FN void apply(place first, const T* values, size_t count) {
    if constexpr (widest(space_id::global) == 1 && widest(space_id::shared) == 1) {
      for (; count > 0; --count) step<1>(first, values);
    } else if (count > 0) {
      const bool odd_start = !is_aligned<2>(first), odd_end = (count % 2 != 0) != odd_start;
      if (odd_start) pairs(after(first, 1), values + 1, (count - 1) / 2 * 2);
      else pairs(first, values, count / 2 * 2);
      // A lone element may call the retry loop. Coming last, it has few registers to keep across that call.
      if (odd_start) single(first, values);
      if (odd_end) single(after(first, count - 1), values + count - 1);
    }
  }

 private:
  template <class, class, class> friend struct run_update;

  template <int Length> using vector = typename vector_type<type_of<T>, Length>::type;

  /// How many elements to take at once, in `space` unless the call promises another.
  template <int Length = 1>
  static ATOMSMITH_DETAIL_CONSTEXPR int widest([[maybe_unused]] space_id space) {
    using wider = vector<2 * Length>;
    if constexpr (has_formula<Op, wider>()) {
      const space_id where = Call::space == space_id::generic ? space : Call::space;
      const mechanism by = route_in<typename backend::target, Op, wider, Call>(where).by;
      // A loop on more than a pair would pass over the pair's instruction, and meet more rivals.
      const bool within_pair = Length == 1 || sizeof(typename wider::bits) <= 4;
      if (by == mechanism::retry ? within_pair : by != mechanism::none) return widest<2 * Length>(space);
    }
    return Length;
  }

  template <int Length>
  static ATOMSMITH_DETAIL_FN bool is_aligned(place at) {
    return address_key<backend>(at.object) % (sizeof(T) * Length) == 0;
  }

  static ATOMSMITH_DETAIL_FN place after(place at, size_t count) {
    return {{at.object + count}, at.index + count, at.size};
  }

  static ATOMSMITH_DETAIL_FN void single(const place_in_run<T>& at, const T* value) {
    using type = planned_type<Op, T>;
    at.template modify<Op, type, Call>(detail::bit_cast<typename type::bits>(detail::read(value)));
  }

  /// A run of whole pairs.
  static ATOMSMITH_DETAIL_FN void pairs(place at, const T* values, size_t count) {
    constexpr int in_global = widest(space_id::global), elsewhere = widest(space_id::shared);
    if constexpr (in_global <= elsewhere) {
      head<in_global>(at, values, count);
    } else if (backend::is_global(at.object)) {
      run_update<Op, T, outside_shared<Call>>::template head<in_global>(at, values, count);
    } else {
      head<elsewhere>(at, values, count);
    }
  }

  // Recursion gives each alignment its own code, so that `values` is indexed by constants and can stay in
  // registers.
  template <int Widest, int Length = 2>
  static ATOMSMITH_DETAIL_FN void head(place at, const T* values, size_t count) {
    if constexpr (Length >= Widest) {
      for (; count >= Widest; count -= Widest) step<Widest>(at, values);
      tail<Widest / 2>(at, values, count);
    } else if (count >= Length && !is_aligned<2 * Length>(at)) {
      step<Length>(at, values);
      head<Widest, 2 * Length>(at, values, count - Length);
    } else {
      head<Widest, 2 * Length>(at, values, count);
    }
  }

  template <int Length>
  static ATOMSMITH_DETAIL_FN void tail([[maybe_unused]] place at, [[maybe_unused]] const T* values,
                                       [[maybe_unused]] size_t count) {
    if constexpr (Length > 1) {
      if ((count & Length) != 0) step<Length>(at, values);
      tail<Length / 2>(at, values, count);
    }
  }

  template <int Length>
  static ATOMSMITH_DETAIL_FN void step(place& at, const T*& values) {
    if constexpr (Length == 1) {
      single(at, values);
    } else {
      using whole = raw<vector<Length>>;
      using type = planned_type<Op, whole>;
      // Gathered pair by pair: of a longer array, nvcc takes the caller's registers apart only to join them again.
      array<bits_t<2 * sizeof(T)>, Length / 2> operands;
      ATOMSMITH_DETAIL_UNROLLED
      for (int k = 0; k < Length; k += 2) {
        array<bits_t<sizeof(T)>, 2> pair;
        pair[0] = detail::to_bits(detail::read(values + k));
        pair[1] = detail::to_bits(detail::read(values + k + 1));
        operands[k / 2] = detail::bit_cast<bits_t<2 * sizeof(T)>>(pair);
      }
      const direct_place<whole> all{static_cast<whole*>(static_cast<void*>(at.object))};
      all.template modify<Op, type, Call>(detail::bit_cast<typename type::bits>(operands));
    }
    at = after(at, Length);
    values += Length;
  }
};

}  // namespace atomsmith::detail
ATOMSMITH_DETAIL_POP_WARNINGS
