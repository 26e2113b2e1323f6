# yaml-language-server: $schema=spec.schema.json
#
# Everything that atomsmith generates. docs/spec-reference.md explains each key.
version: 1
namespace: atomsmith

orders:
  relaxed: {doc: "Atomic, and orders nothing else."}
  acquire: {doc: Later accesses stay after it., acquires: true}
  release: {doc: Earlier accesses stay before it., releases: true}
  acq_rel: {doc: Both acquire and release., acquires: true, releases: true}
  seq_cst: {doc: "As acq_rel, in one order that all threads agree on.", acquires: true, releases: true}

scopes:
  system: {doc: Every thread of every processor.}
  device: {doc: The threads of this GPU., within: system}
  cluster: {doc: The threads of this block's cluster., within: device}
  block: {doc: The threads of this block., within: cluster}
  warp: {doc: The threads of this warp or wavefront., within: block}
  thread: {doc: This thread alone., within: warp}

spaces:
  generic: {doc: "Any address, the stack included."}
  global: {doc: "Global memory of any kind: device, managed, pinned or a peer's."}
  shared: {doc: This block's shared memory.}
  device_memory: {doc: An ordinary allocation on this GPU., within: global}

# ---------------------------------------------------------------------------------------------------
types:
  i8: {kind: signed, bits: 8}
  i16: {kind: signed, bits: 16}
  i32: {kind: signed, bits: 32}
  i64: {kind: signed, bits: 64}
  i128: {kind: signed, bits: 128}
  u8: {kind: unsigned, bits: 8}
  u16: {kind: unsigned, bits: 16}
  u32: {kind: unsigned, bits: 32}
  u64: {kind: unsigned, bits: 64}
  u128: {kind: unsigned, bits: 128}
  f32: {kind: floating, bits: 32}
  f64: {kind: floating, bits: 64}

  bool: {cpp: bool, stored_as: u8, operations: [and, or, xor, min, max]}
  pointer: {kind: pointer, stored_as: u64, operations: [add, sub, min, max]}

  # A float has more than twice their precision, so rounding twice gives the correctly rounded result.
  f16:
    doc: IEEE half precision.
    stored_as: u16
    computed_as: f32
    decode: half_to_float(bits)
    encode: float_to_half(value)
    largest: 65504
    header: half
    cpp:
      - {name: __half, vendor: cuda, include: cuda_fp16.h}
      - {name: __half, vendor: hip, include: hip/hip_fp16.h, when: "!defined(__HIPCC_RTC__)"}
      - {name: __half, vendor: hip, when: defined(__HIPCC_RTC__)} # hipRTC has it built in.
      - name: _Float16 # g++ 12 announces it on AArch64 without having it.
        when: >-
          defined(__FLT16_MANT_DIG__) && !defined(__NVCC__) &&
          (defined(__clang__) || defined(__x86_64__) || __GNUC__ >= 13)
  bf16:
    doc: The upper half of a float.
    stored_as: u16
    computed_as: f32
    decode: bfloat_to_float(bits)
    encode: float_to_bfloat(value)
    largest: 3.3895314e38
    header: half
    cpp:
      - {name: __nv_bfloat16, vendor: cuda, include: cuda_bf16.h}
      - {name: __hip_bfloat16, vendor: hip, include: hip/hip_bf16.h}

  f16x2:
    kind: vector
    element: f16
    lanes: 2
    header: half
    cpp:
      - {name: __half2, vendor: cuda, include: cuda_fp16.h}
      - {name: __half2, vendor: hip, include: hip/hip_fp16.h, when: "!defined(__HIPCC_RTC__)"}
      - {name: __half2, vendor: hip, when: defined(__HIPCC_RTC__)}
  bf16x2:
    kind: vector
    element: bf16
    lanes: 2
    header: half
    cpp:
      - {name: __nv_bfloat162, vendor: cuda, include: cuda_bf16.h}
      - {name: __hip_bfloat162, vendor: hip, include: hip/hip_bf16.h}
  f32x2: {doc: "`float2`, which is also `cuFloatComplex`.", kind: vector, element: f32, lanes: 2}
  f32x4: {doc: "`float4`.", kind: vector, element: f32, lanes: 4}
  f64x2: {doc: "`double2`, which is also `cuDoubleComplex`.", kind: vector, element: f64, lanes: 2}

  c32: {doc: "`std::complex<float>` and its likes.", kind: complex, element: f32}
  c64: {doc: "`std::complex<double>` and its likes.", kind: complex, element: f64}

  # Ties go to the lower index in both directions, so one integer order can serve only one of them.
  argmin: {doc: A `value_index` laid out for min., kind: indexed, stored_as: u64, operations: [min]}
  argmax: {doc: A `value_index` laid out for max., kind: indexed, stored_as: u64, operations: [max]}
  argwide: {doc: A `value_index` with a 64-bit half., kind: indexed, stored_as: u128}

# ---------------------------------------------------------------------------------------------------
# What every type has, whatever its meaning. Instructions for these name the unsigned type of a width.
primitives:
  load: {doc: Reads the value.}
  store: {doc: Writes the value.}
  exchange: {doc: Writes the value and returns the old one., intrinsic: atomicExch}
  compare_exchange: {doc: Writes the value if the old one is as expected., intrinsic: atomicCAS}

operations:
  add:
    doc: Adds. Integers wrap.
    types: [integer, floating, vector, complex]
    result: {integer: U(old) + U(operand), floating: "sum(old, operand)", complex: old + operand}
    algebra: [associative, commutative]
    identity: {integer: "0", floating: "-0.0"}
    operator: +=
    intrinsic: atomicAdd
    offsets_pointers: true
    examples:
      - {type: u8, old: 250, operand: 10, new: 4}
      - {type: f32, old: -0.0, operand: -0.0, new: -0.0}
  sub:
    doc: Subtracts. Integers wrap.
    types: [integer, floating, vector, complex]
    result: {integer: U(old) - U(operand), floating: "sum(old, -operand)", complex: old - operand}
    identity: {integer: "0", floating: "0.0"}
    operator: -=
    intrinsic: atomicSub
    offsets_pointers: true
    examples:
      - {type: i32, old: -2147483648, operand: 1, new: 2147483647}
  mul:
    doc: Multiplies. Integers wrap.
    types: [integer, floating, complex]
    result: {integer: U(old) * U(operand), floating: "product(old, operand)", complex: old * operand}
    algebra: [associative, commutative]
    identity: {integer: "1", floating: "1.0"}
    operator: "*="
    examples:
      - {type: u16, old: 65535, operand: 65535, new: 1}
      - {type: f64, old: .nan, operand: 2, new: .nan}
  div:
    doc: >-
      Divides. An integer divided by zero keeps its value, and the lowest integer divided by -1 wraps
      to itself.
    types: [integer, floating, complex]
    result:
      signed: "operand == 0 ? old : operand == -1 ? T(U(0) - U(old)) : old / operand"
      unsigned: "operand == 0 ? old : old / operand"
      floating: old / operand
      complex: old / operand
    operator: /=
    examples:
      - {type: i32, old: 7, operand: 0, new: 7}
      - {type: i8, old: -128, operand: -1, new: -128}
  mod:
    doc: Takes the remainder, with the sign of the old value. A divisor of zero keeps the value.
    types: [integer]
    result:
      signed: "operand == 0 ? old : operand == -1 ? 0 : old % operand"
      unsigned: "operand == 0 ? old : old % operand"
    operator: "%="
    examples:
      - {type: i32, old: -7, operand: 3, new: -1}
      - {type: i32, old: -2147483648, operand: -1, new: 0}

  and:
    doc: Clears the bits that the operand lacks.
    tag: bit_and
    types: [integer]
    result: old & operand
    algebra: [associative, commutative, idempotent]
    identity: ~U(0)
    operator: "&="
    intrinsic: atomicAnd
  or:
    doc: Sets the operand's bits.
    tag: bit_or
    types: [integer]
    result: old | operand
    algebra: [associative, commutative, idempotent]
    identity: "0"
    operator: "|="
    intrinsic: atomicOr
  xor:
    doc: Flips the operand's bits.
    tag: bit_xor
    types: [integer]
    result: old ^ operand
    algebra: [associative, commutative]
    identity: "0"
    operator: ^=
    intrinsic: atomicXor
  nand:
    doc: Takes the complement of the bitwise and.
    types: [integer]
    result: ~(old & operand)
    examples:
      - {type: u8, old: 0xF0, operand: 0x3C, new: 0xCF}
  shl:
    doc: Shifts left. A count that is negative, or the width or more, gives zero.
    types: [integer]
    result: "U(operand) < width<T> ? U(old) << int(operand) : U(0)"
    operator: <<=
    examples:
      - {type: u32, old: 1, operand: 32, new: 0}
  shr:
    doc: >-
      Shifts right, keeping the sign. A count that is negative, or the width or more, shifts every
      bit out.
    types: [integer]
    result:
      signed: "old >> (U(operand) < width<T> ? int(operand) : int(width<T>) - 1)"
      unsigned: "U(operand) < width<T> ? old >> int(operand) : 0"
    operator: ">>="
    examples:
      - {type: i16, old: -2, operand: 99, new: -1}

  min:
    doc: Keeps the smaller value. NaN counts as missing, and -0 is below +0.
    types: [integer, floating, vector, indexed]
    result:
      integer: "operand < old ? operand : old"
      floating: &minimum_number "!is_nan(operand) && (is_nan(old) || below(operand, old)) ? operand : old"
      indexed: "operand.wins_min(old) ? operand : old"
    algebra: &selection [associative, commutative, idempotent]
    identity: {integer: highest<T>(), floating: not_a_number<T>()}
    intrinsic: atomicMin
    examples:
      - {type: f32, old: 0.0, operand: -0.0, new: -0.0}
      - {type: f64, old: .nan, operand: 1, new: 1}
  max:
    doc: Keeps the larger value. NaN counts as missing, and +0 is above -0.
    types: [integer, floating, vector, indexed]
    result:
      integer: "old < operand ? operand : old"
      floating: &maximum_number "!is_nan(operand) && (is_nan(old) || below(old, operand)) ? operand : old"
      indexed: "operand.wins_max(old) ? operand : old"
    algebra: *selection
    identity: {integer: lowest<T>(), floating: not_a_number<T>()}
    intrinsic: atomicMax
    examples:
      - {type: f32, old: -0.0, operand: 0.0, new: 0.0}
      - {type: f32, old: -1, operand: .nan, new: -1}
  fminimum_num:
    doc: C++26's name for the floating-point `min`.
    types: [floating]
    result: *minimum_number
    algebra: *selection
    identity: not_a_number<T>()
  fmaximum_num:
    doc: C++26's name for the floating-point `max`.
    types: [floating]
    result: *maximum_number
    algebra: *selection
    identity: not_a_number<T>()
  fminimum:
    doc: Keeps the smaller value, or NaN if either is NaN. -0 is below +0.
    types: [floating]
    result: "!is_nan(old) && (is_nan(operand) || below(operand, old)) ? operand : old"
    algebra: *selection
    identity: infinity<T>()
    examples:
      - {type: f32, old: 1, operand: .nan, new: .nan}
  fmaximum:
    doc: Keeps the larger value, or NaN if either is NaN. +0 is above -0.
    types: [floating]
    result: "!is_nan(old) && (is_nan(operand) || below(old, operand)) ? operand : old"
    algebra: *selection
    identity: -infinity<T>()
    examples:
      - {type: f64, old: .nan, operand: 1, new: .nan}

  inc_wrap:
    doc: Adds one, or restarts at zero once the value has reached the operand.
    types: [integer]
    result: "old >= operand ? U(0) : U(old) + 1"
    intrinsic: atomicInc
    examples:
      - {type: u32, old: 9, operand: 9, new: 0}
  dec_wrap:
    doc: Subtracts one, or restarts at the operand if the value is zero or above the operand.
    types: [integer]
    result: "old == 0 || old > operand ? U(operand) : U(old) - 1"
    intrinsic: atomicDec
    examples:
      - {type: u32, old: 0, operand: 9, new: 9}
  add_sat:
    doc: Adds, stopping at the type's limits.
    types: [integer]
    result:
      signed: >-
        operand > 0 ? (old > highest<T>() - operand ? highest<T>() : old + operand)
        : (old < lowest<T>() - operand ? lowest<T>() : old + operand)
      unsigned: "old > highest<T>() - operand ? highest<T>() : old + operand"
    algebra: {signed: [commutative], unsigned: [associative, commutative]}
    identity: "0"
    examples:
      - {type: i8, old: -100, operand: -100, new: -128}
  sub_sat:
    doc: Subtracts, stopping at the type's limits.
    types: [integer]
    result:
      signed: >-
        operand < 0 ? (old > highest<T>() + operand ? highest<T>() : old - operand)
        : (old < lowest<T>() + operand ? lowest<T>() : old - operand)
      unsigned: "old < operand ? 0 : old - operand"
    examples:
      - {type: u32, old: 3, operand: 5, new: 0}

# ---------------------------------------------------------------------------------------------------
# Ways to reach an instruction that the operation does not have itself.
rewrites:
  add_negated:
    doc: adds the negated operand
    algorithm: substitute
    operations: [sub]
    types: [integer, floating, vector]
    using: [add]
    operand: {integer: U(0) - U(operand), floating: -operand}
  whole_word:
    doc: updates the aligned word, with the identity in the other bytes
    algorithm: word
    operations: [and, or, xor]
    types: [i8, u8, i16, u16]
  # A NaN operand becomes the NaN that its integer instruction can never prefer.
  integer_min:
    doc: compares the bits as integers, and loops only if the cell holds a negative NaN
    algorithm: sign_split
    operations: [min, fminimum_num]
    types: [f32, f64]
    using: [min, max]
    operand: "is_nan(operand) ? from_bits<T>(~U(0) >> 1) : operand"
  integer_max:
    doc: compares the bits as integers, and loops only if the cell holds a positive NaN
    algorithm: sign_split
    operations: [max, fmaximum_num]
    types: [f32, f64]
    using: [max, min]
    operand: "is_nan(operand) ? from_bits<T>(~U(0)) : operand"
  by_component:
    doc: updates each component by itself
    algorithm: components
    operations: [add, sub, min, max]
    types: [f32x2, f32x4, f64x2, c32, c64]

# ---------------------------------------------------------------------------------------------------
# A target has the instructions of the one that it `follows`. An instruction applies under any one
# entry of its `where`; `loop` marks an entry under which the compiler turns it into a retry loop.
backends:
  cuda:
    doc: NVIDIA GPUs, through inline PTX.
    toolkit: 13000
    targets:
      sm_70: {when: __CUDA_ARCH__ >= 700}
      sm_75: {when: __CUDA_ARCH__ >= 750, follows: sm_70}
      sm_80: {when: __CUDA_ARCH__ >= 800, follows: sm_75}
      sm_86: {when: __CUDA_ARCH__ >= 860, follows: sm_80}
      sm_89: {when: __CUDA_ARCH__ >= 890, follows: sm_86}
      sm_90: {when: __CUDA_ARCH__ >= 900, follows: sm_89}
      sm_100: {when: __CUDA_ARCH__ >= 1000, follows: sm_90}
      sm_120: {when: __CUDA_ARCH__ >= 1200, follows: sm_100}
    scopes:
      system: sys
      device: gpu
      cluster: {name: cluster, since: sm_90}
      block: cta
    errors:
      unknown_target: atomics need sm_70 or newer
      too_wide: 16 byte atomics need sm_90 and CUDA 12_4 so give atomic_ref a lock_table
    instructions:
      load_8: {operation: load, types: [u8], ptx: u8}
      load_16: {operation: load, types: [u16], ptx: b16}
      load_32: {operation: load, types: [u32], ptx: b32}
      load_64: {operation: load, types: [u64], ptx: b64}
      load_128: {operation: load, types: [u128], ptx: b128, where: &b128 [{since: sm_90, toolkit_from: 12040}]}
      store_8: {operation: store, types: [u8], ptx: u8}
      store_16: {operation: store, types: [u16], ptx: b16}
      store_32: {operation: store, types: [u32], ptx: b32}
      store_64: {operation: store, types: [u64], ptx: b64}
      store_128: {operation: store, types: [u128], ptx: b128, where: *b128}
      exchange_32: {operation: exchange, types: [u32], ptx: exch.b32}
      exchange_64: {operation: exchange, types: [u64], ptx: exch.b64}
      exchange_128: {operation: exchange, types: [u128], ptx: exch.b128, where: *b128}
      cas_32: {operation: compare_exchange, types: [u32], ptx: cas.b32}
      cas_64: {operation: compare_exchange, types: [u64], ptx: cas.b64}
      cas_128: {operation: compare_exchange, types: [u128], ptx: cas.b128, where: *b128}

      add_32: {operation: add, types: [i32, u32], ptx: add.u32}
      add_64:
        operation: add
        types: [i64, u64]
        ptx: add.u64
        where: &loop_in_shared [{spaces: [global]}, {spaces: [shared], loop: true}]
      and_32: {operation: and, types: [i32, u32], ptx: and.b32}
      and_64: {operation: and, types: [i64, u64], ptx: and.b64, where: *loop_in_shared}
      or_32: {operation: or, types: [i32, u32], ptx: or.b32}
      or_64: {operation: or, types: [i64, u64], ptx: or.b64, where: *loop_in_shared}
      xor_32: {operation: xor, types: [i32, u32], ptx: xor.b32}
      xor_64: {operation: xor, types: [i64, u64], ptx: xor.b64, where: *loop_in_shared}
      min_i32: {operation: min, types: [i32], ptx: min.s32}
      min_u32: {operation: min, types: [u32], ptx: min.u32}
      min_i64: {operation: min, types: [i64], ptx: min.s64, where: *loop_in_shared}
      min_u64: {operation: min, types: [u64], ptx: min.u64, where: *loop_in_shared}
      max_i32: {operation: max, types: [i32], ptx: max.s32}
      max_u32: {operation: max, types: [u32], ptx: max.u32}
      max_i64: {operation: max, types: [i64], ptx: max.s64, where: *loop_in_shared}
      max_u64: {operation: max, types: [u64], ptx: max.u64, where: *loop_in_shared}
      inc_u32: {operation: inc_wrap, types: [u32], ptx: inc.u32}
      dec_u32: {operation: dec_wrap, types: [u32], ptx: dec.u32}

      add_f32:
        operation: add
        types: [f32]
        ptx: add.f32
        where: [{spaces: [global], flushes_subnormals: true}, {spaces: [shared], loop: true}]
      add_f64: {operation: add, types: [f64], ptx: add.f64, where: *loop_in_shared}
      # Packed and vector instructions are atomic only element by element, which suits `store_*` alone.
      add_f16x2:
        operation: add
        types: [f16x2]
        ptx: add.noftz.f16x2
        where: [{spaces: [global], forms: [store]}]
      add_bf16x2:
        operation: add
        types: [bf16x2]
        ptx: add.noftz.bf16x2
        where: [{since: sm_90, spaces: [global], forms: [store]}]
      add_f32x2:
        operation: add
        types: [f32x2]
        ptx: add.v2.f32
        where: &float_vector
          - {since: sm_90, toolkit_from: 12010, spaces: [global], forms: [store], flushes_subnormals: true}
      add_f32x4: {operation: add, types: [f32x4], ptx: add.v4.f32, where: *float_vector}

  hip:
    doc: AMD GPUs, through clang's builtins.
    toolkit: 22
    targets:
      amdgcn: {doc: Any AMD GPU that is not listed., when: defined(__AMDGCN__)}
      gfx90a: {when: defined(__gfx90a__), follows: amdgcn}
      gfx942: {when: defined(__gfx942__), follows: gfx90a}
      gfx950: {when: defined(__gfx950__), follows: gfx942}
      gfx1030: {when: defined(__gfx1030__), follows: amdgcn}
      gfx1100: {when: defined(__gfx1100__), follows: gfx1030}
      gfx1201: {when: defined(__gfx1201__), follows: gfx1100}
    scopes:
      system: {name: "", constant: __MEMORY_SCOPE_SYSTEM}
      device: {name: agent, constant: __MEMORY_SCOPE_DEVICE}
      block: {name: workgroup, constant: __MEMORY_SCOPE_WRKGRP}
      warp: {name: wavefront, constant: __MEMORY_SCOPE_WVFRNT}
      thread: {name: singlethread, constant: __MEMORY_SCOPE_SINGLE}
    errors:
      unknown_target: HIP atomics need an AMD GPU as the target
      too_wide: AMD GPUs have no 16 byte atomics so give atomic_ref a lock_table
    instructions:
      load:
        operation: load
        types: [u8, u16, u32, u64]
        code: __scoped_atomic_load_n(address, order, scope)
      store:
        operation: store
        types: [u8, u16, u32, u64]
        code: __scoped_atomic_store_n(address, operand, order, scope)
      exchange:
        operation: exchange
        types: [u32, u64]
        code: __scoped_atomic_exchange_n(address, operand, order, scope)
        emits: swap
      compare_exchange:
        operation: compare_exchange
        types: [u32, u64]
        code: __scoped_atomic_compare_exchange_n(address, &expected, operand, false, order, failure, scope)
        emits: cmpswap
      add:
        operation: add
        types: &words [i32, u32, i64, u64]
        code: __scoped_atomic_fetch_add(address, operand, order, scope)
        emits: add

      # PCIe carries only add, swap and compare-and-swap. The rest need memory that is known to be on
      # this GPU, or a GPU that does them in its own cache when the scope stays within it.
      and:
        operation: and
        types: *words
        code: __scoped_atomic_fetch_and(address, operand, order, scope)
        emits: and
        where: &not_over_pcie
          - {spaces: [shared, device_memory]}
          - &in_own_cache {since: [gfx942, gfx1201], widest_scope: device}
      or:
        operation: or
        types: *words
        code: __scoped_atomic_fetch_or(address, operand, order, scope)
        emits: or
        where: *not_over_pcie
      xor:
        operation: xor
        types: *words
        code: __scoped_atomic_fetch_xor(address, operand, order, scope)
        emits: xor
        where: *not_over_pcie
      inc:
        operation: inc_wrap
        types: [u32]
        code: __builtin_amdgcn_atomic_inc32(address, operand, order, scope_name)
        emits: inc
        where: *not_over_pcie
      dec:
        operation: dec_wrap
        types: [u32]
        code: __builtin_amdgcn_atomic_dec32(address, operand, order, scope_name)
        emits: dec
        where: *not_over_pcie
      min:
        operation: min
        types: *words
        code: __scoped_atomic_fetch_min(address, operand, order, scope)
        emits: min
        where: &not_system_wide # Before clang 21 nothing can ask for these at system scope.
          - {spaces: [shared]}
          - {spaces: [device_memory], widest_scope: device}
          - {spaces: [device_memory], toolkit_from: 21}
          - *in_own_cache
      max:
        operation: max
        types: *words
        code: __scoped_atomic_fetch_max(address, operand, order, scope)
        emits: max
        where: *not_system_wide

      # On fine-grained memory, the float instructions of gfx90a and gfx11 silently do nothing.
      add_f32:
        operation: add
        types: [f32]
        code: __scoped_atomic_fetch_add(address, operand, order, scope)
        emits: add_f32
        where:
          - {spaces: [shared]}
          - {since: gfx942, widest_scope: device}
          - {since: gfx942, spaces: [device_memory]}
          - {since: gfx1201, widest_scope: device, toolkit_from: 21}
          - {since: gfx1100, spaces: [device_memory], toolkit_from: 21}
          - {since: gfx90a, spaces: [device_memory], toolkit_from: 21, flushes_subnormals: true}
      add_f64:
        operation: add
        types: [f64]
        code: __scoped_atomic_fetch_add(address, operand, order, scope)
        emits: add_f64
        where:
          - {since: gfx90a, spaces: [shared]}
          - {since: gfx942, widest_scope: device}
          - {since: gfx942, spaces: [device_memory]}
          - {since: gfx90a, spaces: [device_memory], toolkit_from: 21}
      # The remaining builtins are relaxed and device-wide, so fences supply the order. A coarse-grained
      # allocation is coherent within one GPU only, so with `device_memory` no wider scope can matter.
      global_add_f32:
        operation: add
        types: [f32]
        code: __builtin_amdgcn_global_atomic_fadd_f32(address, operand)
        emits: add_f32
        fenced: true
        where: [{since: gfx90a, spaces: [device_memory], flushes_subnormals: true}]
      global_add_f64:
        operation: add
        types: [f64]
        code: __builtin_amdgcn_global_atomic_fadd_f64(address, operand)
        emits: add_f64
        fenced: true
        where: [{since: gfx90a, spaces: [device_memory]}]
      global_add_f16x2:
        operation: add
        types: [f16x2]
        code: __builtin_amdgcn_global_atomic_fadd_v2f16(address, operand)
        operand_type: packed<_Float16>
        emits: pk_add_f16
        fenced: true
        where:
          - {since: gfx90a, spaces: [device_memory], widest_scope: device, forms: [store]}
          - &packed_on_gfx942 {since: gfx942, spaces: [global], widest_scope: device, forms: [store]}
          # clang 19 leaves the scope off this instruction on gfx12.
          - &packed_on_gfx12
            {since: gfx1201, spaces: [global], widest_scope: device, forms: [store], toolkit_from: 21}
      global_add_bf16x2:
        operation: add
        types: [bf16x2]
        code: __builtin_amdgcn_global_atomic_fadd_v2bf16(address, operand)
        operand_type: packed<short>
        emits: pk_add_bf16
        fenced: true
        where: [*packed_on_gfx942, *packed_on_gfx12]
      shared_add_f16x2:
        operation: add
        types: [f16x2]
        code: __builtin_amdgcn_ds_atomic_fadd_v2f16(address, operand)
        operand_type: packed<_Float16>
        emits: pk_add_f16
        fenced: true
        where: &packed_in_shared
          - {since: gfx942, spaces: [shared], forms: [store]}
          # clang 19 puts fences around this instruction on gfx12.
          - {since: gfx1201, spaces: [shared], forms: [store], toolkit_from: 21}
      shared_add_bf16x2:
        operation: add
        types: [bf16x2]
        code: __builtin_amdgcn_ds_atomic_fadd_v2bf16(address, operand)
        operand_type: packed<short>
        emits: pk_add_bf16
        fenced: true
        where: *packed_in_shared

  host:
    doc: CPUs, through the GNU builtins or `std::atomic_ref`.
    targets:
      portable: {doc: Any C++20 compiler., when: "!defined(__GNUC__)"}
      gnu: {doc: GCC or clang on a CPU that is not listed., when: defined(__GNUC__)}
      x86_64: {when: defined(__GNUC__) && defined(__x86_64__), follows: gnu}
      x86_64_avx: {when: defined(__GNUC__) && defined(__x86_64__) && defined(__AVX__), follows: x86_64}
      aarch64: {when: defined(__GNUC__) && defined(__aarch64__), follows: gnu}
      aarch64_lse: {doc: Armv8.1., when: defined(__GNUC__) && defined(__ARM_FEATURE_ATOMICS), follows: aarch64}
      aarch64_lse2:
        doc: Armv8.4, which no predefined macro announces. Define `HAVE_AARCH64_LSE2` to select it.
        when: defined(__GNUC__) && defined(__ARM_FEATURE_ATOMICS) && defined(HAVE_AARCH64_LSE2)
        follows: aarch64_lse
    errors:
      unknown_target: this CPU is not among the targets of the spec
      too_wide: 16 byte atomics need x86_64 or AArch64 so give atomic_ref a lock_table
      const_load: a 16 byte load writes without AVX or LSE2 so pass a pointer that is not const
    instructions:
      load:
        operation: load
        types: &widths [u8, u16, u32, u64]
        code: __atomic_load_n(address, order)
        where: [{since: gnu}]
      store:
        operation: store
        types: *widths
        code: __atomic_store_n(address, operand, order)
        where: [{since: gnu}]
      exchange:
        operation: exchange
        types: *widths
        code: __atomic_exchange_n(address, operand, order)
        where: &one_instruction [{since: [x86_64, aarch64_lse]}, {since: gnu, loop: true}]
      compare_exchange:
        operation: compare_exchange
        types: *widths
        code: __atomic_compare_exchange_n(address, &expected, operand, false, order, failure)
        where: *one_instruction
      add:
        operation: add
        types: &integers [i8, u8, i16, u16, i32, u32, i64, u64]
        code: __atomic_fetch_add(address, operand, order)
        where: *one_instruction
      and:
        operation: and
        types: *integers
        code: __atomic_fetch_and(address, operand, order)
        where: &bitwise # x86's locked bitwise instructions do not return the old value.
          - {since: aarch64_lse}
          - {since: x86_64, forms: [store]}
          - {since: gnu, loop: true}
      or: {operation: or, types: *integers, code: "__atomic_fetch_or(address, operand, order)", where: *bitwise}
      xor: {operation: xor, types: *integers, code: "__atomic_fetch_xor(address, operand, order)", where: *bitwise}

      # GCC has no builtins for these.
      signed_min: {operation: min, types: [i8, i16, i32, i64], lse: ldsmin, where: &lse [{since: aarch64_lse}]}
      signed_max: {operation: max, types: [i8, i16, i32, i64], lse: ldsmax, where: *lse}
      unsigned_min: {operation: min, types: *widths, lse: ldumin, where: *lse}
      unsigned_max: {operation: max, types: *widths, lse: ldumax, where: *lse}

      # The 16-byte builtins would call libatomic.
      load_128:
        operation: load
        types: [u128]
        code: load_pair<Call::order>(address)
        where: &plain_pair [{since: [x86_64_avx, aarch64_lse2]}]
      store_128: {operation: store, types: [u128], code: "store_pair<Call::order>(address, operand)", where: *plain_pair}
      compare_exchange_128:
        operation: compare_exchange
        types: [u128]
        code: compare_exchange_pair<Call::order>(address, expected, operand)
        where: [{since: [x86_64, aarch64_lse]}, {since: aarch64, loop: true}]

      # Nothing is known about what these become, so none counts as native.
      std_load:
        operation: load
        types: *widths
        code: std::atomic_ref<T>(*address).load(order)
        where: &portable [{since: portable, loop: true}]
      std_store:
        operation: store
        types: *widths
        code: std::atomic_ref<T>(*address).store(operand, order)
        where: *portable
      std_exchange:
        operation: exchange
        types: *widths
        code: std::atomic_ref<T>(*address).exchange(operand, order)
        where: *portable
      std_compare_exchange:
        operation: compare_exchange
        types: *widths
        code: std::atomic_ref<T>(*address).compare_exchange_strong(expected, operand, order, failure)
        where: *portable
      std_add:
        operation: add
        types: *integers
        code: std::atomic_ref<T>(*address).fetch_add(operand, order)
        where: *portable

# ---------------------------------------------------------------------------------------------------
# index.hpp. Formulas see this `thread` among its block's `threads`, this `block` among the grid's
# `blocks`, the `lanes` of a full warp, and the `warps` of a block.
units:
  threads: {doc: Counts threads.}
  warps: {doc: Counts warps or wavefronts. A partial one counts as one.}
  blocks: {doc: Counts blocks.}

origins:
  thread:
    doc: The calling thread.
    scope: thread
    positions:
      threads: {index: "0", count: "1"}
  warp:
    doc: The caller's warp or wavefront.
    scope: warp
    positions:
      threads: {index: thread % lanes, count: "thread / lanes < threads / lanes ? lanes : threads % lanes"}
      warps: {index: "0", count: "1"}
  block:
    doc: The caller's block.
    scope: block
    positions:
      threads: {index: thread, count: threads}
      warps: {index: thread / lanes, count: warps}
      blocks: {index: "0", count: "1"}
  grid:
    doc: The whole launch.
    scope: device
    positions:
      threads: {index: block * threads + thread, count: blocks * threads}
      warps: {index: block * warps + thread / lanes, count: blocks * warps}
      blocks: {index: block, count: blocks}

# interop.hpp. A scope that a library lacks maps to the next wider one.
interop:
  std:
    doc: the standard library
    include: atomic
    when: "!defined(__HIPCC_RTC__)" # It declares parts of `std` itself, which the real headers clash with.
    orders:
      relaxed: std::memory_order_relaxed
      acquire: std::memory_order_acquire
      release: std::memory_order_release
      acq_rel: std::memory_order_acq_rel
      seq_cst: std::memory_order_seq_cst
  libcudacxx:
    doc: libcu++
    include: cuda/atomic
    orders:
      relaxed: cuda::memory_order_relaxed
      acquire: cuda::memory_order_acquire
      release: cuda::memory_order_release
      acq_rel: cuda::memory_order_acq_rel
      seq_cst: cuda::memory_order_seq_cst
    scopes:
      system: cuda::thread_scope_system
      device: cuda::thread_scope_device
      block: cuda::thread_scope_block
      thread: cuda::thread_scope_thread
  nvcc:
    doc: the `__nv_atomic_*` builtins of nvcc 12.8 and later
    when: defined(__CUDACC_VER_MAJOR__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
    orders:
      relaxed: __NV_ATOMIC_RELAXED
      acquire: __NV_ATOMIC_ACQUIRE
      release: __NV_ATOMIC_RELEASE
      acq_rel: __NV_ATOMIC_ACQ_REL
      seq_cst: __NV_ATOMIC_SEQ_CST
    scopes:
      system: __NV_THREAD_SCOPE_SYSTEM
      device: __NV_THREAD_SCOPE_DEVICE
      cluster: __NV_THREAD_SCOPE_CLUSTER
      block: __NV_THREAD_SCOPE_BLOCK
      thread: __NV_THREAD_SCOPE_THREAD
  gnu:
    doc: the `__atomic_*` builtins of GCC and clang
    when: defined(__ATOMIC_RELAXED)
    orders: &gnu_orders
      relaxed: __ATOMIC_RELAXED
      acquire: __ATOMIC_ACQUIRE
      release: __ATOMIC_RELEASE
      acq_rel: __ATOMIC_ACQ_REL
      seq_cst: __ATOMIC_SEQ_CST
  clang:
    doc: the `__scoped_atomic_*` builtins of clang 18 and later
    when: defined(__MEMORY_SCOPE_SYSTEM)
    orders: *gnu_orders
    scopes:
      system: __MEMORY_SCOPE_SYSTEM
      device: __MEMORY_SCOPE_DEVICE
      block: __MEMORY_SCOPE_WRKGRP
      warp: __MEMORY_SCOPE_WVFRNT
      thread: __MEMORY_SCOPE_SINGLE
  hip:
    doc: the `__hip_atomic_*` builtins of clang
    when: defined(__HIP_MEMORY_SCOPE_SYSTEM)
    orders: *gnu_orders
    scopes:
      system: __HIP_MEMORY_SCOPE_SYSTEM
      device: __HIP_MEMORY_SCOPE_AGENT
      block: __HIP_MEMORY_SCOPE_WORKGROUP
      warp: __HIP_MEMORY_SCOPE_WAVEFRONT
      thread: __HIP_MEMORY_SCOPE_SINGLETHREAD

# macros.hpp. A macro takes the first spelling whose compiler matches. Conditions use only what the
# compiler itself predefines, so the order of includes cannot matter.
compilers:
  nvcc_device: (defined(__NVCC__) || defined(__CUDACC_RTC__)) && defined(__CUDA_ARCH__)
  nvcc: defined(__NVCC__) || defined(__CUDACC_RTC__)
  nvcxx_cuda: defined(__NVCOMPILER) && defined(__CUDACC__)
  clang_gpu: defined(__clang__) && (defined(__CUDA__) || defined(__HIP__))
  device: defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
  clang_or_nvcxx: defined(__clang__) || defined(__NVCOMPILER)
  msvc: defined(_MSC_VER)
  gnu: defined(__GNUC__) || defined(__clang__)

macros:
  HOST_DEVICE:
    doc: Makes a function callable from both host and device code.
    spellings: {nvcc: &both __host__ __device__, nvcxx_cuda: *both, clang_gpu: "__attribute__((host, device))"}
  FORCE_INLINE:
    doc: Inlines a function at every optimisation level.
    spellings: {nvcc: __forceinline__, msvc: __forceinline, gnu: &always_inline inline __attribute__((always_inline))}
    otherwise: inline
  FORCE_INLINE_GPU:
    doc: Forces inlining in device code, and leaves it to the compiler on the host.
    spellings: {nvcc_device: __forceinline__, device: *always_inline}
    otherwise: inline
  # CUDA's and HIP's headers make `__noinline__` a macro, so the attribute has its short name.
  NO_INLINE:
    doc: Keeps a function out of line.
    spellings: {nvcc_device: &noinline __attribute__((noinline)), msvc: __declspec(noinline), gnu: *noinline}
  NO_INLINE_GPU:
    doc: Keeps a function out of line in device code alone.
    spellings: {device: *noinline}
  RESTRICT:
    doc: Promises that nothing else reaches the memory behind a pointer.
    spellings: {msvc: __restrict, nvcc: __restrict__, gnu: __restrict__}
  UNROLL:
    doc: Asks for the next loop to be unrolled.
    spellings: {device: &unroll _Pragma("unroll"), nvcc: "", clang_or_nvcxx: *unroll, gnu: _Pragma("GCC unroll 16")}
  NO_EXEC_CHECK:
    doc: Lets the next host-and-device template call a function that exists on one side only.
    spellings: {nvcc: _Pragma("nv_exec_check_disable")}
  STRIDED:
    doc: The offset of element `i` for a 32-bit stride, as a `size_t` that does not wrap at 32 bits.
    parameters: [i, stride]
    otherwise: (static_cast<decltype(sizeof 0)>(i) * static_cast<unsigned>(stride))
  STRIDED_WIDE:
    doc: The offset of element `i` for a 64-bit stride, as a `size_t`.
    parameters: [i, stride]
    otherwise: (static_cast<decltype(sizeof 0)>(i) * static_cast<decltype(sizeof 0)>(stride))
