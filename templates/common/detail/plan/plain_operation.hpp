// An operation in plain C++: a function object that takes `(old, operand)` and declares its laws.
#pragma once

#include "type_of.hpp"

namespace atomsmith::detail {

/// No instruction or rewrite is for this id, so its route is always the retry loop.
inline constexpr auto unlisted = static_cast<type_id>(-1);

/// The `Type` under which such an operation sees a `T`. Only of integers is it known that they do not round.
template <class T>
struct unlisted_type : whole_value<T, is_integer<T> || __is_enum(T)> {
  static constexpr type_id id = unlisted;
};

template <class Op, class T, class = void> inline constexpr bool accepts = false;
template <class Op, class T>
inline constexpr bool accepts<Op, T, void_t<decltype(some<void(T)>()(some<Op>()(some<const T>(), some<const T>())))>> =
    true;

template <class Op, class = void> inline constexpr bool declares_associative = false;
template <class Op> inline constexpr bool declares_associative<Op, void_t<decltype(Op::associative)>> =
    bool{Op::associative};

template <class Op, class = void> inline constexpr bool declares_commutative = false;
template <class Op> inline constexpr bool declares_commutative<Op, void_t<decltype(Op::commutative)>> =
    bool{Op::commutative};

template <class Op, class = void> inline constexpr bool declares_idempotent = false;
template <class Op> inline constexpr bool declares_idempotent<Op, void_t<decltype(Op::idempotent)>> =
    bool{Op::idempotent};

template <class Op, class = void> inline constexpr bool declares_identity = false;
template <class Op> inline constexpr bool declares_identity<Op, void_t<decltype(Op{}.identity())>> = true;

/// Whether `Op` has any member of that name, which would make this one ambiguous.
struct other_identity {
  int identity;
};
template <class Op> struct beside_other_identity : Op, other_identity {};  // NOLINT(misc-multiple-inheritance)
template <class Op, class = void> inline constexpr bool names_identity = true;
template <class Op>
inline constexpr bool names_identity<Op, void_t<decltype(&beside_other_identity<Op>::identity)>> = false;

/// It has the members of a spec's `formula`.
template <class Op>
struct plain_formula {
  static constexpr bool is_plain = true;
  static constexpr bool takes_structs = true;
  static constexpr bool offsets_pointers = false;
  template <type_id Type> static constexpr bool exists = Type == unlisted;
  template <type_id> static constexpr bool borrowed = false;
  template <type_id> static constexpr bool associative = declares_associative<Op>;
  template <type_id> static constexpr bool commutative = declares_commutative<Op>;
  template <type_id> static constexpr bool idempotent = declares_idempotent<Op>;
  template <type_id> static constexpr bool has_identity = declares_identity<Op>;

  // The function object may exist on the host alone or on the device alone.
  ATOMSMITH_NO_EXEC_CHECK
  template <type_id, class T>
  static ATOMSMITH_DETAIL_FN T result(const T& old, const T& operand) {
    static_assert(__is_empty(Op), "an operation can have no state, since one thread applies it for others");
    if constexpr (!__is_final(Op) && !declares_identity<Op>) {
      static_assert(!names_identity<Op>,
                    "an operation's identity is a function that takes no arguments, and no template");
    }
    return static_cast<T>(Op{}(old, operand));
  }

  ATOMSMITH_NO_EXEC_CHECK
  template <type_id, class T>
  static ATOMSMITH_DETAIL_FN T identity() {
    return static_cast<T>(Op{}.identity());
  }
};

}  // namespace atomsmith::detail
