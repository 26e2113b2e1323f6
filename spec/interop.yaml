# yaml-language-server: $schema=../spec.schema.json
#
# interop.hpp. A scope that a library lacks maps to the next wider one.
version: 2

interop:
  std:
    doc: the standard library
    include: atomic
    when: "!defined(__HIPCC_RTC__)" # It declares parts of `std` itself, which the real headers clash with.
    orders:
      relaxed: std::memory_order_relaxed
      acquire: std::memory_order_acquire
      release: std::memory_order_release
      acq_rel: std::memory_order_acq_rel
      seq_cst: std::memory_order_seq_cst
  libcudacxx:
    doc: libcu++
    include: cuda/atomic
    orders:
      relaxed: cuda::memory_order_relaxed
      acquire: cuda::memory_order_acquire
      release: cuda::memory_order_release
      acq_rel: cuda::memory_order_acq_rel
      seq_cst: cuda::memory_order_seq_cst
    scopes:
      system: cuda::thread_scope_system
      device: cuda::thread_scope_device
      block: cuda::thread_scope_block
      thread: cuda::thread_scope_thread
  sycl:
    doc: SYCL
    include: sycl/sycl.hpp
    when: defined(SYCL_LANGUAGE_VERSION)
    orders:
      relaxed: ::sycl::memory_order::relaxed
      acquire: ::sycl::memory_order::acquire
      release: ::sycl::memory_order::release
      acq_rel: ::sycl::memory_order::acq_rel
      seq_cst: ::sycl::memory_order::seq_cst
    scopes:
      system: ::sycl::memory_scope::system
      device: ::sycl::memory_scope::device
      block: ::sycl::memory_scope::work_group
      warp: ::sycl::memory_scope::sub_group
      thread: ::sycl::memory_scope::work_item
  nvcc:
    doc: the `__nv_atomic_*` builtins of nvcc 12.8 and later
    when: defined(__CUDACC__) && defined(__CUDACC_VER_MAJOR__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
    orders:
      relaxed: __NV_ATOMIC_RELAXED
      acquire: __NV_ATOMIC_ACQUIRE
      release: __NV_ATOMIC_RELEASE
      acq_rel: __NV_ATOMIC_ACQ_REL
      seq_cst: __NV_ATOMIC_SEQ_CST
    scopes:
      system: __NV_THREAD_SCOPE_SYSTEM
      device: __NV_THREAD_SCOPE_DEVICE
      cluster: __NV_THREAD_SCOPE_CLUSTER
      block: __NV_THREAD_SCOPE_BLOCK
      thread: __NV_THREAD_SCOPE_THREAD
  gnu:
    doc: the `__atomic_*` builtins of GCC and clang
    when: defined(__ATOMIC_RELAXED)
    orders: &gnu_orders
      relaxed: __ATOMIC_RELAXED
      acquire: __ATOMIC_ACQUIRE
      release: __ATOMIC_RELEASE
      acq_rel: __ATOMIC_ACQ_REL
      seq_cst: __ATOMIC_SEQ_CST
  clang:
    doc: the `__scoped_atomic_*` builtins of clang 18 and later
    when: defined(__MEMORY_SCOPE_SYSTEM)
    orders: *gnu_orders
    scopes:
      system: __MEMORY_SCOPE_SYSTEM
      device: __MEMORY_SCOPE_DEVICE
      block: __MEMORY_SCOPE_WRKGRP
      warp: __MEMORY_SCOPE_WVFRNT
      thread: __MEMORY_SCOPE_SINGLE
  hip:
    doc: the `__hip_atomic_*` builtins of clang
    when: defined(__HIP_MEMORY_SCOPE_SYSTEM)
    orders: *gnu_orders
    scopes:
      system: __HIP_MEMORY_SCOPE_SYSTEM
      device: __HIP_MEMORY_SCOPE_AGENT
      block: __HIP_MEMORY_SCOPE_WORKGROUP
      warp: __HIP_MEMORY_SCOPE_WAVEFRONT
      thread: __HIP_MEMORY_SCOPE_SINGLETHREAD
