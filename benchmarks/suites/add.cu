// Addition without a policy, beside both of the vendor's interfaces.
#include "harness/libcudacxx.cuh"

namespace bench {
namespace {

constexpr double level = within_percent(3);

template <class T>
void add_in_global(const std::string& type, const Pattern& pattern, double store_over_libcudacxx) {
  compare<Add<T>>(type + " store_add", pattern,
                  {{"atomsmith", in_global<Store<op::add>, T>},
                   {"atomicAdd", in_global<AtomicAdd, T>, level},
                   {"libcu++", in_global<Unread<Libcudacxx<op::add>>, T>, store_over_libcudacxx}});
  compare<Add<T>>(type + " fetch_add", pattern,
                  {{"atomsmith", in_global<Fetch<op::add>, T>},
                   {"atomicAdd", in_global<Intrinsic<op::add>, T>, level},
                   {"libcu++", in_global<Libcudacxx<op::add>, T>}});
}

template <class T>
void add_in_shared(const std::string& type, const Pattern& pattern) {
  compare<Add<T>>(type + " store_add", pattern,
                  {{"atomsmith", in_shared<Store<op::add>, T>},
                   {"atomicAdd", in_shared<AtomicAdd, T>, level},
                   {"libcu++", in_shared<Unread<Libcudacxx<op::add, cuda::thread_scope_block>>, T>}});
  compare<Add<T>>(type + " fetch_add", pattern,
                  {{"atomsmith", in_shared<Fetch<op::add>, T>},
                   {"atomicAdd", in_shared<Intrinsic<op::add>, T>, level},
                   {"libcu++", in_shared<Libcudacxx<op::add, cuda::thread_scope_block>, T>}});
}

template <class T>
void add(const std::string& type) {
  add_in_global<T>(type, one_address(mega), no_target);
  add_in_global<T>(type, random_among(256), no_target);
  add_in_global<T>(type, random_among(mega), 1.25);
  add_in_global<T>(type, one_per_thread(), 1.25);
  for (const Pattern& pattern : {one_address(), random_among(256), one_per_thread()}) {
    add_in_shared<T>(type, in_shared_memory(pattern));
  }
}

}  // namespace

void run_suite() {
  add<u32>("u32");
  add<float>("f32");
}

}  // namespace bench
