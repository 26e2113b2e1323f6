# yaml-language-server: $schema=../../spec.schema.json
#
# Goes with templates/backends/sycl. docs/spec-reference.md explains each key under "Back ends".
version: 1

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
      load: {operation: load, types: &widths [u32, u64], code: "ref.load(order)"}
      load_from_word: {operation: load, types: [u8, u16], code: "load_from_word<Call>(address)"}
      store: {operation: store, types: *widths, code: "ref.store(operand, order)"}
      exchange:
        operation: exchange
        types: *widths
        code: ref.exchange(operand, order)
      compare_exchange:
        operation: compare_exchange
        types: *widths
        code: ref.compare_exchange_strong(expected, operand, order, failure)
      add: {operation: add, types: &words [i32, u32, i64, u64], code: "ref.fetch_add(operand, order)"}
      and: {operation: and, types: *words, code: "ref.fetch_and(operand, order)"}
      or: {operation: or, types: *words, code: "ref.fetch_or(operand, order)"}
      xor: {operation: xor, types: *words, code: "ref.fetch_xor(operand, order)"}
      min: {operation: min, types: *words, code: "ref.fetch_min(operand, order)"}
      max: {operation: max, types: *words, code: "ref.fetch_max(operand, order)"}
      # SYCL does not say what a float minimum or maximum makes of NaNs and zeros, so the rewrites to integers serve.
      add_float:
        operation: add
        types: [f32, f64]
        code: ref.fetch_add(operand, order)
        where: [{flushes_subnormals: true}]
