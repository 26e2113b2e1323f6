# yaml-language-server: $schema=../spec.schema.json
#
# index.hpp. Formulas see this `thread` among its block's `threads`, this `block` among the grid's
# `blocks`, the `lanes` of a full warp, and the `warps` of a block.
version: 2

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
