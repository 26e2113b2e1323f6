// Deposits charged particles on a periodic grid, with the same bits on every run: `particle_deposition`.
//
// Float addition is not associative, so an ordinary atomic add gives sums that depend on which thread came
// first. `exact_sum` rounds only once, when it is read.

#include <atomsmith/exact_sum.hpp>
#include <random>

#include "support/program.hpp"

namespace as = atomsmith;

namespace {

constexpr unsigned side = 32;
constexpr unsigned cells = side * side;
using exact_cell = as::exact_sum<float, as::thread_scope_device>;

struct particle {
  float x;
  float y;
  float charge;
};

struct share {
  unsigned cell;
  float charge;
};

/// Cloud in cell: each of the four corners around a particle gets a share that grows with its nearness.
ATOMSMITH_HOST_DEVICE share share_of(particle p, unsigned corner) {
  const auto column = static_cast<unsigned>(p.x);
  const auto row = static_cast<unsigned>(p.y);
  const float right = p.x - static_cast<float>(column);
  const float up = p.y - static_cast<float>(row);
  const float weight = (corner % 2 == 1 ? right : 1 - right) * (corner / 2 == 1 ? up : 1 - up);
  return {(((row + corner / 2) % side) * side) + ((column + corner % 2) % side), p.charge * weight};
}

EXAMPLE_KERNEL void deposit(const particle* particles, std::size_t count, exact_cell* exact, float* plain) {
  for (std::size_t i = example::thread(); i < count; i += example::threads()) {
    for (unsigned corner = 0; corner < 4; ++corner) {
      const share part = share_of(particles[i], corner);
      exact[part.cell].add(part.charge);
      as::store_add(&plain[part.cell], part.charge, as::order::relaxed, as::scope::device);
    }
  }
}

/// Positions are multiples of 2^-8 and charges of 2^-20, so a `double` holds a cell's sum exactly.
std::vector<particle> make_particles(std::mt19937& random) {
  const auto draw = [&](unsigned steps, int exponent) {
    return std::ldexp(static_cast<float>(random() % steps), exponent);
  };
  std::vector<particle> particles(200'000);
  for (particle& p : particles) p = {draw(side << 8, -8), draw(side << 8, -8), draw(2U << 20, -20) - 1};
  return particles;
}

void particle_deposition(const example::arguments& arguments) {
  if (!arguments.empty()) throw example::bad_input("usage: particle_deposition");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run has the same particles.
  std::vector<particle> particles = make_particles(random);

  std::vector<double> expected(cells);
  for (const particle& p : particles) {
    for (unsigned corner = 0; corner < 4; ++corner) {
      const share part = share_of(p, corner);
      expected[part.cell] += part.charge;
    }
  }

  for (const example::shape grid : {example::whole_machine, example::shape{3, 251}, example::shape{8, 32}}) {
    std::shuffle(particles.begin(), particles.end(), random);
    example::buffer<particle> input(particles);
    example::buffer<exact_cell> exact(std::vector<exact_cell>(cells, exact_cell{}));
    example::buffer<float> plain(std::vector<float>(cells, 0));
    example::launch(grid, deposit, input.data(), particles.size(), exact.data(), plain.data());

    const std::vector<exact_cell> exact_sums = exact.read();
    const std::vector<float> plain_sums = plain.read();
    unsigned plain_misses = 0;
    for (unsigned cell = 0; cell < cells; ++cell) {
      const auto right = static_cast<float>(expected[cell]);
      example::require(exact_sums[cell].value() == right, "each cell holds its correctly rounded sum");
      if (plain_sums[cell] != right) ++plain_misses;
    }
    std::printf("%u blocks: exact_sum has the right bits in all %u cells; a float add misses them in %u\n",
                grid.blocks, cells, plain_misses);
  }
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, particle_deposition); }
