"""Mistakes to plant in the spec and the templates, each with the part of the tests that must notice it."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Cases:
    """Part of the Catch2 suite. Meson takes an empty list to mean everything, hence `none`."""

    configuration: str
    types: str = "none"
    scenarios: str = "none"


@dataclass(frozen=True)
class Assembly:
    """Part of tests/codegen: a pytest `-k` expression, and a regular expression for the probes' names."""

    tests: str
    probes: str = ""
    folder: ClassVar[str] = "tests/codegen"


@dataclass(frozen=True)
class Schedules(Assembly):
    """Part of tests/schedules."""

    folder: ClassVar[str] = "tests/schedules"


@dataclass(frozen=True)
class Fault:
    name: str
    file: str
    right: str
    wrong: str
    check: Cases | Assembly


SPEC = "spec.yaml"
CUDA_TABLE = "spec/backends/cuda.yaml"
HIP_TABLE = "spec/backends/hip.yaml"
CUDA = "templates/backends/cuda"
COMMON = "templates/common"
DETAIL = f"{COMMON}/detail"
FOLD_ROWS = f"{DETAIL}/warp/fold_rows.hpp"
UPDATE_ROW = f"{DETAIL}/warp/update_row.hpp"
SYNCHRONIZERS = f"{DETAIL}/sync/synchronizers.hpp"

INTEGERS = Cases("host", "i8,u32,pointer")
OTHERS = Cases("host", "f32,u128,argmin")
LANES = Cases("host", scenarios="simulated_lanes")
SUMS = Cases("host", scenarios="exact_sum")
ROWS = Cases("host", scenarios="simulated_rows")
EVERY_SCHEDULE = Schedules("test_lanes")
RELACY = Schedules("test_relacy")
RANKS = Cases("host", scenarios="scatter_ranks")
FIXED = Cases("host", scenarios="fixed_sum")
TABLES = Cases("host", scenarios="combiner_tables")
PLACES = Cases("emulated-gfx942-19", scenarios="block_reserver")
SCATTER = Cases("host", scenarios="scatter")
EXACT = Cases("host", scenarios="scatter_exact")
PLANS = Cases("host", scenarios="scatter_plans")
LONG_SUMS = Cases("host", scenarios="long_sums")
AS_HIP = Cases("emulated-gfx942-19", "u8,f32")
LOCKSTEP = Cases("emulated-gfx942-19", scenarios="lockstep")
WAVEFRONTS = Cases("emulated-gfx942-19", scenarios="reduce")
RACES = Cases("host-tsan", scenarios="locks_and_waits")
ON_GPU = Cases("cuda", "u128", "block_combiner,span")
TABLE_METHODS = Cases("cuda", scenarios="table_methods")
GPU_ORDERING = Cases("cuda", scenarios="litmus")
# With the bracket, the name selects one test and not its whole file.
PTX = Assembly("test_instructions[sm_90-nvcc", "_(exchange|min)_u32_|_add_f32_")
AMD = Assembly("test_instructions[gfx942", "_exchange_u32_")
X86 = Assembly("test_instructions[x86_64_avx-gxx", "_(store|compare_exchange)_u128_")
ARM = Assembly("test_instructions[aarch64_lse-gxx", "_max_u32_")
RISCV = Assembly("test_instructions[riscv64-gxx", "_compare_exchange_u32_")
MASKS = Assembly("check_every_lanes_mask")
SPELLED_OUT = Assembly("(spelled_out or byte_by_byte) and (gfx90a-22 or sass or nvcc)")

