// Times contenders against each other and prints the samples, one JSON object for each case.
#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

/// A target is the least acceptable ratio of a baseline's time to atomsmith's.
constexpr double no_target = 0;

/// The target for "takes at most this many percent longer".
constexpr double within_percent(double percent) { return 100 / (100 + percent); }

struct WrongResult : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws unless a scatter succeeded. It is a template because most suites do not include `scatter_status`.
template <class Status>
void require(const Status& status) {
  if (status.error() != decltype(status.error())::none) throw std::runtime_error(status.message());
}

struct Contender {
  /// Contenders that share a name are shapes of one baseline, and the report takes the fastest.
  std::string name;
  /// Does the work once and returns the microseconds that it took, or throws `WrongResult`.
  std::function<double()> run;
  double target = no_target;
  std::string shape = {};
};

/// Whether the command line's filter lets this case through. Ask before preparing its inputs.
bool selected(const std::string& name);

/// The first contender is atomsmith's, and the others are its baselines. Quick ones run more than
/// `fewest_rounds`, which may be 31 at most.
void measure(const std::string& name, std::size_t updates, const std::vector<Contender>& contenders,
             int fewest_rounds = 3);

/// Each suite defines this, and the harness supplies `main`.
void run_suite();

}  // namespace bench
