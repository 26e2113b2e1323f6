// On the host, each thread is a launch of its own.
#pragma once

#include "../../base/meta.hpp"

namespace atomsmith::detail::host {

struct launch {
  static ATOMSMITH_DETAIL_FN unsigned lanes() { return 1; }
  static ATOMSMITH_DETAIL_FN unsigned thread() { return 0; }
  static ATOMSMITH_DETAIL_FN unsigned threads() { return 1; }
  static ATOMSMITH_DETAIL_FN size_t block() { return 0; }
  static ATOMSMITH_DETAIL_FN size_t blocks() { return 1; }
  static ATOMSMITH_DETAIL_FN void sync_block() {}
};

}  // namespace atomsmith::detail::host
