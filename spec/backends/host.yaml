# yaml-language-server: $schema=../../spec.schema.json
#
# Goes with templates/backends/host. docs/spec-reference.md explains each key under "Back ends".
version: 1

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
