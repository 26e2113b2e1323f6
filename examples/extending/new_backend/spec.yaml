version: 2
extends: default
namespace: mylib
backends:
  tiny:
    doc: A processor whose one read-modify-write is compare-and-swap.
    when: defined(TINY_PROCESSOR)
    targets:
      tiny1: {when: TINY_PROCESSOR >= 1}
    errors:
      unknown_target: TINY_PROCESSOR must be 1 or more
      too_wide: the tiny processor has no 16 byte atomics
    instructions:
      load: {operation: load, types: [u8, u16, u32, u64], code: "__atomic_load_n(address, order)"}
      swap_if:
        operation: compare_exchange
        types: [u32, u64]
        code: __atomic_compare_exchange_n(address, &expected, operand, false, order, order)
