// `policy::contended`: what it gains where updates collide, and what it costs where they do not.
#include "harness/libcudacxx.cuh"

namespace bench {
namespace {

using ContendedAdd = Store<op::add, contended>;

template <class T>
void store_add(const std::string& type, const Pattern& pattern, double target) {
  compare<Add<T>>(
      type + " store_add, contended", pattern,
      {{"atomsmith", in_global<ContendedAdd, T>}, {"atomicAdd", in_global<AtomicAdd, T>, target}});
}

template <class T>
void fetch_add(const std::string& type, const Pattern& pattern, double target) {
  compare<Add<T>>(type + " fetch_add, contended", pattern,
                  {{"atomsmith", in_global<Fetch<op::add, contended>, T>},
                   {"atomicAdd", in_global<Intrinsic<op::add>, T>, target}});
}

/// ptxas combines integer additions by itself when it can prove that the address is uniform.
template <class T>
void uniform_add(const std::string& type) {
  compare<Add<T>>(type + " store_add, contended, provably uniform", one_address(),
                  {{"atomsmith", at_uniform_address<ContendedAdd, T>},
                   {"no policy", at_uniform_address<Store<op::add>, T>},
                   {"atomicAdd", at_uniform_address<AtomicAdd, T>}});
}

template <class... Policies>
void store_max(const std::string& title) {
  const Entry ours{"atomsmith", in_global<Store<op::max, Policies...>, float>};
  const Entry theirs{"libcu++", in_global<Unread<Libcudacxx<op::max>>, float>, 100};
  for (const unsigned addresses : {1U, 256U}) {
    compare<Max<float>>(title, random_among(addresses), {ours, theirs});
    compare<RisingMax>(title + ", rising values", random_among(addresses, 4 * mega), {ours, theirs});
  }
}

template <class R, template <class...> class Form, class Op>
void cost_of_policy(const std::string& call, double percent) {
  using T = typename R::Value;
  for (const Pattern& pattern : {random_among(mega), one_per_thread()}) {
    compare<R>(call + ", contended", pattern,
               {{"atomsmith", in_global<Form<Op, contended>, T>},
                {"no policy", in_global<Form<Op>, T>, within_percent(percent)}});
  }
}

}  // namespace

void run_suite() {
  store_add<u32>("u32", one_address(), 28);
  store_add<float>("f32", one_address(), 28);
  fetch_add<u32>("u32", one_address(), 28);
  fetch_add<float>("f32", one_address(), no_target);
  store_add<float>("f32", sorted_runs(64, 0), 6.5);
  store_add<float>("f32", sorted_runs(64, 13), no_target);
  uniform_add<u32>("u32");
  uniform_add<float>("f32");

  compare<Add<float>>(
      "f32 store_add, contended", in_shared_memory(one_address()),
      {{"atomsmith", in_shared<ContendedAdd, float>}, {"atomicAdd", in_shared<AtomicAdd, float>, 10}});

  store_max<contended>("f32 store_max, contended");
  store_max<contended, read_cached>("f32 store_max, contended and read_cached");

  cost_of_policy<Add<u32>, Store, op::add>("u32 store_add", 5);
  cost_of_policy<Add<u32>, Fetch, op::add>("u32 fetch_add", 5);
  cost_of_policy<Add<float>, Store, op::add>("f32 store_add", 5);
  cost_of_policy<Min<i32>, Store, op::min>("i32 store_min", 15);
  cost_of_policy<Max<u32>, Store, op::max>("u32 store_max", 15);
  cost_of_policy<Max<float>, Store, op::max>("f32 store_max", 15);
}

}  // namespace bench
