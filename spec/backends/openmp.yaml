# yaml-language-server: $schema=../../spec.schema.json
#
# Goes with templates/backends/openmp. docs/spec-reference.md explains each key under "Back ends".
version: 2

backends:
  openmp:
    doc: NVIDIA and AMD GPUs in clang's OpenMP `target` regions.
    # A pass that offloads to a CPU has the same macros as the host's, and the host's code is right for it.
    when: >-
      defined(_OPENMP) && (defined(__NVPTX__) || defined(__AMDGCN__)) && !defined(__CUDA__) && !defined(__HIP__)
    borrows: [cuda, hip]
    errors:
      unknown_target: atomics in a target region need sm_70 or newer
