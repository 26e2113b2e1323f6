# yaml-language-server: $schema=../../spec.schema.json
#
# Goes with templates/backends/sycl. docs/spec-reference.md explains each key under "Back ends".
version: 2

backends:
  sycl:
    doc: SYCL 2020 kernels under Intel's DPC++, through `sycl::atomic_ref`.
    when: defined(__SYCL_DEVICE_ONLY__)
    targets:
      spirv:
        doc: Any device that takes SPIR-V. A cell counts as native if it is one instruction on Intel's Data Center GPU Max.
        when: defined(__SPIR__) || defined(__SPIRV__)
        aliases: [spir64, spir64_gen, spir64_x86_64]
    scopes:
      system: {name: system}
      device: {name: device}
      block: {name: work_group}
      warp: {name: sub_group}
      thread: {name: work_item}
    errors:
      unknown_target: SYCL atomics need a SPIRV target such as spir64
      too_wide: SYCL has no 16 byte atomics so give atomic_ref a lock_table
    instructions:
      load: {operation: load, types: [u32], code: &load ref.load(order)}
      load_64:
        operation: load
        types: [u64]
        code: *load
        # In local memory, compare-and-swap is the only instruction for 8 bytes.
        where: &loop_in_shared [{spaces: [global]}, {spaces: [shared], loop: true}]
      load_from_word: {operation: load, types: [u8, u16], code: "load_from_word<Call>(address)"}
      store: {operation: store, types: [u32], code: &store "ref.store(operand, order)"}
      store_64: {operation: store, types: [u64], code: *store, where: *loop_in_shared}
      exchange: {operation: exchange, types: [u32], code: &exchange "ref.exchange(operand, order)"}
      exchange_64: {operation: exchange, types: [u64], code: *exchange, where: *loop_in_shared}
      compare_exchange:
        operation: compare_exchange
        types: [u32, u64]
        code: ref.compare_exchange_strong(expected, operand, order, failure)
      add: {operation: add, types: [i32, u32], code: &add "ref.fetch_add(operand, order)"}
      add_64: {operation: add, types: [i64, u64], code: *add, where: *loop_in_shared}
      and: {operation: and, types: [i32, u32], code: &and "ref.fetch_and(operand, order)"}
      and_64: {operation: and, types: [i64, u64], code: *and, where: *loop_in_shared}
      or: {operation: or, types: [i32, u32], code: &or "ref.fetch_or(operand, order)"}
      or_64: {operation: or, types: [i64, u64], code: *or, where: *loop_in_shared}
      xor: {operation: xor, types: [i32, u32], code: &xor "ref.fetch_xor(operand, order)"}
      xor_64: {operation: xor, types: [i64, u64], code: *xor, where: *loop_in_shared}
      min: {operation: min, types: [i32, u32], code: &min "ref.fetch_min(operand, order)"}
      min_64: {operation: min, types: [i64, u64], code: *min, where: *loop_in_shared}
      max: {operation: max, types: [i32, u32], code: &max "ref.fetch_max(operand, order)"}
      max_64: {operation: max, types: [i64, u64], code: *max, where: *loop_in_shared}
      # SYCL does not say what a float minimum or maximum makes of NaNs and zeros, so the rewrites to integers serve.
      add_float:
        operation: add
        types: [f32, f64]
        code: *add
        where: [{spaces: [global], flushes_subnormals: true}, {spaces: [shared], flushes_subnormals: true, loop: true}]
