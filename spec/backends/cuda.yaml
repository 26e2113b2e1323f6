# yaml-language-server: $schema=../../spec.schema.json
#
# Goes with templates/backends/cuda. docs/spec-reference.md explains each key under "Back ends".
version: 2

backends:
  cuda:
    doc: NVIDIA GPUs, through inline PTX.
    # OpenMP's pass for NVPTX also defines __CUDA_ARCH__, but has none of CUDA's functions.
    when: defined(__CUDA_ARCH__) && (defined(__CUDACC__) || defined(__CUDACC_RTC__) || defined(__CUDA__))
    toolkit: 13000
    targets:
      sm_70: {when: __CUDA_ARCH__ >= 700, aliases: [sm_72]}
      sm_75: {when: __CUDA_ARCH__ >= 750, follows: sm_70}
      sm_80: {when: __CUDA_ARCH__ >= 800, follows: sm_75}
      sm_86: {when: __CUDA_ARCH__ >= 860, follows: sm_80, aliases: [sm_87, sm_88]}
      sm_89: {when: __CUDA_ARCH__ >= 890, follows: sm_86}
      sm_90: {when: __CUDA_ARCH__ >= 900, follows: sm_89, aliases: [sm_90a]}
      sm_100:
        when: __CUDA_ARCH__ >= 1000
        follows: sm_90
        aliases: [sm_100a, sm_100f, sm_101, sm_101a, sm_101f, sm_103, sm_103a, sm_103f, sm_107, sm_107a, sm_107f,
                  sm_110, sm_110a, sm_110f]
      sm_120:
        when: __CUDA_ARCH__ >= 1200
        follows: sm_100
        aliases: [sm_120a, sm_120f, sm_121, sm_121a, sm_121f]
    scopes:
      system: sys
      device: gpu
      cluster: {name: cluster, since: sm_90}
      block: cta
    errors:
      unknown_target: atomics need sm_70 or newer
      too_wide: 16 byte atomics need sm_90 and CUDA 12_4 so give atomic_ref a lock_table
    errata:
      # No target is spared: the driver compiles the PTX of an older one for the GPU that it finds.
      lost_updates_in_cluster:
        doc: >-
          ptxas 12.9 and 13.0 make these a plain load and store there, which loses updates. PTX for an
          older target can meet such an address too, since it also runs on newer GPUs.
        instructions: [and.b64, or.b64, xor.b64, min.s64, min.u64, max.s64, max.u64]
        effect: misses_cluster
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

      add_32: {operation: add, types: [i32, u32], ptx: add.u32, fold: redux.sync.add.u32}
      add_64:
        operation: add
        types: [i64, u64]
        ptx: add.u64
        where: &loop_in_shared [{spaces: [global]}, {spaces: [shared], loop: true}]
      and_32: {operation: and, types: [i32, u32], ptx: and.b32, fold: redux.sync.and.b32}
      and_64: {operation: and, types: [i64, u64], ptx: and.b64, where: *loop_in_shared}
      or_32: {operation: or, types: [i32, u32], ptx: or.b32, fold: redux.sync.or.b32}
      or_64: {operation: or, types: [i64, u64], ptx: or.b64, where: *loop_in_shared}
      xor_32: {operation: xor, types: [i32, u32], ptx: xor.b32, fold: redux.sync.xor.b32}
      xor_64: {operation: xor, types: [i64, u64], ptx: xor.b64, where: *loop_in_shared}
      min_i32: {operation: min, types: [i32], ptx: min.s32, fold: redux.sync.min.s32}
      min_u32: {operation: min, types: [u32], ptx: min.u32, fold: redux.sync.min.u32}
      min_i64: {operation: min, types: [i64], ptx: min.s64, where: *loop_in_shared}
      min_u64: {operation: min, types: [u64], ptx: min.u64, where: *loop_in_shared}
      max_i32: {operation: max, types: [i32], ptx: max.s32, fold: redux.sync.max.s32}
      max_u32: {operation: max, types: [u32], ptx: max.u32, fold: redux.sync.max.u32}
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
      # From PTX 9.4. These serve policy::keep_subnormals, which rules out those above.
      add_noftz_f32:
        operation: add
        types: [f32]
        ptx: add.noftz.f32
        where: [{since: sm_90, toolkit_from: 13040, spaces: [global]}]
      add_noftz_f32x2:
        operation: add
        types: [f32x2]
        ptx: add.noftz.v2.f32
        where: &unflushed_vector [{since: sm_90, toolkit_from: 13040, spaces: [global], forms: [store]}]
      add_noftz_f32x4: {operation: add, types: [f32x4], ptx: add.noftz.v4.f32, where: *unflushed_vector}

      add_f16x4:
        operation: add
        types: [f16x4]
        ptx: add.noftz.v2.f16x2
        where: &halves [{since: sm_90, toolkit_from: 12010, spaces: [global], forms: [store]}]
      # In shared memory eight halves are a loop on the whole, which takes the `cas.b128` of CUDA 12.4.
      add_f16x8:
        operation: add
        types: [f16x8]
        ptx: add.noftz.v4.f16x2
        where: &eight [{since: sm_90, toolkit_from: 12040, spaces: [global], forms: [store]}]
      add_bf16x4: {operation: add, types: [bf16x4], ptx: add.noftz.v2.bf16x2, where: *halves}
      add_bf16x8: {operation: add, types: [bf16x8], ptx: add.noftz.v4.bf16x2, where: *eight}
      # The PTX ISA does not spell out how these treat NaN and zeros. tests/scenarios/span.cpp holds them to
      # the formulas, apart from a NaN's payload, for every value against zeros, subnormals, infinities and NaNs.
      min_f16x2: {operation: min, types: [f16x2], ptx: min.noftz.v2.f16, where: *halves}
      min_f16x4: {operation: min, types: [f16x4], ptx: min.noftz.v2.f16x2, where: *halves}
      min_f16x8: {operation: min, types: [f16x8], ptx: min.noftz.v4.f16x2, where: *eight}
      min_bf16x2: {operation: min, types: [bf16x2], ptx: min.noftz.v2.bf16, where: *halves}
      min_bf16x4: {operation: min, types: [bf16x4], ptx: min.noftz.v2.bf16x2, where: *halves}
      min_bf16x8: {operation: min, types: [bf16x8], ptx: min.noftz.v4.bf16x2, where: *eight}
      max_f16x2: {operation: max, types: [f16x2], ptx: max.noftz.v2.f16, where: *halves}
      max_f16x4: {operation: max, types: [f16x4], ptx: max.noftz.v2.f16x2, where: *halves}
      max_f16x8: {operation: max, types: [f16x8], ptx: max.noftz.v4.f16x2, where: *eight}
      max_bf16x2: {operation: max, types: [bf16x2], ptx: max.noftz.v2.bf16, where: *halves}
      max_bf16x4: {operation: max, types: [bf16x4], ptx: max.noftz.v2.bf16x2, where: *halves}
      max_bf16x8: {operation: max, types: [bf16x8], ptx: max.noftz.v4.bf16x2, where: *eight}
