#include "measure.hpp"

#include <algorithm>
#include <cstdio>
#include <iomanip>
#include <iostream>
#include <regex>

namespace bench {
namespace {

constexpr int most_rounds = 31;
constexpr double microseconds_per_contender = 25'000;

std::regex filter;

struct Record {
  int repetitions = 1;
  std::vector<double> samples;
  std::string error;
};

void take_sample(const Contender& contender, Record& record) {
  try {
    record.samples.push_back(contender.run());
  } catch (const WrongResult& wrong) {
    record.error = wrong.what();
    record.repetitions = 0;
  }
}

/// The first run is thrown away, except to decide how many more there is time for.
Record warm_up(const Contender& contender, int fewest_rounds) {
  Record record;
  take_sample(contender, record);
  if (record.samples.empty()) return record;
  const double affordable = microseconds_per_contender / record.samples.front();
  record.repetitions = static_cast<int>(std::clamp<double>(affordable, fewest_rounds, most_rounds));
  record.samples.clear();
  return record;
}

void print(const Contender& contender, const Record& record) {
  std::cout << "{\"name\": " << std::quoted(contender.name) << ", \"shape\": " << std::quoted(contender.shape)
            << ", \"target\": " << contender.target << ", \"error\": " << std::quoted(record.error)
            << ", \"samples\": [";
  for (std::size_t i = 0; i < record.samples.size(); ++i) std::cout << (i ? ", " : "") << record.samples[i];
  std::cout << "]}";
}

}  // namespace

bool selected(const std::string& name) {
  if (!std::regex_search(name, filter)) return false;
  // Lets the driver name the case if it hangs or crashes.
  std::cout << "{\"started\": " << std::quoted(name) << "}" << std::endl;
  return true;
}

void measure(const std::string& name, std::size_t updates, const std::vector<Contender>& contenders,
             int fewest_rounds) {
  const std::size_t count = contenders.size();
  std::vector<Record> records(count);
  for (std::size_t i = 0; i < count; ++i) records[i] = warm_up(contenders[i], fewest_rounds);

  // Each round starts with another contender, so that drift and position favour nobody.
  for (int round = 0; round < most_rounds; ++round) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t i = (turn + static_cast<std::size_t>(round)) % count;
      if (round < records[i].repetitions) take_sample(contenders[i], records[i]);
    }
  }

  std::cout << "{\"name\": " << std::quoted(name) << ", \"updates\": " << updates << ", \"contenders\": [";
  for (std::size_t i = 0; i < count; ++i) {
    if (i) std::cout << ", ";
    print(contenders[i], records[i]);
  }
  std::cout << "]}" << std::endl;
}

}  // namespace bench

/// The one optional argument is a regular expression that picks cases by name.
int main(int argc, char** argv) {
  try {
    bench::filter.assign(argc > 1 ? argv[1] : "");
    bench::run_suite();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}
