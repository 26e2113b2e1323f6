// The work-items of a sub-group, as lanes. Intel's devices run them in lockstep.
#pragma once

#include <sycl/sycl.hpp>

#include "../portable_lanes.hpp"

namespace atomsmith::detail::sycl {

struct lockstep : builtin_bit_counts {
  using mask = bits64;
  /// The algorithms take the turns of a whole warp four at a time. A narrower sub-group is a warp with lanes missing.
  static constexpr int least_width = 4;

  static ATOMSMITH_DETAIL_FN void sync(mask) {
    ::sycl::atomic_fence(::sycl::memory_order::acq_rel, ::sycl::memory_scope::sub_group);
  }
};

/// SYCL's group functions need the whole sub-group. These SPIR-V instructions take those that reach them together.
struct sub_group : lockstep {
  static ATOMSMITH_DETAIL_FN int width() {
    const auto lanes = static_cast<int>(own().get_max_local_range()[0]);
    return lanes < least_width ? least_width : lanes;
  }
  static ATOMSMITH_DETAIL_FN int self() { return static_cast<int>(own().get_local_linear_id()); }
  static ATOMSMITH_DETAIL_FN mask active() { return ballot(~mask{0}, true); }
  static ATOMSMITH_DETAIL_FN mask ballot(mask lanes, bool vote) {
    const auto words = __spirv_GroupNonUniformBallot(__spv::Scope::Subgroup, vote);
    return lanes & (words[0] | mask{words[1]} << 32);
  }
  static ATOMSMITH_DETAIL_FN bits32 shuffle(mask, bits32 value, int from) {
    return __spirv_GroupNonUniformShuffle(__spv::Scope::Subgroup, value, static_cast<bits32>(from & (width() - 1)));
  }
  static ATOMSMITH_DETAIL_FN mask match(mask lanes, bits64 key) { return match_by_ballot<sub_group>(lanes, key); }

 private:
  static ATOMSMITH_DETAIL_FN ::sycl::sub_group own() { return ::sycl::ext::oneapi::this_work_item::get_sub_group(); }
};

/// Each work-item sees only itself. Unlike no lanes at all, this keeps the forms of the locks that are safe in
/// lockstep.
struct lone_lane : lockstep {
  static ATOMSMITH_DETAIL_FN int width() { return least_width; }
  static ATOMSMITH_DETAIL_FN int self() { return 0; }
  static ATOMSMITH_DETAIL_FN mask active() { return 1; }
  static ATOMSMITH_DETAIL_FN mask ballot(mask lanes, bool vote) { return lanes & mask{vote}; }
  static ATOMSMITH_DETAIL_FN bits32 shuffle(mask, bits32 value, int) { return value; }
  static ATOMSMITH_DETAIL_FN mask match(mask lanes, bits64) { return lanes & 1; }
};

// Intel's runtime for CPUs does not vectorise a kernel that was built without optimisation. It then treats each
// collective as a barrier, which drags the work-items that are outside a branch into it.
#if defined(__OPTIMIZE__) && !defined(ATOMSMITH_NO_SUB_GROUPS)
using lanes = sub_group;
#else
using lanes = lone_lane;
#endif

}  // namespace atomsmith::detail::sycl
