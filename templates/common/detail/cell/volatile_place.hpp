// A volatile object. The compiler may not drop or merge its accesses, so each call tells the back end.
#pragma once

#include "../plan/call.hpp"

namespace atomsmith::detail {

template <class Place> struct volatile_place : Place {};

/// An aggregate that can be made from a `Place`.
template <bool Volatile, class Place> using volatile_if = choose_t<Volatile, volatile_place<Place>, Place>;

template <class Place, class Call> struct call_for : type_is<Call> {};
template <class Place, class Call> struct call_for<volatile_place<Place>, Call> : type_is<typename Call::as_volatile> {
};

/// What to ask of a `Place` for a user's `Call`.
template <class Place, class Call> using call_on = typename call_for<Place, Call>::type;

}  // namespace atomsmith::detail
