// The one parser of options. They come in any order: tags, which make up a `call`, and a function's own arguments.
#pragma once

#include "../plan/call.hpp"

namespace atomsmith::detail {

template <family Family, class... Options>
inline constexpr int count_of = (0 + ... + int{family_of<Options> == Family});

template <family Family, class Option, class Id>
ATOMSMITH_DETAIL_CONSTEXPR Id id_or(Id otherwise) {
  if constexpr (family_of<Option> == Family) return Option::id;
  else return otherwise;
}

template <family Family, class... Options, class Id>
ATOMSMITH_DETAIL_CONSTEXPR Id chosen(Id id) {
  ((id = id_or<Family, Options>(id)), ...);
  return id;
}

/// `Defaults`, overridden by each option.
template <class Defaults, class... Options>
struct amended {
  static_assert(count_of<family::none, Options...> + count_of<family::origin, Options...> +
                        count_of<family::unit, Options...> ==
                    0,
                "after the operands come only order, scope, space and policy tags, or a memory_order");
  static_assert(count_of<family::order, Options...> <= 1, "more than one order was given");
  static_assert(count_of<family::scope, Options...> <= 1, "more than one scope was given");
  static_assert(count_of<family::space, Options...> <= 1, "more than one space was given");

  using type =
      call<chosen<family::order, Options...>(Defaults::order), chosen<family::scope, Options...>(Defaults::scope),
           chosen<family::space, Options...>(Defaults::space),
           (Defaults::policies | ... | id_or<family::policy, Options>(0U)),
           chosen<family::form, Options...>(Defaults::form)>;
};

template <class Defaults, class... Options>
using amended_t = typename amended<Defaults, bare_t<Options>...>::type;

/// The first option of type `Wanted`. A default goes last.
template <class Wanted, class First, class... Rest>
ATOMSMITH_DETAIL_FN constexpr Wanted first_option([[maybe_unused]] First first, [[maybe_unused]] Rest... rest) {
  if constexpr (is_same<First, Wanted>) return first;
  else return detail::first_option<Wanted>(rest...);
}

/// The types of the options that a function takes besides tags.
template <class... Own> struct besides_tags {};

template <class Own, class... Options> struct option_list;

template <class... Own, class... Options>
struct option_list<besides_tags<Own...>, Options...> {
  template <class Wanted> static constexpr int given = (0 + ... + int{is_same<Options, Wanted>});
  static_assert(((__is_empty(Own) || given<Own> <= 1) && ...), "an option was given twice");

  /// A tag that changes nothing stands in for each of the function's own.
  template <class Option> using tag_for = choose_t<(is_same<Option, Own> || ...), tag<family::policy, 0U>, Option>;

  template <class Option>
  static ATOMSMITH_DETAIL_FN constexpr tag_for<Option> as_tag(Option option) {
    return detail::first_option<tag_for<Option>>(option, tag<family::policy, 0U>{});
  }

  static constexpr bool has_only_own = (0 + ... + given<Own>) == int{sizeof...(Options)};
  template <family Family> static constexpr int count = count_of<Family, tag_for<Options>...>;
  static constexpr int orders = count<family::order> + count<family::run_time_order>;

  template <class Defaults> using call = amended_t<Defaults, tag_for<Options>...>;
};

/// The tags that ask for a `Call` again, for a class that passes them on to the public functions.
template <class Call>
struct tags_of {
  using scope = tag<family::scope, Call::scope>;
  using space = tag<family::space, Call::space>;
  using policies = tag<family::policy, Call::policies>;
  /// Those policies that change a result, for the updates to a table of the class's own.
  using rounding = tag<family::policy, Call::policies&(keep_subnormals_bit | mend_subnormals_bit)>;
};

/// Lets an idempotent `store_op` skip a write that would change nothing, without combining lanes.
using read_first = tag<family::policy, read_first_bit>;

/// The `memory_order` values among the options: none, one, or a success and a failure order.
struct run_time_orders {
  memory_order order = memory_order::seq_cst;
  bool found = false;

  template <class Option> ATOMSMITH_DETAIL_FN constexpr void take(Option) {}
  ATOMSMITH_DETAIL_FN constexpr void take(memory_order next) {
    order = found ? merged(order, next) : next;
    found = true;
  }
};

/// Checks the options of a call that makes an access of this `kind`, and gives its `Call`.
template <access kind, class Defaults, class... Options>
struct resolved {
  static constexpr int run_time = count_of<family::run_time_order, Options...>;
  static constexpr int tagged = count_of<family::order, Options...>;
  static constexpr int failures = count_of<family::failure, Options...>;
  static constexpr memory_order failure = chosen<family::failure, Options...>(memory_order::relaxed);
  using asked = amended_t<typename Defaults::template with_form<form_id::fetch>, Options...>;
  static constexpr bool fits = tagged == 0 || fitted(kind, asked::order) == asked::order;

  static_assert(run_time == 0 || (tagged == 0 && run_time + failures <= (kind == access::compare ? 2 : 1)),
                "more than one order was given");
  static_assert(fits || kind != access::read, "a load or wait cannot be release or acq_rel");
  static_assert(fits || kind != access::write, "a store cannot be acquire or acq_rel");
  static_assert(failures == 0 || kind == access::compare, "only compare_exchange takes on_failure");
  static_assert(failures <= 1, "more than one failure order was given");
  static_assert(fitted(access::read, failure) == failure, "a failure order cannot be release or acq_rel");
  static_assert(count_of<family::form, Options...> == 0,
                "form tags are only for is_native_v and lowering_v, and for a class's default options");

  template <memory_order Order>
  using call_with = typename asked::template with_order<merged(fitted(kind, Order), failure)>;
};

/// Branches on a `memory_order` value, to the `Action` that has that order at compile time.
template <class Action, class Resolved>
struct by_order {
  memory_order order;

  // An order that the access cannot have is undefined in ISO C++. Here it acts as `seq_cst`.
  template <class... Arguments>
  ATOMSMITH_DETAIL_FN constexpr auto operator()(Arguments&&... arguments) const {
    if constexpr (fitted(Action::kind, memory_order::relaxed) == memory_order::relaxed) {
      if (order == memory_order::relaxed) return action<memory_order::relaxed>{}(arguments...);
    }
    if constexpr (fitted(Action::kind, memory_order::acquire) == memory_order::acquire) {
      if (order == memory_order::acquire) return action<memory_order::acquire>{}(arguments...);
    }
    if constexpr (fitted(Action::kind, memory_order::release) == memory_order::release) {
      if (order == memory_order::release) return action<memory_order::release>{}(arguments...);
    }
    if constexpr (fitted(Action::kind, memory_order::acq_rel) == memory_order::acq_rel) {
      if (order == memory_order::acq_rel) return action<memory_order::acq_rel>{}(arguments...);
    }
    return action<memory_order::seq_cst>{}(arguments...);
  }

  template <memory_order Order>
  using action = typename Action::template with_call<typename Resolved::template call_with<Order>>;
};

/// The function object that performs `Action` with the `Call` that the options describe.
template <class Action, class Defaults = default_call<>, class... Options>
ATOMSMITH_DETAIL_FN constexpr auto with([[maybe_unused]] Options... options) {
  using checked = resolved<Action::kind, Defaults, Options...>;
  if constexpr (checked::run_time == 0) {
    return typename Action::template with_call<typename checked::template call_with<checked::asked::order>>{};
  } else {
    run_time_orders orders;
    (orders.take(options), ...);
    return by_order<Action, checked>{fitted(access::read_write, orders.order)};
  }
}

}  // namespace atomsmith::detail
