// The structs of tests/structs/spec.yaml at every level.
#include <cmath>

#include "harness/compiler.hpp"

// After the platform's own header, which gives HIP its attributes.
#define RECORDS_WITH_SCATTER
#include "../structs/library.hpp"

#define SUITE_LIBRARY records
#include "every_level.hpp"

namespace suite {
namespace {

using namespace shapes;
using records::lowering;

SUITE_HOST_DEVICE int number(unsigned step, unsigned part, unsigned bound = 2001) {
  return int(Random(8ULL * step + part + 1000000).below(bound)) - int(bound / 2);
}

struct Boxes {
  using Op = records::op::enclose;
  using T = Box;
  static constexpr bool needs_lock = false;

  static T start() { return {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}; }
  static SUITE_HOST_DEVICE T operand(unsigned step) {
    const auto x = float(number(step, 0)), y = float(number(step, 1)), z = float(number(step, 2));
    return {{x, y, z}, {x + 1, y + 2, z + 3}};
  }
  /// Written out, since icpx's host compiler drops `high` from a loop over the axes.
  static T expected(T a, T b) {
    using std::max, std::min;
    return {{min(a.low[0], b.low[0]), min(a.low[1], b.low[1]), min(a.low[2], b.low[2])},
            {max(a.high[0], b.high[0]), max(a.high[1], b.high[1]), max(a.high[2], b.high[2])}};
  }
  static bool same(const T& a, const T& b) {
    return std::equal(a.low, a.low + 3, b.low) && std::equal(a.high, a.high + 3, b.high);
  }
};

struct Groups {
  using Op = records::op::tally;
  using T = Group;
  static constexpr bool needs_lock = false;

  static T start() { return {0, INFINITY, 0}; }
  static SUITE_HOST_DEVICE T operand(unsigned step) {
    return {double(number(step, 0)), double(number(step, 1)), 1};
  }
  static T expected(T a, T b) { return {a.sum + b.sum, std::min(a.min, b.min), a.count + b.count}; }
  static bool same(const T& a, const T& b) { return a.sum == b.sum && a.min == b.min && a.count == b.count; }
};

struct Samples {
  using Op = records::op::merge;
  using T = Moments;
  static constexpr bool needs_lock = true;

  static T start() { return {0, 0, 0}; }
  static SUITE_HOST_DEVICE T operand(unsigned step) { return {1, float(number(step, 0, 21) + 100), 0}; }
  /// Welford's own step, for one more value.
  static T expected(T old, T one) {
    const float mean = old.mean + (one.mean - old.mean) / (old.count + 1);
    return {old.count + 1, mean, old.m2 + (one.mean - old.mean) * (one.mean - mean)};
  }
  static bool same(const T& a, const T& b) {
    return a.count == b.count && std::fabs(a.mean - b.mean) <= 1e-2F &&
           std::fabs(a.m2 - b.m2) <= 1e-3F * (1 + b.m2);
  }
};

/// Its operation has no identity.
struct Peaks {
  using Op = records::op::merge;
  using T = Peak;
  static constexpr bool needs_lock = false;

  static T start() { return {-100, 0}; }
  static SUITE_HOST_DEVICE T operand(unsigned step) { return {number(step, 0, 3), 1}; }
  static T expected(T old, T one) {
    return one.height > old.height ? one : T{old.height, old.count + (one.height == old.height)};
  }
  static bool same(const T& a, const T& b) { return a.height == b.height && a.count == b.count; }
};

template <class Op, class T, class... Options>
constexpr lowering on_sm_90 =
    records::lowering_v<Op, T, records::target::sm_90, records::space::global_t, Options...>;

static_assert(on_sm_90<Boxes::Op, Box> == lowering::locked);
#ifndef ATOMSMITH_FORCE_FALLBACKS
static_assert(on_sm_90<Boxes::Op, Box, records::form::store_t> == lowering::rewrite);
static_assert(on_sm_90<Boxes::Op, Box, records::form::reduce_t> == lowering::rewrite);
#endif
static_assert(on_sm_90<Boxes::Op, Interval> == lowering::cas_loop);
static_assert(on_sm_90<Samples::Op, Moments, records::form::store_t> == lowering::locked);
static_assert(on_sm_90<records::op::add, Box> == lowering::unavailable);
static_assert(records::has_no_padding_v<Box> && !records::has_no_padding_v<Group>);
static_assert(sizeof(records::block_combiner<Groups::Op, Group>::storage) <= std::size_t{48} * 1024);
static_assert(sizeof(records::block_combiner<Samples::Op, Moments>::storage) <= std::size_t{48} * 1024);

void fields_need_only_their_own_alignment() {
  const Buffer<int> words{7, 50, 50, 7};
  launch({2, 64}, words, [] SUITE_DEVICE(Thread thread, int* memory) {
    const auto id = int(thread.id);
    records::store_enclose(reinterpret_cast<Interval*>(memory + 1), {-id, id});
  });
  expect_all(words.read(), {7, -127, 127, 7});
}

void fields_are_reduced_on_the_stack_and_through_a_span() {
  const Buffer<Group> groups(std::vector<Group>(3, Groups::start()));
  launch({2, 64}, groups, [] SUITE_DEVICE(Thread thread, Group * cells) {
    Group own[2] = {{1, 5, 1}, {2, 5, 1}};
    records::reduce_tally(&own[thread.id % 2], {0, 3, 1});
    thread.expect(own[thread.id % 2].min, 3.0);
    records::atomic_span<Group>(cells, 3).store_op<records::op::tally>(1, own, 2);
  });
  check(Groups::same(groups[0], Groups::start()), "the element before the run");
  check(Groups::same(groups[1], {128, 3, 192}) && Groups::same(groups[2], {256, 3, 192}), "the run");
}

/// An object that has a lock takes it in every form, or a fetch would lose the fields' updates.
void a_locked_struct_is_never_seen_half_done() {
  const Buffer<records::atomic<Group>> total(1);
  const Buffer<unsigned> count(1);
  launch({2, 64}, total, [] SUITE_DEVICE(Thread thread, records::atomic<Group> * cell) {
    for (int round = 0; round < 8; ++round) {
      cell->reduce_tally({2, 0, 1});
      const Group seen = cell->fetch_tally({2, 0, 1});
      thread.expect(seen.sum, 2.0 * seen.count);
    }
  });
  launch({1, 1}, total, count, [] SUITE_DEVICE(Thread, records::atomic<Group> * cell, unsigned* out) {
    *out = cell->load().count;
  });
  expect(count[0], 128U * 16);
}

const Scenario scenarios[] = {
    {"a box is enclosed field by field at every level", levels::check_every_level<Boxes>},
    {"a padded struct is reduced field by field at every level", levels::check_every_level<Groups>},
    {"a formula on 12 bytes takes its locks at every level", levels::check_every_level<Samples>},
    {"a formula on one cell needs no lock at any level", levels::check_every_level<Peaks>},
    {"fields need only their own alignment", fields_need_only_their_own_alignment},
    {"fields are reduced on the stack and through a span",
     fields_are_reduced_on_the_stack_and_through_a_span},
    {"a locked struct is never seen half done", a_locked_struct_is_never_seen_half_done},
};

}  // namespace
}  // namespace suite
