# yaml-language-server: $schema=../../spec.schema.json
#
# Goes with templates/backends/hip. docs/spec-reference.md explains each key under "Back ends".
version: 2

backends:
  hip:
    doc: AMD GPUs, through clang's builtins.
    # On NVIDIA's platform HIP's headers define __HIP_DEVICE_COMPILE__ too.
    when: defined(__HIP_DEVICE_COMPILE__) && !defined(__CUDA_ARCH__)
    toolkit: 22
    # A target stands for a family: the chips and generic targets that have its instructions.
    targets:
      amdgcn:
        doc: Any AMD GPU that is not in a family below.
        when: defined(__AMDGCN__)
        aliases: [gfx600, gfx601, gfx602, gfx700, gfx701, gfx702, gfx703, gfx704, gfx705, gfx801, gfx802, gfx803,
                  gfx805, gfx810, gfx900, gfx902, gfx904, gfx906, gfx909, gfx90c, gfx9-generic, gfx1010, gfx1011,
                  gfx1012, gfx1013, gfx10-1-generic, gfx1310, gfx13-generic]
      gfx908: {when: defined(__gfx908__), follows: amdgcn}
      gfx90a: {when: defined(__gfx90a__), follows: amdgcn}
      gfx942:
        when: defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx9_4_generic__)
        follows: gfx90a
        aliases: [gfx940, gfx941, gfx9-4-generic]
      gfx950: {when: defined(__gfx950__), follows: gfx942}
      gfx1030:
        when: >-
          defined(__gfx1030__) || defined(__gfx1031__) || defined(__gfx1032__) || defined(__gfx1033__) ||
          defined(__gfx1034__) || defined(__gfx1035__) || defined(__gfx1036__) || defined(__gfx10_3_generic__)
        follows: amdgcn
        aliases: [gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036, gfx10-3-generic]
      gfx1100:
        when: defined(__GFX11__)
        follows: gfx1030
        aliases: [gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1152, gfx1153, gfx1154, gfx11-generic, gfx1170,
                  gfx1171, gfx1172, gfx11-7-generic]
      gfx1201:
        when: defined(__GFX12__)
        follows: gfx1100
        aliases: [gfx1200, gfx12-generic]
      gfx1250:
        when: defined(__gfx1250__) || defined(__gfx1251__) || defined(__gfx12_5_generic__)
        follows: gfx1201
        aliases: [gfx1251, gfx12-5-generic]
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

      # From gfx12 the float instructions are IEEE's minimumNumber and maximumNumber (RDNA4 ISA, 13.3). Earlier ones
      # turn a signalling NaN in the cell into the result, and lose the operand. Those, and gfx12's for shared
      # memory, also flush subnormals in a build that does. There the rewrites to integer instructions serve.
      min_f32:
        operation: min
        types: [f32]
        code: &float_min __scoped_atomic_fetch_min(address, operand, order, scope)
        emits: min_num_f32
        where: &selects_numbers
          - {since: gfx1201, spaces: [global], widest_scope: device, toolkit_from: 20}
          - {since: gfx1201, spaces: [device_memory], toolkit_from: 21}
      max_f32:
        operation: max
        types: [f32]
        code: &float_max __scoped_atomic_fetch_max(address, operand, order, scope)
        emits: max_num_f32
        where: *selects_numbers
      fminimum_num_f32:
        operation: fminimum_num
        types: [f32]
        code: *float_min
        emits: min_num_f32
        where: *selects_numbers
      fmaximum_num_f32:
        operation: fmaximum_num
        types: [f32]
        code: *float_max
        emits: max_num_f32
        where: *selects_numbers

      # On fine-grained memory, the float instructions of gfx908, gfx90a and gfx11 silently do nothing.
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
          # gfx908's instruction cannot return the old value.
          - {since: gfx908, spaces: [device_memory], forms: [store], toolkit_from: 21, flushes_subnormals: true}
      add_f64:
        operation: add
        types: [f64]
        code: __scoped_atomic_fetch_add(address, operand, order, scope)
        emits: add_f64
        where:
          - {since: [gfx90a, gfx1250], spaces: [shared]}
          - {since: [gfx942, gfx1250], widest_scope: device}
          - {since: [gfx942, gfx1250], spaces: [device_memory]}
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
