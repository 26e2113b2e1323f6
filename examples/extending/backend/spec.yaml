version: 2
extends: default
namespace: mylib
scopes:
  tile: {doc: Sixteen neighbouring threads., within: warp}
  thread: {within: tile}
operations:
  clear:
    doc: Clears the operand's bits.
    types: [u32, u64]
    result: old & ~operand
backends:
  cuda:
    targets:
      sm_103: {when: __CUDA_ARCH__ == 1030, follows: sm_100}
    scopes:
      tile: cta
  host:
    instructions:
      clear_lse: {operation: clear, types: [u32, u64], lse: ldclr, where: {since: aarch64_lse}}
      clear_x86:
        operation: clear
        types: [u32, u64]
        code: __atomic_fetch_and(address, ~operand, order)
        where: {since: x86_64, forms: [store]}
