// The backward pass of Gaussian splatting: `splatting`.
//
// Each pixel adds six gradients to each Gaussian that covers it. Neighbouring pixels walk through the same
// list of Gaussians, so a warp's lanes all want the same six cells at once. `reduce_row` folds their values
// and updates each cell once.

#include <atomsmith/row.hpp>
#include <cmath>
#include <random>

#include "support/program.hpp"

namespace as = atomsmith;

namespace {

constexpr int tile_side = 16;
constexpr int tiles_across = 16;
constexpr int tiles = tiles_across * tiles_across;
constexpr std::size_t tile_pixels = std::size_t{tile_side} * tile_side;
constexpr std::size_t gaussian_count = 2000;

struct gaussian {
  int x;
  int y;
  /// It is cut off at three times this.
  int radius;
  float colour[3];
};

struct scene {
  const gaussian* gaussians;
  /// The Gaussians that touch tile `t` are `listed[starts[t]]` up to `listed[starts[t + 1]]`.
  const std::size_t* starts;
  const std::size_t* listed;
};

/// How the loss changes with a Gaussian's red, green and blue, and then with its x, y and radius.
using gradients = float[6];

/// Pixels are numbered tile by tile. Returns false if the Gaussian does not cover this one.
ATOMSMITH_HOST_DEVICE bool gradients_at(std::size_t pixel, const gaussian& g, gradients& out) {
  const auto tile = static_cast<int>(pixel / tile_pixels);
  const auto within = static_cast<int>(pixel % tile_pixels);
  const int x = (tile % tiles_across * tile_side) + (within % tile_side);
  const int y = (tile / tiles_across * tile_side) + (within / tile_side);
  const int squared = ((x - g.x) * (x - g.x)) + ((y - g.y) * (y - g.y));
  if (squared > 9 * g.radius * g.radius) return false;

  // A trainer would read these from the difference between its picture and a photograph.
  const float by_pixel[3] = {static_cast<float>(x % 7) - 3, static_cast<float>(y % 5) - 2, 1};
  const auto variance = static_cast<float>(g.radius * g.radius);
  const float weight = expf(-0.5F * static_cast<float>(squared) / variance);
  float by_exponent = 0;
  for (int channel = 0; channel < 3; ++channel) {
    out[channel] = weight * by_pixel[channel];
    by_exponent += out[channel] * g.colour[channel];
  }
  out[3] = by_exponent * static_cast<float>(x - g.x) / variance;
  out[4] = by_exponent * static_cast<float>(y - g.y) / variance;
  out[5] = by_exponent * static_cast<float>(squared) / (variance * static_cast<float>(g.radius));
  return true;
}

EXAMPLE_KERNEL void backward(scene in, float* by_colour, float* by_shape) {
  for (std::size_t pixel = example::thread(); pixel < tiles * tile_pixels; pixel += example::threads()) {
    const std::size_t tile = pixel / tile_pixels;
    for (std::size_t i = in.starts[tile]; i < in.starts[tile + 1]; ++i) {
      const std::size_t g = in.listed[i];
      gradients values = {};
      const bool covered = gradients_at(pixel, in.gaussians[g], values);
      const auto cell = [=](int k) { return k < 3 ? by_colour + (3 * g) + k : by_shape + (3 * g) + (k - 3); };
      // With `if (covered)`, the other lanes could not help with the folding.
      as::reduce_row<as::op::add>(cell, values, as::key(g), as::only_if(covered));
    }
  }
}

bool touches(const gaussian& g, int tile) {
  const auto is_near = [&](int centre, int first) {
    return centre + (3 * g.radius) >= first && centre - (3 * g.radius) < first + tile_side;
  };
  return is_near(g.x, tile % tiles_across * tile_side) && is_near(g.y, tile / tiles_across * tile_side);
}

std::vector<gaussian> make_gaussians() {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run has the same scene.
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  const auto shade = [&] { return static_cast<float>(below(256)) / 255; };
  constexpr unsigned side = tiles_across * tile_side;
  std::vector<gaussian> gaussians(gaussian_count);
  for (gaussian& g : gaussians) g = {below(side), below(side), 1 + below(6), {shade(), shade(), shade()}};
  return gaussians;
}

void splatting(const example::arguments& arguments) {
  if (!arguments.empty()) throw example::bad_input("usage: splatting");
  const std::vector<gaussian> gaussians = make_gaussians();
  std::vector<std::size_t> starts{0};
  std::vector<std::size_t> listed;
  for (int tile = 0; tile < tiles; ++tile) {
    for (std::size_t g = 0; g < gaussian_count; ++g) {
      if (touches(gaussians[g], tile)) listed.push_back(g);
    }
    starts.push_back(listed.size());
  }

  example::buffer<gaussian> all(gaussians);
  example::buffer<std::size_t> tile_starts(starts);
  example::buffer<std::size_t> tile_lists(listed);
  example::buffer<float> by_colour(std::vector<float>(3 * gaussian_count, 0));
  example::buffer<float> by_shape(std::vector<float>(3 * gaussian_count, 0));
  example::launch(example::whole_machine, backward, scene{all.data(), tile_starts.data(), tile_lists.data()},
                  by_colour.data(), by_shape.data());

  std::vector<double> expected(6 * gaussian_count);
  std::size_t covered = 0;
  for (std::size_t pixel = 0; pixel < tiles * tile_pixels; ++pixel) {
    for (std::size_t i = starts[pixel / tile_pixels]; i < starts[(pixel / tile_pixels) + 1]; ++i) {
      gradients values;
      if (!gradients_at(pixel, gaussians[listed[i]], values)) continue;
      for (std::size_t k = 0; k < 6; ++k) expected[(6 * listed[i]) + k] += values[k];
      ++covered;
    }
  }
  const std::vector<float> sums[] = {by_colour.read(), by_shape.read()};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const float sum = sums[i % 6 / 3][(i / 6 * 3) + (i % 3)];
    example::require(std::abs(sum - expected[i]) < 2e-3, "each gradient is right but for rounding");
  }
  std::printf("%zu rows of 6 gradients went to %zu Gaussians\n", covered, gaussian_count);
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, splatting); }
