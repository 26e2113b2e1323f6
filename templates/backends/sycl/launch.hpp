// A work-item's position. A work-group is a block.
#pragma once

#include <sycl/sycl.hpp>

#include "../../base/meta.hpp"

namespace atomsmith::detail::sycl {

struct launch {
  static ATOMSMITH_DETAIL_FN unsigned lanes() {
    return static_cast<unsigned>(item().get_sub_group().get_max_local_range()[0]);
  }
  static ATOMSMITH_DETAIL_FN unsigned thread() { return static_cast<unsigned>(item().get_local_linear_id()); }
  static ATOMSMITH_DETAIL_FN unsigned threads() { return static_cast<unsigned>(item().get_local_range().size()); }
  static ATOMSMITH_DETAIL_FN size_t block() { return item().get_group_linear_id(); }
  static ATOMSMITH_DETAIL_FN size_t blocks() { return item().get_group_range().size(); }
  static ATOMSMITH_DETAIL_FN void sync_block() { ::sycl::group_barrier(item().get_group()); }

 private:
  /// In a launch with fewer dimensions, SPIR-V gives the others a size of one.
  static ATOMSMITH_DETAIL_FN ::sycl::nd_item<3> item() { return ::sycl::ext::oneapi::this_work_item::get_nd_item<3>(); }
};

}  // namespace atomsmith::detail::sycl
