// A Kokkos program on atomsmith: a wrapper of a `View` for kernels of your own, and a whole scatter on
// `View`s.

#include <Kokkos_Core.hpp>
#include <atomsmith/scatter.hpp>
#include <cstdio>

namespace as = atomsmith;

/// In place of a `View` with the `Atomic` trait, where nothing uses the result of `+=` and its likes.
template <class View>
struct reducing {
  using reference = as::atomic_ref<typename View::value_type, as::thread_scope_device, as::form::reduce_t>;

  View view;

  template <class... Indices>
  KOKKOS_FUNCTION reference operator()(Indices... indices) const {
    return reference(view(indices...));
  }
};

/// Where atomsmith finds the arrays of Kokkos's default space, in that space's order.
auto default_space() {
#if defined(KOKKOS_ENABLE_CUDA)
  return as::on_gpu{Kokkos::Cuda().cuda_stream()};
#elif defined(KOKKOS_ENABLE_HIP)
  return as::on_gpu{Kokkos::HIP().hip_stream()};
#else
  return as::on_cpu{};
#endif
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  constexpr int atoms = 1000, pairs_of_atom = 48, pairs = atoms * pairs_of_atom;
  using vectors = Kokkos::View<float* [3], Kokkos::LayoutLeft>;
  const Kokkos::View<int*> atom("atom", pairs);
  const vectors push("push", pairs), forces("forces", atoms);

  const reducing<vectors> sums{forces};
  Kokkos::parallel_for(
      pairs, KOKKOS_LAMBDA(int pair) {
        atom(pair) = pair / pairs_of_atom;
        for (int axis = 0; axis < 3; ++axis) {
          push(pair, axis) = static_cast<float>(atom(pair) + axis);
          sums(atom(pair), axis) += push(pair, axis);
        }
      });

  // The same sums once more, from the arrays.
  auto status =
      as::scatter_reduce<as::op::add>(default_space(), forces, atoms, atom, push, pairs, as::row_width{3});
  if (status.wait() != as::scatter_error::none) return std::puts(status.message()), 1;

  int wrong = 0;
  Kokkos::parallel_reduce(
      atoms,
      KOKKOS_LAMBDA(int k, int& count) {
        for (int axis = 0; axis < 3; ++axis)
          count += forces(k, axis) != static_cast<float>(2 * pairs_of_atom * (k + axis));
      },
      wrong);
  std::printf("%d of %d forces are wrong\n", wrong, 3 * atoms);
  return wrong != 0;
}
