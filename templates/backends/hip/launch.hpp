// A thread's position on an AMD GPU.
#pragma once

#include "../../base/meta.hpp"

namespace atomsmith::detail::hip {

struct launch {
  static ATOMSMITH_DETAIL_FN unsigned lanes() { return __builtin_amdgcn_wavefrontsize(); }
  static ATOMSMITH_DETAIL_FN unsigned thread() {
    const unsigned row = __builtin_amdgcn_workitem_id_z() * size_y() + __builtin_amdgcn_workitem_id_y();
    return row * size_x() + __builtin_amdgcn_workitem_id_x();
  }
  static ATOMSMITH_DETAIL_FN unsigned threads() { return size_x() * size_y() * size_z(); }
  static ATOMSMITH_DETAIL_FN size_t block() {
    const size_t row = __builtin_amdgcn_workgroup_id_z() * blocks_y() + __builtin_amdgcn_workgroup_id_y();
    return row * blocks_x() + __builtin_amdgcn_workgroup_id_x();
  }
  static ATOMSMITH_DETAIL_FN size_t blocks() { return blocks_x() * blocks_y() * blocks_z(); }
  static ATOMSMITH_DETAIL_FN void sync_block() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  }

 private:
  static ATOMSMITH_DETAIL_FN unsigned size_x() { return __builtin_amdgcn_workgroup_size_x(); }
  static ATOMSMITH_DETAIL_FN unsigned size_y() { return __builtin_amdgcn_workgroup_size_y(); }
  static ATOMSMITH_DETAIL_FN unsigned size_z() { return __builtin_amdgcn_workgroup_size_z(); }
  // AMD states a grid's size in threads.
  static ATOMSMITH_DETAIL_FN size_t blocks_x() { return __builtin_amdgcn_grid_size_x() / size_x(); }
  static ATOMSMITH_DETAIL_FN size_t blocks_y() { return __builtin_amdgcn_grid_size_y() / size_y(); }
  static ATOMSMITH_DETAIL_FN size_t blocks_z() { return __builtin_amdgcn_grid_size_z() / size_z(); }
};

}  // namespace atomsmith::detail::hip
