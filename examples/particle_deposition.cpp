// Deposits charged particles on a periodic grid, with the same bits on every run: `particle_deposition`.
//
// Float addition is not associative, so an ordinary atomic add gives sums that depend on which thread came
// first. `fixed_sum` rounds each term to a fixed unit instead, and adds those exactly.

#include <atomsmith/fixed_sum.hpp>
#include <atomsmith/row.hpp>
#include <random>

#include "support/program.hpp"

namespace as = atomsmith;

namespace {

constexpr unsigned side = 32;
constexpr unsigned cells = side * side;
/// The magnitudes of a cell's shares add up to less than 2^10.
using fixed_cell = as::fixed_sum<float, 10>;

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

EXAMPLE_KERNEL void deposit(const particle* particles, std::size_t count, fixed_cell* fixed, float* plain) {
  for (std::size_t i = example::thread(); i < count; i += example::threads()) {
    const particle p = particles[i];
    float charges[4];
    for (unsigned corner = 0; corner < 4; ++corner) charges[corner] = share_of(p, corner).charge;
    // The first corner decides the other three, so it is the row's key.
    const auto cell = [=](int corner) { return share_of(p, static_cast<unsigned>(corner)).cell; };
    as::reduce_row<as::op::add>([=](int corner) { return fixed + cell(corner); }, charges, as::key(cell(0)));
    as::reduce_row<as::op::add>([=](int corner) { return plain + cell(corner); }, charges, as::key(cell(0)));
  }
}

/// Positions are multiples of 2^-8 and charges of 2^-20, so no share is finer than the unit of `fixed_cell`,
/// 2^-41.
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
    example::buffer<fixed_cell> fixed(std::vector<fixed_cell>(cells, fixed_cell{}));
    example::buffer<float> plain(std::vector<float>(cells, 0));
    example::launch(grid, deposit, input.data(), particles.size(), fixed.data(), plain.data());

    const std::vector<fixed_cell> fixed_sums = fixed.read();
    const std::vector<float> plain_sums = plain.read();
    unsigned plain_misses = 0;
    for (unsigned cell = 0; cell < cells; ++cell) {
      const auto right = static_cast<float>(expected[cell]);
      example::require(fixed_sums[cell].value() == right, "each cell holds its correctly rounded sum");
      if (plain_sums[cell] != right) ++plain_misses;
    }
    std::printf("%u blocks: fixed_sum has the right bits in all %u cells; a float add misses them in %u\n",
                grid.blocks, cells, plain_misses);
  }
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, particle_deposition); }
