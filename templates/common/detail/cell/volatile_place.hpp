// A volatile object. The compiler may not drop or merge its accesses, so each call tells the back end.
#pragma once

#include "../plan/call.hpp"

namespace atomsmith::detail {

template <class Place>
struct volatile_place : Place {
  using T = typename Place::value_type;

  template <class Call, bool ReadOnly = false>
  ATOMSMITH_DETAIL_FN T load() const {
    return Place::template load<typename Call::as_volatile, ReadOnly>();
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN void store(const T& value) const {
    return Place::template store<typename Call::as_volatile>(value);
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN T exchange(const T& value) const {
    return Place::template exchange<typename Call::as_volatile>(value);
  }

  template <class Call>
  ATOMSMITH_DETAIL_FN bool compare_exchange(T& expected, const T& desired) const {
    return Place::template compare_exchange<typename Call::as_volatile>(expected, desired);
  }

  template <class Call, class Function>
  ATOMSMITH_DETAIL_FN T fetch_update(Function& function) const {
    return Place::template fetch_update<typename Call::as_volatile>(function);
  }

  template <class Op, class Type, class Call>
  ATOMSMITH_DETAIL_FN T modify(typename Type::bits operand) const {
    return Place::template modify<Op, Type, typename Call::as_volatile>(operand);
  }
};

/// An aggregate that can be made from a `Place`.
template <bool Volatile, class Place> using volatile_if = choose_t<Volatile, volatile_place<Place>, Place>;

}  // namespace atomsmith::detail
