// Hands every case to Catch2.
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <cstdio>
#include <cstdlib>

#include "harness/cases.hpp"
#include "harness/platform.hpp"
#include "harness/report.hpp"

namespace {

const std::vector<suite::Case>& cases = suite::all_cases();
std::size_t running = 0;
Catch::Counts outcomes;

class Tally : public Catch::EventListenerBase {
 public:
  using EventListenerBase::EventListenerBase;

  void testCaseEnded(const Catch::TestCaseStats& stats) override { outcomes += stats.totals.testCases; }
};

class Invoker : public Catch::ITestInvoker {
 public:
  explicit Invoker(std::size_t index) : index_(index) {}

  void invoke() const override {
    running = index_;
    suite::run_case(cases[index_]);
  }

 private:
  std::size_t index_;
};

}  // namespace

CATCH_REGISTER_LISTENER(Tally)

void suite::check(bool passed, const std::string& message, Place place) {
  if (passed) {
    SUCCEED(message);
  } else if (has_room_for_failure()) {
    FAIL_CHECK(cases[running].name << ": " << place.file << ':' << place.line << ": " << message);
  }
}

void suite::skip(const std::string& reason) {
  SKIP(cases[running].name << ": " << reason);
  std::abort();  // SKIP throws.
}

void suite::fault(const char* cause) {
  std::printf("FAILED: %s: %s\n", cases[running].name.c_str(), cause);
  if (running + 1 < cases.size()) std::printf("continue with --from %zu\n", running + 1);
  conclude(outcomes.passed, outcomes.failed + 1, outcomes.skipped);
  std::fflush(stdout);
  std::_Exit(1);  // Cleaning up would wait for a hung kernel.
}

int main(int argc, char** argv) {
  using Catch::Clara::Opt;
  Catch::Session session;
  bool brief = false;
  std::size_t first = 0;
  session.cli(session.cli() | Opt(brief)["--brief"]("fewer repetitions, for sanitizers and emulators") |
              Opt(first, "index")["--from"]("leave out the cases before this one"));
  session.configData().runOrder = Catch::TestRunOrder::Declared;
  if (const int status = session.applyCommandLine(argc, argv)) return status;
  suite::set_brief(brief);

  std::vector<std::string> tags(cases.size());  // Catch2 may keep references to these.
  for (std::size_t i = first; i < cases.size(); ++i) {
    tags[i] = '[' + cases[i].tag + ']';
    const Catch::AutoReg registered(Catch::Detail::make_unique<Invoker>(i), {__FILE__, __LINE__}, {},
                                    {cases[i].name, tags[i]});
  }
  const int status = session.run();
  if (outcomes.total() == 0) return status;
  return suite::conclude(outcomes.passed, outcomes.failed, outcomes.skipped);
}
