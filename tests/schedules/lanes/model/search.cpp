// A depth-first search, which visits each state once.
#include "search.hpp"

#include <unordered_set>

#include "machine.hpp"

namespace schedules {
namespace {

/// Such as `2` for an access of thread 2, and `{013}` for a meeting of three lanes.
std::string describe(Move move) {
  if (move.threads == 0) return "(time passes)";
  std::string threads;
  for (int thread = 0; thread < most_threads; ++thread) {
    if (move.threads >> thread & 1) threads += char('0' + thread);
  }
  return move.step == Step::meeting ? "{" + threads + "}" : threads;
}

class Search {
 public:
  explicit Search(const Program& program) : program_(program) {}

  Outcome run() {
    machine::start(program_);
    if (const char* finding = explore()) outcome_.finding = finding;
    for (const Move move : path_) outcome_.schedule += " " + describe(move);
    outcome_.states = visited_.size();
    return outcome_;
  }

 private:
  static constexpr std::size_t longest_schedule = 500;

  /// Gives the first finding from here on, and then leaves its schedule in `path_`.
  const char* explore() {
    if (machine::state().finding) return machine::state().finding;
    if (path_.size() > longest_schedule) return "the threads never end";
    if (!visited_.insert(machine::hash_of_state()).second) return nullptr;

    const std::vector<Move> moves = machine::possible_moves();
    if (moves.empty()) return judge_ending();
    const machine::Snapshot here;
    for (const Move& move : moves) {
      if (&move != &moves.front()) here.restore();
      path_.push_back(move);
      machine::make(move);
      if (const char* finding = explore()) return finding;
      path_.pop_back();
    }
    return nullptr;
  }

  const char* judge_ending() {
    if (machine::state().writes < outcome_.fewest_writes) outcome_.fewest_writes = machine::state().writes;
    return program_.is_right() ? nullptr : "a wrong result";
  }

  const Program& program_;
  std::unordered_set<std::uint64_t> visited_;
  std::vector<Move> path_;
  Outcome outcome_;
};

}  // namespace

Outcome search(const Program& program) { return Search(program).run(); }

}  // namespace schedules