FAULTS = [
    Fault("signed for unsigned in PTX", CUDA_TABLE, "ptx: min.u32", "ptx: min.s32", PTX),
    Fault("signed for unsigned on AArch64", "spec/backends/host.yaml", "lse: ldumax", "lse: ldsmax", ARM),
    Fault(
        "halves for bfloat16s in a vector",
        CUDA_TABLE,
        "ptx: max.noftz.v4.bf16x2",
        "ptx: max.noftz.v4.f16x2",
        Assembly("test_instructions[sm_90-nvcc", "_max_bf16x8_"),
    ),
    Fault("a narrower scope in PTX", CUDA_TABLE, "device: gpu", "device: cta", PTX),
    Fault(
        "a narrower scope on AMD",
        HIP_TABLE,
        "agent, constant: __MEMORY_SCOPE_DEVICE",
        "workgroup, constant: __MEMORY_SCOPE_WRKGRP",
        AMD,
    ),
    Fault(
        "a float maximum merged where that flushes",
        "templates/backends/hip/errata.hpp",
        "(0x1p-149F)) == 0",
        "(0x1p-126F)) == 0",
        Assembly("float_extremum and flushes and 22"),
    ),
    Fault(
        "no workaround for clang 19's loop masks",
        "templates/backends/hip/errata.hpp",
        "defined(__AMDGPU__) && __clang_major__ < 20",
        "0",
        LOCKSTEP,
    ),
    Fault(
        "no trap when two lanes lock one mutex",
        f"{DETAIL}/sync/lockstep.hpp",
        "all.match(key)) > 1",
        "all.match(key)) > 64",
        LOCKSTEP,
    ),
    Fault(
        "a lane's number that ignores the upper half",
        "templates/backends/hip/lanes.hpp",
        "__builtin_amdgcn_mbcnt_hi(~0U,",
        "__builtin_amdgcn_mbcnt_hi(0U,",
        WAVEFRONTS,
    ),
    Fault(
        "no barrier in an AMD block",
        "templates/backends/hip/launch.hpp",
        "__builtin_amdgcn_s_barrier();",
        "",
        PLACES,
    ),
    Fault(
        "a chip outside its family",
        HIP_TABLE,
        "when: defined(__GFX11__)",
        "when: defined(__gfx1100__)",
        Assembly("test_every_amd_processor"),
    ),
    Fault("swapped operands", SPEC, "U(old) - U(operand)", "U(operand) - U(old)", INTEGERS),
    Fault("a shift by the width", SPEC, "< width<T> ? U(old) <<", "<= width<T> ? U(old) <<", INTEGERS),
    Fault("a false law", SPEC, "signed: [commutative]", "signed: [associative, commutative]", INTEGERS),
    Fault("a false identity", SPEC, "identity: ~U(0)", "identity: U(1)", INTEGERS),
    Fault(
        "-0 equal to +0", SPEC, "is_nan(old) || below(old, operand)", "is_nan(old) || old < operand", OTHERS
    ),
    Fault(
        "a NaN that wins a maximum",
        "spec/rewrites.yaml",
        "from_bits<T>(~U(0)) :",
        "from_bits<T>(~U(0) >> 1) :",
        AS_HIP,
    ),
    Fault(
        "a loop that is called native",
        CUDA_TABLE,
        "flushes_subnormals: true}, {spaces: [shared], loop: true}",
        "flushes_subnormals: true}, {spaces: [shared]}",
        PTX,
    ),
    Fault(
        "a flush that is not declared",
        CUDA_TABLE,
        "[{spaces: [global], flushes_subnormals: true},",
        "[{spaces: [global]},",
        SPELLED_OUT,
    ),
    Fault(
        "a type that loses its instruction",
        CUDA_TABLE,
        "types: [i64, u64]\n        ptx: add.u64",
        "types: [u64]\n        ptx: add.u64",
        SPELLED_OUT,
    ),
    Fault(
        "an instruction that PCIe lacks",
        HIP_TABLE,
        "- {spaces: [shared, device_memory]}",
        "- {spaces: [shared, global]}",
        SPELLED_OUT,
    ),
    Fault(
        "a dropped fence in PTX",
        f"{CUDA}/ptx.hpp.j2",
        "if constexpr (Call::order == memory_order::seq_cst) sequential_fence<Call::scope>();",
        "",
        PTX,
    ),
    Fault(
        "a dropped release in PTX",
        f"{CUDA}/ptx.hpp.j2",
        "return fitted(kind, order);",
        "return fitted(access::read, order);",
        PTX,
    ),
    Fault(
        "no test for the stack",
        f"{CUDA}/errata.hpp",
        "isspacep.local p, %1;",
        "setp.eq.u64 p, %1, 0;",
        PTX,
    ),
    Fault(
        "a dropped fence on AMD",
        "templates/backends/hip/builtins.hpp",
        "builtin_fence<memory_order::acquire, scope>();",
        "{}",
        AMD,
    ),
    Fault("a dropped fence on x86", "templates/backends/host/x86_64.hpp", '"mfence"', '""', X86),
    Fault("no lock prefix", "templates/backends/host/x86_64.hpp", "lock cmpxchg16b", "cmpxchg16b", X86),
    Fault(
        "a dropped release on RISC-V",
        "templates/backends/host/riscv.hpp",
        '("lr" size, "sc" size ".rl")',
        '("lr" size, "sc" size)',
        RISCV,
    ),
    Fault(
        "swapped halves of 16 bytes",
        "templates/backends/host/x86_64.hpp",
        '"+a"(expected.low), "+d"(expected.high)',
        '"+d"(expected.low), "+a"(expected.high)',
        OTHERS,
    ),
    Fault(
        "a wrong byte mask",
        f"{DETAIL}/base/bits.hpp",
        "~(Word{all_ones<Bits>()} << shift)",
        "~(Word{0xFFFF} << shift)",
        AS_HIP,
    ),
    Fault(
        "the new value returned",
        f"{DETAIL}/cell/retry.hpp",
        "    }\n    return mine.get(seen);\n",
        "    }\n    return mine.get(mine(seen));\n",
        INTEGERS,
    ),
    Fault(
        "a NaN left in the cell",
        f"{DETAIL}/cell/rewrite_algorithms.hpp",
        "if (stored != old) return old;",
        "if (stored == old) return old;",
        AS_HIP,
    ),
    Fault(
        "a skipped write that mattered",
        f"{DETAIL}/cell/update.hpp",
        "(seen, operand) == seen;",
        "(seen, operand) == operand;",
        INTEGERS,
    ),
    Fault("an offset in bytes", f"{DETAIL}/api/actions.hpp", " * sizeof(*T{})", "", INTEGERS),
    Fault(
        "ties to the higher index",
        f"{DETAIL}/api/value_index.hpp.j2",
        "index_ > other.index_",
        "index_ < other.index_",
        OTHERS,
    ),
    Fault(
        "a lane left out of a fold",
        f"{DETAIL}/warp/combine.hpp",
        "self - distance >= first",
        "self - distance > first",
        LANES,
    ),
    Fault(
        "a run that takes in its neighbour",
        f"{DETAIL}/warp/combine.hpp",
        "(operand, first);",
        "(operand, first - 1);",
        LANES,
    ),
    Fault(
        "one old value for all lanes",
        f"{DETAIL}/cell/contest.hpp",
        "if (due && turn == self) old = value;",
        "if (old == word{}) old = value;",
        LANES,
    ),
    Fault(
        "an unlock that does not release",
        f"{DETAIL}/sync/lock_word.hpp",
        "sequential ? Order : memory_order::release",
        "memory_order::relaxed",
        RACES,
    ),
    Fault(
        "a row's fold that leaves out half a wavefront",
        FOLD_ROWS,
        "width() > column_lanes",
        "width() > 64",
        ROWS,
    ),
    Fault(
        "a row's fold that takes in other groups",
        FOLD_ROWS,
        "else if (belongs) partial",
        "else partial",
        ROWS,
    ),
    Fault("an idle lane's values in a row", UPDATE_ROW, "folding::either(valid,", "folding::either(1,", ROWS),
    Fault(
        "rows on the stack that are folded",
        UPDATE_ROW,
        "can_share = !is_on_stack(first);",
        "can_share = true;",
        ROWS,
    ),
    Fault(
        "a lane that leaves before its row is applied",
        UPDATE_ROW,
        "    all.sync();\n    return true;",
        "    return true;",
        ROWS,
    ),
    Fault(
        "a fixed_sum with room to round in",
        f"{DETAIL}/api/fixed_sum.hpp",
        "power_of_two(1023)",
        "power_of_two(1022)",
        FIXED,
    ),
    Fault(
        "a warp in lockstep that holds two mutexes",
        SYNCHRONIZERS,
        "if constexpr (Backend::lanes_are_independent)",
        "if constexpr (true)",
        LANES,
    ),
    Fault(
        "a team whose members all go at once",
        f"{DETAIL}/warp/team.hpp",
        "if (left == 0 || Lanes::lowest(left) == Lanes::self()) action();",
        "if (left == members) action();",
        LANES,
    ),
    Fault(
        "a barrier that is not restarted twice",
        SYNCHRONIZERS,
        "again = carries(seen, step);",
        "again = false;",
        EVERY_SCHEDULE,
    ),
    Fault(
        "a contest among whichever lanes are running",
        f"{DETAIL}/cell/contest.hpp",
        "active.ballot(won)",
        "set::running().ballot(won)",
        EVERY_SCHEDULE,
    ),
    Fault(
        "waiters whose mask is taken anew",
        f"{DETAIL}/sync/lock_word.hpp",
        "waiting = set::of(left);",
        "waiting = set::running();",
        EVERY_SCHEDULE,
    ),
    Fault(
        "a part of a warp that leaves before its rows are applied",
        UPDATE_ROW,
        "if (groups.found) active.sync();",
        "",
        EVERY_SCHEDULE,
    ),
    Fault(
        "a locked update that overwrites an exchange",
        f"{DETAIL}/sync/locks.hpp",
        "stored = old.matches(object);",
        "stored = true;",
        EVERY_SCHEDULE,
    ),
    Fault(
        "a warp that keeps a higher lock while it waits",
        f"{DETAIL}/sync/lockstep.hpp",
        "if (held && key > lowest) lock.leave();",
        "",
        EVERY_SCHEDULE,
    ),
    Fault(
        "a latch that opens one arrival early",
        SYNCHRONIZERS,
        "load<memory_order::acquire>() == 0",
        "load<memory_order::acquire>() <= 1",
        EVERY_SCHEDULE,
    ),
    Fault(
        "a barrier's last arrival that does not acquire",
        SYNCHRONIZERS,
        "add<memory_order::acquire>(step)",
        "add<memory_order::relaxed>(step)",
        RELACY,
    ),
    Fault(
        "an arrival that does not release",
        SYNCHRONIZERS,
        "memory_order::acq_rel : memory_order::release",
        "memory_order::acq_rel : memory_order::relaxed",
        Cases("host-tsan", scenarios="sync"),
    ),
    Fault(
        "a notification that wakes nobody",
        f"{DETAIL}/sync/polling.hpp",
        "theirs.wake();",
        "",
        Assembly("a_notification_ends_a_sleep"),
    ),
    Fault(
        "a lost carry", f"{DETAIL}/api/exact_sum.hpp", "part = carry << (64 - spacing);", "part = 0;", SUMS
    ),
    Fault(
        "ties to odd", f"{DETAIL}/api/exact_sum.hpp", "(significand & 1) != 0", "(significand & 1) == 0", SUMS
    ),
    Fault(
        "swapped operand slots in PTX",
        f"{CUDA}/instructions.hpp.j2",
        '["wanted", "value"]',
        '["value", "wanted"]',
        ON_GPU,
    ),
    Fault(
        "no release before a loop of ptxas",
        f"{CUDA}/ptx.hpp.j2",
        "if constexpr (by_fences && releases(wanted)) ptx_fence<memory_order::release, Call::scope>();",
        "",
        GPU_ORDERING,
    ),
    Fault(
        "no acquire after a loop of ptxas",
        f"{CUDA}/ptx.hpp.j2",
        "if constexpr (by_fences && acquires(wanted)) ptx_fence<memory_order::acquire, Call::scope>();",
        "",
        GPU_ORDERING,
    ),
    Fault(
        "ptxas's 64-bit maximum in a cluster",
        CUDA_TABLE,
        "min.u64, max.s64, max.u64]",
        "min.u64]",
        Cases("cuda", "u64"),
    ),
    Fault(
        "a packed add past a span",
        f"{DETAIL}/cell/run.hpp",
        "first < (size - first) / 2 * 2",
        "first < size - first",
        ON_GPU,
    ),
    Fault(
        "a copy left out of a flush",
        f"{DETAIL}/block/table.hpp",
        "total = used ? operation::apply(total, part) : static_cast<bits>(part);",
        "total = part;",
        ON_GPU,
    ),
    Fault(
        "the test for the stack that loses a pointer",
        f"{DETAIL}/cell/place.hpp",
        "T modify(bits operand) const {",
        "T modify(bits operand) const {\n"
        "    if (__isLocal(cuda::testable(object))) return modify_plain<Op, Type>(object, operand);",
        Assembly("test_a_chosen_pointer_keeps_its_origin"),
    ),
    Fault(
        "the lanes of two combiners matched by key alone",
        f"{DETAIL}/warp/this_warp.hpp",
        "bits64{address_key<Backend>(object)} << 40 | key",
        "bits64{object == nullptr} << 40 | key",
        ON_GPU,
    ),
    Fault(
        "a combiner that never steps aside",
        f"{COMMON}/block_combiner.hpp",
        "    ++misses_;",
        "",
        TABLES,
    ),
    Fault(
        "a dynamic table that forgets the bytes that it skipped",
        f"{DETAIL}/block/table_memory.hpp",
        "bytes = bytes < skipped ? 0 : bytes - skipped;",
        "",
        TABLES,
    ),
    Fault(
        "a block's count that overflows 32 bits",
        f"{DETAIL}/block/reserver.hpp",
        "count < Counter{1} || count > Counter{largest}",
        "count < Counter{1} && count > Counter{largest}",
        PLACES,
    ),
    Fault(
        "a block's count kept for the next call",
        f"{DETAIL}/block/reserver.hpp",
        "scratch_.wanted_[queue] = 0;",
        "",
        PLACES,
    ),
    Fault(
        "an index of the size itself",
        f"{DETAIL}/array/keys.hpp",
        "bits64{size} - 1,",
        "bits64{size},",
        SCATTER,
    ),
    Fault(
        "a cell between two slices",
        f"{DETAIL}/array/kernel.hpp",
        "taken.cells[k] - start < own_cells",
        "taken.cells[k] - start + 1 < own_cells",
        SCATTER,
    ),
    Fault(
        "a term that is lost when its bin is full",
        f"{DETAIL}/array/kernel.hpp",
        "if (taken.has_any()) {",
        "if (taken.has_any() && left == 0) {",
        SCATTER,
    ),
    Fault(
        "a run that loses what crosses a group of tiles",
        f"{DETAIL}/array/segments.hpp",
        "if (starts_run && !leaves_group)",
        "if (starts_run || leaves_group)",
        PLANS,
    ),
    Fault(
        "a gather past its last row",
        f"{DETAIL}/array/terms.hpp",
        "row < values.rows",
        "row <= values.rows",
        PLANS,
    ),
    Fault(
        "a tie that does not round to even",
        f"{DETAIL}/array/exact_total.hpp",
        "(lost | (significand & 1))",
        "(lost | 1)",
        EXACT,
    ),
    Fault(
        "an exact sum that forgets the terms of other sizes",
        f"{DETAIL}/array/running_sum.hpp",
        "add_totals(aside, other.aside);",
        "add_totals(other.aside, aside);",
        EXACT,
    ),
    Fault(
        "a mask that ptxas takes to be uniform",
        f"{CUDA}/errata.hpp",
        "return mask | 1U << warp::self();",
        "return mask;",
        MASKS,
    ),
    Fault(
        "a set of the running lanes that was not made to last",
        f"{DETAIL}/warp/lanes.hpp",
        "return of(lanes::active());",
        "return lane_set(lanes::active());",
        MASKS,
    ),
    Fault(
        "the same for a part of a warp with rows",
        UPDATE_ROW,
        "as_part_of_warp(set::of(active.members()),",
        "as_part_of_warp(active,",
        MASKS,
    ),
    Fault(
        "fences for the virtual architecture alone",
        f"{CUDA}/errata.hpp",
        "return loops_in_shared &&",
        "return __CUDA_ARCH__ >= 900 && loops_in_shared &&",
        Assembly("test_older_ptx"),
    ),
    Fault(
        "one symbol for two targets",
        f"{DETAIL}/base/compiler.hpp",
        "abi_tag(ATOMSMITH_DETAIL_TEXT_OF(ATOMSMITH_DETAIL_TARGET))",
        'abi_tag("any")',
        Assembly("test_mixed_flags"),
    ),
    Fault(
        "no wait for a write-back in an AMD family",
        "templates/backends/hip/errata.hpp",
        "return !descends(scope, thread_scope_block);",
        "return false;",
        Assembly("whole_family"),
    ),
    Fault(
        "an operand that LLVM can see through",
        "templates/backends/hip/errata.hpp",
        "operand ^ zero",
        "operand",
        Assembly("known_operand and gfx1100 and 22"),
    ),
    Fault(
        "a retry loop at every call site",
        f"{DETAIL}/cell/contest.hpp",
        "ATOMSMITH_DETAIL_OUT_OF_LINE in_registers",
        "ATOMSMITH_DETAIL_FN in_registers",
        Assembly("test_call_sites_share_their_retry_loop"),
    ),
    Fault(
        "code for every space at a call site that knows none",
        f"{CUDA}/addresses.hpp",
        "folded_or_null(test) != folded_or_null(!test)",
        "test || !test",
        Assembly("test_an_unknown_space_leaves_no_code and sm_90"),
    ),
    Fault(
        "a generic instruction at a call site that knows its space",
        f"{CUDA}/addresses.hpp",
        "folded_or_null(test) != folded_or_null(!test)",
        "test && !test",
        Assembly("test_a_known_address_is_not_tested and sass"),
    ),
    Fault(
        "debug code with as many registers as it likes",
        f"{DETAIL}/base/compiler.hpp",
        "BYTEWISE __local_maxnreg__(24)",
        "BYTEWISE",
        Assembly("launches_with_1024_threads and G"),
    ),
    Fault(
        "padding cleared by stores that a read may overtake",
        f"{DETAIL}/cell/padding.hpp",
        "struct ATOMSMITH_DETAIL_MAY_ALIAS aliased",
        "struct aliased",
        Assembly("test_gcc_cannot_read_a_mask"),
    ),
    Fault(
        "an unlock that sinks below a barrier",
        f"{CUDA}/errata.hpp",
        '"pmevent.mask 0;"',
        '""',
        Assembly("test_a_lane_unlocks_before_it_waits"),
    ),
    Fault(
        "a polling loop that keeps its warp to itself",
        f"{CUDA}/errata.hpp",
        '"nanosleep.u32 0;"',
        '""',
        Assembly("test_every_turn_of_a_polling_loop"),
    ),
    Fault(
        "a combiner that drops the updates of a thread that returns",
        f"{COMMON}/block_combiner.hpp",
        "if (ATOMSMITH_DETAIL_LIKELY(!has_updates_)) return;",
        "if (ATOMSMITH_DETAIL_LIKELY(copies_ != 0)) return;",
        Cases("host", scenarios="early_returns"),
    ),
    Fault(
        "a view that drops its updates",
        f"{DETAIL}/array/private_copies.hpp",
        "  scatter::flush_all<Op>(*all);\n",
        "",
        LONG_SUMS,
    ),
    Fault(
        "a CPU's float sum that stalls",
        f"{DETAIL}/array/cpu.hpp",
        "terms.count > constants.most_roundings",
        "terms.count == 0",
        LONG_SUMS,
    ),
    Fault(
        "a mean whose sum overflows",
        f"{DETAIL}/array/means.hpp",
        "can_overflow = sizeof(Wide) == sizeof(real);",
        "can_overflow = false;",
        Cases("host", scenarios="scatter_extremes"),
    ),
    Fault(
        "a scatter that files share whatever their flags",
        f"{DETAIL}/backends/runtime_records.hpp",
        "namespace {",
        "inline namespace shared {",
        Assembly("test_a_scatter_offers_the_linker_no_code"),
    ),
    Fault(
        "waiters that each library keeps to itself",
        f"{DETAIL}/base/compiler.hpp",
        'visibility("default")',
        'visibility("hidden")',
        Assembly("test_a_notification_reaches_a_waiter"),
    ),
    Fault(
        "a table that drops a carry",
        f"{DETAIL}/cell/carry.hpp",
        "(operand + old) >> 32",
        "(operand + old * 0) >> 32",
        TABLE_METHODS,
    ),
    Fault(
        "an overlapped swap that fails and is not repeated",
        f"{DETAIL}/block/table.hpp",
        "is_due[k] && found[k] != seen[k];",
        "false;",
        TABLE_METHODS,
    ),
    Fault(
        "ranks whose windows lie apart",
        f"{DETAIL}/ranks/exact_stages.hpp",
        "  on.copy(&all.span.shared->top_position, &top, sizeof top);",
        "  static_cast<void>(all);",
        RANKS,
    ),
    Fault(
        "ranks that forget a bad index of another",
        f"{DETAIL}/ranks/peers.hpp",
        "if (error == scatter_error::bad_index) saw_bad_index_ = true;",
        "if (error == scatter_error::bad_index) static_cast<void>(0);",
        RANKS,
    ),
    Fault(
        "ranks that send no witness of a zero's sign",
        f"{DETAIL}/ranks/exact_stages.hpp",
        "if (needs_signs && value",
        "if (false && value",
        RANKS,
    ),
    Fault(
        "a row that two threads both reduce",
        f"{DETAIL}/array/row_by_row.hpp",
        "while (first < last && continues_row(first)) ++first;",
        "",
        Cases("host", scenarios="scatter_plans"),
    ),
    Fault(
        "columns that are taken for rows",
        f"{DETAIL}/array/items.hpp",
        "is_plain ? first[item] :",
        "width != 0 ? first[item] :",
        Cases("host", scenarios="scatter_strides"),
    ),
]
