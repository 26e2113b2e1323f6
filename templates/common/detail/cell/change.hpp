// What a retry loop does to a cell: a function from the old bits to the new ones.
#pragma once

#include "../plan/call.hpp"
#include "../plan/evaluate.hpp"

namespace atomsmith::detail {

/// A change that is an operation, with its operand as the `state`. Any lane can apply it, once it has been shuffled
/// there.
template <class Op, class Type>
struct operation_change {
  using bits = typename Type::bits;
  static constexpr bool is_users = false;

  bits state;

  ATOMSMITH_DETAIL_FN bits operator()(bits old) const { return result_of<Op, Type>(old, state); }
};

/// Calls a user's function, which may exist on the host alone or on the device alone.
ATOMSMITH_NO_EXEC_CHECK
template <class T, class Function>
ATOMSMITH_DETAIL_FN T invoke(Function& function, const T& old) {
  return static_cast<T>(function(old));
}

/// The function of a `fetch_update`.
template <class T, class Bits, class Function>
struct function_change {
  static constexpr bool is_users = true;

  Function* state;

  ATOMSMITH_DETAIL_FN Bits operator()(Bits old) const {
    return detail::bit_cast<Bits>(detail::invoke(*state, detail::bit_cast<T>(old)));
  }
};

/// A change to a cell, as a change to the word that holds it.
template <class Change, class Bits, class Word>
struct word_change : field<Bits, Word> {
  Change change;

  ATOMSMITH_DETAIL_FN word_change(const Bits* cell, Change wanted) : field<Bits, Word>(cell), change(wanted) {}
  ATOMSMITH_DETAIL_FN Word operator()(Word old) const { return this->put(old, change(this->get(old))); }
};

/// The call for a loop's reads. A user's function may follow a pointer that it finds in the cell, so those acquire.
template <class Change, class Call>
using reading_for = typename Call::template reading<Change::is_users>;

}  // namespace atomsmith::detail
