// Baselines on relaxed `cuda::atomic_ref`. They are compiled apart because its header is slow.
#pragma once

#include "scatter.cuh"

namespace bench::libcudacxx {

template <class T>
Kernel store_add();
template <class T>
Kernel fetch_add();
template <class T>
Kernel store_add_in_shared();
template <class T>
Kernel fetch_add_in_shared();
template <class T>
Kernel store_max();
template <class T>
Kernel fetch_max();
template <class T>
Kernel store_or();

}  // namespace bench::libcudacxx
