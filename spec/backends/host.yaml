# yaml-language-server: $schema=../../spec.schema.json
#
# Goes with templates/backends/host. docs/spec-reference.md explains each key under "Back ends".
version: 2

backends:
  host:
    doc: CPUs, through the GNU builtins or `std::atomic_ref`.
    # Device passes define the CPU's macros too. The code here would build in them, and lose the scope.
    # The host's pass of CUDA and HIP likewise defines the GPU's macros.
    when: >-
      !(defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__) ||
      (!defined(__CUDA__) && !defined(__HIP__) &&
      (defined(__NVPTX__) || defined(__AMDGPU__) || defined(__SPIR__) || defined(__SPIRV__))))
    switches: {FORCE_PORTABLE: portable}
    targets:
      portable: {doc: Any C++20 compiler., when: "!defined(__GNUC__)"}
      gnu: {doc: GCC or clang on a CPU that is not listed., when: defined(__GNUC__)}
      gnu_locked:
        doc: A CPU with no compare-and-swap, such as Armv5 or Cortex-M0. The compiler's library serves every cell.
        when: defined(__GNUC__) && (__SIZEOF_POINTER__ < 8 || __GCC_ATOMIC_CHAR_LOCK_FREE < 2)
      gnu32:
        doc: A 32-bit CPU with no 8-byte compare-and-swap. The compiler's library serves those cells.
        when: >-
          defined(__GNUC__) && __SIZEOF_POINTER__ == 4 &&
          __GCC_ATOMIC_CHAR_LOCK_FREE == 2 && __GCC_ATOMIC_INT_LOCK_FREE == 2
        follows: gnu_locked
      gnu32_cas64:
        doc: A 32-bit CPU that has one, such as Armv7-A.
        when: defined(__GNUC__) && __SIZEOF_POINTER__ == 4 && __GCC_ATOMIC_LLONG_LOCK_FREE == 2
        follows: gnu32
      i686:
        doc: 32-bit x86 with floating-point registers, through which it moves 8 bytes at once.
        when: defined(__GNUC__) && defined(__i386__) && __GCC_ATOMIC_LLONG_LOCK_FREE == 2 && !defined(_SOFT_FLOAT)
        follows: gnu32_cas64
      x86_64: {when: defined(__GNUC__) && defined(__x86_64__), follows: gnu}
      x86_64_avx: {when: defined(__GNUC__) && defined(__x86_64__) && defined(__AVX__), follows: x86_64}
      aarch64: {when: defined(__GNUC__) && defined(__aarch64__), follows: gnu}
      aarch64_lse: {doc: Armv8.1., when: defined(__GNUC__) && defined(__ARM_FEATURE_ATOMICS), follows: aarch64}
      aarch64_lse2:
        doc: Armv8.4, which no predefined macro announces. Define `ATOMSMITH_HAVE_AARCH64_LSE2` to select it.
        when: defined(__GNUC__) && defined(__ARM_FEATURE_ATOMICS) && defined(ATOMSMITH_HAVE_AARCH64_LSE2)
        follows: aarch64_lse
      ppc64le:
        doc: Little-endian POWER8 and later.
        when: defined(__GNUC__) && defined(__powerpc64__) && defined(__LITTLE_ENDIAN__) && defined(_ARCH_PWR8)
        follows: gnu
      riscv32:
        doc: RISC-V with the A extension. The compiler's library serves 8-byte cells.
        when: defined(__GNUC__) && defined(__riscv_atomic) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
      riscv64:
        doc: 64-bit RISC-V with the A extension.
        when: >-
          defined(__GNUC__) && defined(__riscv_atomic) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ &&
          __riscv_xlen == 64
        follows: riscv32
    errors:
      unknown_target: this CPU is not among the targets of the spec
      too_wide: 16 byte atomics need x86_64 or AArch64 or POWER8 so give atomic_ref a lock_table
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
        where: &plain_pair [{since: [x86_64_avx, aarch64_lse2, ppc64le]}]
      store_128: {operation: store, types: [u128], code: "store_pair<Call::order>(address, operand)", where: *plain_pair}
      compare_exchange_128:
        operation: compare_exchange
        types: [u128]
        code: compare_exchange_pair<Call::order>(address, expected, operand)
        where: [{since: [x86_64, aarch64_lse]}, {since: [aarch64, ppc64le], loop: true}]

      # On a 32-bit CPU, an 8-byte cell fares otherwise than the narrow ones.
      narrow_load:
        operation: load
        types: &narrow [u8, u16, u32]
        code: __atomic_load_n(address, order)
        where: &narrow_move [{since: gnu32}, {since: gnu_locked, locked: true}]
      narrow_store:
        operation: store
        types: *narrow
        code: __atomic_store_n(address, operand, order)
        where: *narrow_move
      narrow_exchange:
        operation: exchange
        types: *narrow
        code: __atomic_exchange_n(address, operand, order)
        where: &narrow_update [{since: i686}, {since: gnu32, loop: true}, {since: gnu_locked, locked: true}]
      narrow_compare_exchange:
        operation: compare_exchange
        types: *narrow
        code: __atomic_compare_exchange_n(address, &expected, operand, false, order, failure)
        where: *narrow_update
      narrow_add:
        operation: add
        types: &narrow_integers [i8, u8, i16, u16, i32, u32]
        code: __atomic_fetch_add(address, operand, order)
        where: *narrow_update
      narrow_and:
        operation: and
        types: *narrow_integers
        code: __atomic_fetch_and(address, operand, order)
        where: &narrow_bitwise [{since: i686, forms: [store]}, {since: gnu32, loop: true}]
      narrow_or:
        operation: or
        types: *narrow_integers
        code: __atomic_fetch_or(address, operand, order)
        where: *narrow_bitwise
      narrow_xor:
        operation: xor
        types: *narrow_integers
        code: __atomic_fetch_xor(address, operand, order)
        where: *narrow_bitwise
      double_word_load:
        operation: load
        types: [u64]
        code: __atomic_load_n(address, order)
        where: &double_word
          - {since: i686}
          - {since: gnu32_cas64, loop: true}
          - {since: [gnu_locked, riscv32], locked: true}
      double_word_store:
        operation: store
        types: [u64]
        code: __atomic_store_n(address, operand, order)
        where: *double_word
      double_word_compare_exchange:
        operation: compare_exchange
        types: [u64]
        code: __atomic_compare_exchange_n(address, &expected, operand, false, order, failure)
        where: *double_word

      # RISC-V updates only whole words. For a narrower cell, the library updates the word around it.
      riscv_load:
        <<: &riscv32 {where: [{since: riscv32}]}
        operation: load
        types: *narrow
        code: load_fenced<Call::order>(address)
      riscv_load_d:
        <<: &riscv64 {where: [{since: riscv64}]}
        operation: load
        types: [u64]
        code: load_fenced<Call::order>(address)
      riscv_store: {<<: *riscv32, operation: store, types: *narrow, code: "store_fenced<Call::order>(address, operand)"}
      riscv_store_d: {<<: *riscv64, operation: store, types: [u64], code: "store_fenced<Call::order>(address, operand)"}
      lr_sc_w:
        operation: compare_exchange
        types: [u32]
        code: compare_exchange_reserved<Call::order>(address, expected, operand)
        where: [{since: riscv32, loop: true}]
      lr_sc_d:
        operation: compare_exchange
        types: [u64]
        code: compare_exchange_reserved<Call::order>(address, expected, operand)
        where: [{since: riscv64, loop: true}]
      amoswap_w: {<<: *riscv32, operation: exchange, types: [u32], amo: amoswap.w}
      amoadd_w: {<<: *riscv32, operation: add, types: [i32, u32], amo: amoadd.w}
      amoand_w: {<<: *riscv32, operation: and, types: [i32, u32], amo: amoand.w}
      amoor_w: {<<: *riscv32, operation: or, types: [i32, u32], amo: amoor.w}
      amoxor_w: {<<: *riscv32, operation: xor, types: [i32, u32], amo: amoxor.w}
      amomin_w: {<<: *riscv32, operation: min, types: [i32], amo: amomin.w}
      amomax_w: {<<: *riscv32, operation: max, types: [i32], amo: amomax.w}
      amominu_w: {<<: *riscv32, operation: min, types: [u32], amo: amominu.w}
      amomaxu_w: {<<: *riscv32, operation: max, types: [u32], amo: amomaxu.w}
      amoswap_d: {<<: *riscv64, operation: exchange, types: [u64], amo: amoswap.d}
      amoadd_d: {<<: *riscv64, operation: add, types: [i64, u64], amo: amoadd.d}
      amoand_d: {<<: *riscv64, operation: and, types: [i64, u64], amo: amoand.d}
      amoor_d: {<<: *riscv64, operation: or, types: [i64, u64], amo: amoor.d}
      amoxor_d: {<<: *riscv64, operation: xor, types: [i64, u64], amo: amoxor.d}
      amomin_d: {<<: *riscv64, operation: min, types: [i64], amo: amomin.d}
      amomax_d: {<<: *riscv64, operation: max, types: [i64], amo: amomax.d}
      amominu_d: {<<: *riscv64, operation: min, types: [u64], amo: amominu.d}
      amomaxu_d: {<<: *riscv64, operation: max, types: [u64], amo: amomaxu.d}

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
