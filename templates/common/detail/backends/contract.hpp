// What a back end provides. Its folder has a backend.hpp that defines `detail::NAME::backend`, derived from
// `optional_parts`. Every algorithm is a template on such a class, and uses nothing of it but what stands here.
#pragma once

#include "../plan/call.hpp"
#include "portable_arithmetic.hpp"
#include "targets.hpp"

namespace atomsmith::detail {

ATOMSMITH_DETAIL_ERROR(atomsmith_error_this_back_end_has_no_launch_so_no_thread_positions_or_block_barrier);

/// Stands in for a `launch` that is absent. Any answer would be silently wrong, so each use is a build error.
struct no_launch {
  template <class = void> static ATOMSMITH_DETAIL_FN unsigned lanes() { return sync_block(), 1; }
  template <class = void> static ATOMSMITH_DETAIL_FN unsigned thread() { return sync_block(), 1; }
  template <class = void> static ATOMSMITH_DETAIL_FN unsigned threads() { return sync_block(), 1; }
  template <class = void> static ATOMSMITH_DETAIL_FN size_t block() { return sync_block(), 1; }
  template <class = void> static ATOMSMITH_DETAIL_FN size_t blocks() { return sync_block(), 1; }
  template <class = void>
  static ATOMSMITH_DETAIL_FN void sync_block() {
    atomsmith_error_this_back_end_has_no_launch_so_no_thread_positions_or_block_barrier();
  }
};

/// What a back end has unless it says otherwise.
struct optional_parts {
  using target = ::atomsmith::target::current;
  using arithmetic = portable_arithmetic<>;
  /// `void` where threads do not run in warps.
  using lanes = void;
  using launch = no_launch;
  /// A class whose `nanoseconds()` gives the time. With `void`, a time limit counts cycles, or else sleeps.
  using clock = void;
  /// A class with sleeps that another thread can end, as in host/parking.hpp. With `void`, waiters only poll.
  using parking = void;

  /// Whether each thread counts as a block of its own. A framework may still give several the same "shared" memory.
  static constexpr bool threads_are_alone = false;

  /// Whether a lane makes progress while another lane of its warp waits for it.
  static constexpr bool lanes_are_independent = false;

  /// Whether a `match` is one instruction, and a shuffle about as cheap. If not, lanes fold only what clearly repays
  /// it.
  static constexpr bool collectives_are_cheap = true;

  /// Where lanes are independent, lets the others of this warp run. A lane calls it when it has looked in vain or has
  /// unlocked.
  static ATOMSMITH_DETAIL_FN void give_way() {}
  /// Where lanes run in lockstep, whether it has `warp_number()`, which tells a warp from the others of its launch.
  static constexpr bool numbers_warps = false;

  /// Shows why a `trap` follows, where that costs other kernels nothing.
  static ATOMSMITH_DETAIL_FN void report(const char*) {}

  /// The same flag, for one that a loop has computed and that may end a loop around it.
  static ATOMSMITH_DETAIL_FN bool after_loop(bool flag) { return flag; }

  /// Whether an instruction must be told its address's space to be fast. A call then tests a generic address,
  /// and a `leaf` gets `global`, `shared`, or `anywhere` for any address that is not private.
  static constexpr bool sorts_addresses = false;
  /// With `sorts_addresses`, false where the compiler cannot fold those tests. A call may then skip them.
  static ATOMSMITH_DETAIL_FN bool knows_space(const void*) { return true; }
  /// Whether a read whose scope leaves out the writer still gets a value that was written.
  static constexpr bool tolerates_narrow_reads = false;

  /// Whether an instruction that the spec says `flushes_subnormals` always does, to the cell's old value too.
  static constexpr bool always_flushes = false;

  /// Whether a volatile access is as fast as any other. `atomic<T>` then makes no difference between them.
  static constexpr bool volatile_is_free = false;

  /// Whether it has `cycles()`, a clock by which retry loops and waits time their attempts, and the bits of it that
  /// count.
  static constexpr bool counts_cycles = false;
  static constexpr bits32 cycle_mask = ~0U;

  /// The same address, for code that computes with its number. A back end can hide its origin here from a compiler that
  /// errs.
  template <class T>
  static ATOMSMITH_DETAIL_FN T* opaque(T* address) {
    return address;
  }

  /// The same mask, for collectives that come after anything at which lanes may part: a formula, a branch or a loop.
  template <class Mask>
  static ATOMSMITH_DETAIL_FN Mask lasting(Mask lanes) {
    return lanes;
  }

  /// `condition ? one : other`, in a form that the compiler does not make into a branch around a collective.
  static ATOMSMITH_DETAIL_FN bits32 select(bits32 condition, bits32 one, bits32 other) {
    return condition != 0 ? one : other;
  }

  /// A `shuffle` in which all lanes name the same one.
  template <class Lanes>
  static ATOMSMITH_DETAIL_FN bits32 broadcast(typename Lanes::mask members, bits32 value, int from) {
    return Lanes::shuffle(members, value, from);
  }

  /// A `shuffle` of the whole warp, from the lane whose number differs from this one's in the one bit of `distance`.
  template <class Lanes>
  static ATOMSMITH_DETAIL_FN bits32 shuffle_across(typename Lanes::mask all, bits32 value, int distance) {
    return Lanes::shuffle(all, value, Lanes::self() ^ distance);
  }

