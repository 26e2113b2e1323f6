// The terms in which the steps of a rewrite are written. Each is relative to the call that is rewritten.
#pragma once

#include "types.hpp"

namespace atomsmith::detail {

/// Stands for the operation of the call.
struct own_op;

// The types that a step can work on.
struct same_view {
  template <class Type> using of = Type;
};
struct word_view {
  template <class> using of = unsigned_type<bits32>;
};
struct signed_view {
  template <class Type> using of = signed_type<typename Type::bits>;
};
struct unsigned_view {
  template <class Type> using of = unsigned_type<typename Type::bits>;
};
struct element_view {
  template <class Type> using of = typename Type::element;
};

// A step has the form and policies of the call, or else fetches the old value whatever the call asked for.
struct own_form {
  template <class Call> using of = Call;
};
struct fetch_form {
  template <class Call> using of = typename Call::template step<Call::order>;
};

template <class Op, class View, class Form>
struct rewrite_step {
  template <class Own> using operation = choose_t<is_same<Op, own_op>, Own, Op>;
  template <class Type> using type = typename View::template of<Type>;
  template <class Call> using options = typename Form::template of<Call>;
};

template <class Step, class Op> using step_op = typename Step::template operation<Op>;
template <class Step, class Type> using step_type = typename Step::template type<Type>;
template <class Step, class Call> using step_call = typename Step::template options<Call>;

}  // namespace atomsmith::detail
