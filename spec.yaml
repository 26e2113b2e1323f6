# yaml-language-server: $schema=spec.schema.json
#
# What atomsmith generates. docs/spec-reference.md explains each key. The instructions of each back end, and
# the tables that few need to change, are in the files under `include`, at the end.
version: 2
namespace: atomsmith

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
      # By magnitudes: under -G, nvcc's signed 128-bit division takes too many registers for a block of 1,024.
      signed: >-
        operand == 0 ? old
        : T((old < 0 ? U(0) - U(old) : U(old)) / (operand < 0 ? U(0) - U(operand) : U(operand))
        * ((old < 0) != (operand < 0) ? ~U(0) : U(1)))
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
      signed: >-
        operand == 0 ? old
        : T((old < 0 ? U(0) - U(old) : U(old)) % (operand < 0 ? U(0) - U(operand) : U(operand))
        * (old < 0 ? ~U(0) : U(1)))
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
  log_add_exp:
    doc: Adds two numbers that are kept as their natural logarithms, with no overflow. NaN gives NaN.
    types: [floating]
    result: log_sum_exp(old, operand)
    algebra: [associative, commutative]
    identity: -infinity<T>()
    tolerance: {f32: 4e-7, f64: 8e-16, bf16: 2e-2, floating: 2e-3}
    examples:
      - {type: f64, old: -1000, operand: -1000, new: -999.3068528194401}
      - {type: f32, old: -.inf, operand: -.inf, new: -.inf}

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
    known_as:
      - c10::Half
      - Eigen::half
      - sycl::detail::half_impl::half
      - float16 # CuPy's.
      - Kokkos::Experimental::Impl::floating_point_wrapper<__half>
      - Kokkos::Experimental::Impl::floating_point_wrapper<_Float16>
      - Kokkos::Experimental::Impl::floating_point_wrapper<sycl::detail::half_impl::half>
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
    known_as:
      - c10::BFloat16
      - Eigen::bfloat16
      - sycl::ext::oneapi::bfloat16
      - bfloat16
      - hip_bfloat16
      - __bf16
      - Kokkos::Experimental::Impl::floating_point_wrapper<__nv_bfloat16>
      - Kokkos::Experimental::Impl::floating_point_wrapper<__hip_bfloat16>
      - Kokkos::Experimental::Impl::floating_point_wrapper<sycl::ext::oneapi::bfloat16>
    header: half
    cpp:
      - {name: __nv_bfloat16, vendor: cuda, include: cuda_bf16.h}
      - {name: __hip_bfloat16, vendor: hip, include: hip/hip_bf16.h}
  f8_e4m3:
    doc: 8 bits with 3 of fraction, and no infinity.
    stored_as: u8
    computed_as: f32
    decode: float8_to_float(bits, float8::e4m3)
    encode: float_to_float8(value, float8::e4m3)
    largest: 448
    known_as: [__nv_fp8_e4m3, __hip_fp8_e4m3, c10::Float8_e4m3fn]
    packed_in: [__nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __hip_fp8x2_e4m3, __hip_fp8x4_e4m3]
  f8_e5m2:
    doc: The upper byte of a half.
    stored_as: u8
    computed_as: f32
    decode: float8_to_float(bits, float8::e5m2)
    encode: float_to_float8(value, float8::e5m2)
    largest: 57344
    known_as: [__nv_fp8_e5m2, __hip_fp8_e5m2, c10::Float8_e5m2]
    packed_in: [__nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __hip_fp8x2_e5m2, __hip_fp8x4_e5m2]
  f8_e4m3fnuz:
    doc: AMD's 8 bits with 3 of fraction, and no infinity or -0.
    stored_as: u8
    computed_as: f32
    decode: float8_to_float(bits, float8::e4m3fnuz)
    encode: float_to_float8(value, float8::e4m3fnuz)
    largest: 240
    known_as: [__hip_fp8_e4m3_fnuz, c10::Float8_e4m3fnuz]
    packed_in: [__hip_fp8x2_e4m3_fnuz, __hip_fp8x4_e4m3_fnuz]
  f8_e5m2fnuz:
    doc: AMD's 8 bits with 2 of fraction, and no infinity or -0.
    stored_as: u8
    computed_as: f32
    decode: float8_to_float(bits, float8::e5m2fnuz)
    encode: float_to_float8(value, float8::e5m2fnuz)
    largest: 57344
    known_as: [__hip_fp8_e5m2_fnuz, c10::Float8_e5m2fnuz]
    packed_in: [__hip_fp8x2_e5m2_fnuz, __hip_fp8x4_e5m2_fnuz]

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
  # What `atomic_span` and rows hand to sm_90's widest instructions. No vendor has a C++ type for them.
  f16x4: {kind: vector, element: f16, lanes: 4}
  f16x8: {kind: vector, element: f16, lanes: 8}
  bf16x4: {kind: vector, element: bf16, lanes: 4}
  bf16x8: {kind: vector, element: bf16, lanes: 8}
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

# What every type has, whatever its meaning. Instructions for these name the unsigned type of a width.
primitives:
  load: {doc: Reads the value.}
  store: {doc: Writes the value.}
  exchange: {doc: Writes the value and returns the old one., intrinsic: atomicExch}
  compare_exchange: {doc: Writes the value if the old one is as expected., intrinsic: atomicCAS}

# ---------------------------------------------------------------------------------------------------
# A file that is not found beside this one is taken from the generator, so a copy of this file works anywhere.
include:
  - spec/rewrites.yaml
  - spec/table_methods.yaml
  - spec/backends/cuda.yaml
  - spec/backends/hip.yaml
  - spec/backends/host.yaml
  - spec/backends/openmp.yaml
  - spec/backends/sycl.yaml
  - spec/index.yaml
  - spec/interop.yaml
  - spec/macros.yaml
