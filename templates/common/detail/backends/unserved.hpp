// Lets the headers compile in a pass that no back end serves, until a call is made.
#pragma once

#include "contract.hpp"

namespace atomsmith::detail::unserved {

ATOMSMITH_DETAIL_ERROR(ATOMSMITH_DETAIL_NO_TARGET);

struct backend : optional_parts {
  static constexpr unsigned longest_sleep = 0;

  static ATOMSMITH_DETAIL_FN bool is_private(const void*) { return false; }
  static ATOMSMITH_DETAIL_FN bool is_global(const void*) { return true; }
  static ATOMSMITH_DETAIL_FN bool is_shared(const void*) { return false; }
  static ATOMSMITH_DETAIL_FN void compiler_fence() {}
  static ATOMSMITH_DETAIL_FN void sleep(unsigned) {}
  static ATOMSMITH_DETAIL_FN void trap() {}

  template <memory_order, thread_scope>
  static ATOMSMITH_DETAIL_FN void fence() {
    refuse_too_wide();
  }
  template <class = void>
  static ATOMSMITH_DETAIL_FN void refuse_too_wide() {
    ATOMSMITH_DETAIL_STOP_OLD_PTX();
    ATOMSMITH_DETAIL_NO_TARGET();
  }
  template <class = void>
  static ATOMSMITH_DETAIL_FN void refuse_const_load() {
    refuse_too_wide();
  }
};

}  // namespace atomsmith::detail::unserved
