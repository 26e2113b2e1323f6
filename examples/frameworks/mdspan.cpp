// An `mdspan` accessor whose `+=` is `reduce_add`, and a whole scatter on `mdspan`s. It uses libcu++'s, which
// works on the host and in kernels from C++17 on.

#include <atomsmith/scatter.hpp>
#include <cuda/std/mdspan>

#include "../support/program.hpp"

namespace as = atomsmith;

namespace {

template <class T>
struct reducing_accessor {
  using element_type = T;
  using reference = as::atomic_ref<T, as::thread_scope_device, as::form::reduce_t>;
  using data_handle_type = T*;
  using offset_policy = reducing_accessor;

  ATOMSMITH_HOST_DEVICE reference access(T* data, std::size_t i) const { return reference(data[i]); }
  ATOMSMITH_HOST_DEVICE T* offset(T* data, std::size_t i) const { return data + i; }
};

template <class Accessor = cuda::std::default_accessor<float>>
using columns = cuda::std::mdspan<float, cuda::std::dextents<int, 2>, cuda::std::layout_left, Accessor>;

constexpr int pixels = 500, samples_of_pixel = 40, samples = pixels * samples_of_pixel, colours = 3;

EXAMPLE_KERNEL void shade(int* pixel, columns<> light, columns<reducing_accessor<float>> image) {
  for (auto i = static_cast<int>(example::thread()); i < samples; i += static_cast<int>(example::threads())) {
    pixel[i] = i / samples_of_pixel;
    for (int colour = 0; colour < colours; ++colour) {
      light(i, colour) = static_cast<float>(pixel[i] + colour);
      image(pixel[i], colour) += light(i, colour);
    }
  }
}

void mdspan(const example::arguments&) {
  example::buffer<int> pixel{std::vector<int>(samples)};
  example::buffer<float> light{std::vector<float>(samples * colours)},
      image{std::vector<float>(pixels * colours)};
  const columns<> terms(light.data(), samples, colours);
  example::launch(example::whole_machine, shade, pixel.data(), terms,
                  columns<reducing_accessor<float>>(image.data(), pixels, colours));

  // The same sums once more, from the arrays.
#ifdef __CUDACC__
  const as::on_gpu where;
#else
  const as::on_cpu where;
#endif
  auto status = as::scatter_reduce<as::op::add>(where, columns<>(image.data(), pixels, colours), pixels,
                                                pixel.data(), terms, samples, as::row_width{colours});
  example::require(status.wait() == as::scatter_error::none, "the scatter succeeds");

  std::vector<float> sums = image.read();
  const columns<> found(sums.data(), pixels, colours);
  for (int k = 0; k < pixels * colours; ++k) {
    const int row = k / colours, colour = k % colours;
    example::require(found(row, colour) == static_cast<float>(2 * samples_of_pixel * (row + colour)),
                     "each sum is right");
  }
  std::printf("all %d sums are right\n", pixels * colours);
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, mdspan); }