  /// Stops the build if this pass cannot call a user's `Function`, for a compiler that would not say so itself.
  /// It takes a `T`, or nothing if that is `void`, or is `subscripted`.
  /// `operands_of` and `no_operands` stand for the calls of an operation.
  template <class T, class Function>
  static ATOMSMITH_DETAIL_FN void require_callable() {}
};

template <class Arithmetic>
struct arithmetic_contract {
  // Each rounds once to nearest even, and is never fused with the arithmetic around it.
  static_assert(is_same<decltype(Arithmetic::sum(0.F, 0.F)), float>);
  static_assert(is_same<decltype(Arithmetic::sum(0., 0.)), double>);
  static_assert(is_same<decltype(Arithmetic::product(0.F, 0.F)), float>);
  static_assert(is_same<decltype(Arithmetic::product(0., 0.)), double>);
  static_assert(is_same<decltype(Arithmetic::half_to_float(bits16{})), float>);
  static_assert(is_same<decltype(Arithmetic::float_to_half(0.F)), bits16>);
};

/// The threads of a warp, called lanes. Every lane of a mask must reach a collective together with the others.
template <class Lanes>
struct lanes_contract {
  /// An unsigned integer with a bit for each lane.
  using mask = typename Lanes::mask;

  // How many lanes a warp has, which one this is, and which ones are running this call together.
  static_assert(is_same<decltype(Lanes::width()), int>);
  static_assert(is_same<decltype(Lanes::self()), int>);
  static_assert(is_same<decltype(Lanes::active()), mask>);
  // The collectives: who voted yes, another lane's value, who has this lane's key, and a barrier for memory too.
  // A shuffle takes the lane's number modulo the width.
  static_assert(is_same<decltype(Lanes::ballot(mask{}, true)), mask>);
  static_assert(is_same<decltype(Lanes::shuffle(mask{}, bits32{}, 0)), bits32>);
  static_assert(is_same<decltype(Lanes::match(mask{}, bits64{})), mask>);
  static_assert(is_same<decltype(Lanes::sync(mask{})), void>);
  // The first lane of a mask that is not empty, the last one, and how many there are.
  static_assert(is_same<decltype(Lanes::lowest(mask{})), int>);
  static_assert(is_same<decltype(Lanes::highest(mask{})), int>);
  static_assert(is_same<decltype(Lanes::count(mask{})), int>);
  // It may also have overloads `fold(Op, Type, mask, bits32)`, where one instruction gives all lanes the total.
  // And it may name a cheaper class as `out_of_line`, for the library's functions that are never inlined.
};

template <>
struct lanes_contract<void> {};

/// Where the calling thread stands in its launch, counted in x, then y, then z.
template <class Launch>
struct launch_contract {
  // The threads of a full warp, this thread among those of its block, and this block among those of the grid.
  static_assert(is_same<decltype(Launch::lanes()), unsigned>);
  static_assert(is_same<decltype(Launch::thread()), unsigned>);
  static_assert(is_same<decltype(Launch::threads()), unsigned>);
  static_assert(is_same<decltype(Launch::block()), size_t>);
  static_assert(is_same<decltype(Launch::blocks()), size_t>);
  // A barrier for the block's threads and their accesses.
  static_assert(is_same<decltype(Launch::sync_block()), void>);
  // It may also have `sync_block_and_count()`, a barrier that gives the number of threads that have not returned.
};

/// A back end that lacks a member fails to compile on the line that describes it.
///
/// One member cannot be checked before its first use: `leaf<Index>`, the row of the spec's table that a route names.
/// Its `run<Call, Type>` takes `(cell)` for a load, `(cell, expected, desired)` for a compare-exchange, and otherwise
/// `(cell, operand)`, all as bits. It has the order and scope of `Call`, and never gets a private address.
template <class Backend>
struct contract : arithmetic_contract<typename Backend::arithmetic>,
                  lanes_contract<typename Backend::lanes>,
                  launch_contract<typename Backend::launch> {
  // Where an address points: to the thread's own stack, to global memory, or to its block's shared memory.
  static_assert(is_same<decltype(Backend::is_private(nullptr)), bool>);
  static_assert(is_same<decltype(Backend::is_global(nullptr)), bool>);
  static_assert(is_same<decltype(Backend::is_shared(nullptr)), bool>);

  // A fence for the processor, and one for the compiler alone.
  static_assert(is_same<decltype(Backend::template fence<memory_order::seq_cst, thread_scope_system>()), void>);
  static_assert(is_same<decltype(Backend::compiler_fence()), void>);

  // A pause of roughly so many nanoseconds, and the longest that a waiter should take.
  static_assert(is_same<decltype(Backend::sleep(0U)), void>);
  static_assert(is_same<decltype(Backend::longest_sleep), const unsigned>);

  // A stop at run time, and the build errors for a cell that is too wide and for a load that would write.
  static_assert(is_same<decltype(Backend::trap()), void>);
  static_assert(is_same<decltype(Backend::refuse_too_wide()), void>);
  static_assert(is_same<decltype(Backend::refuse_const_load()), void>);

  using checked = Backend;
};

}  // namespace atomsmith::detail
