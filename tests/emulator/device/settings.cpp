#include <cstdlib>

#include "basics.hpp"
#include "emulator.hpp"

namespace emulator {
namespace {

void read_variable(const std::string& name, u64& setting, u64 least) {
  const std::string variable = "ATOMSMITH_EMULATOR_" + name;
  const char* const text = std::getenv(variable.c_str());
  if (text == nullptr) return;
  char* end = nullptr;
  setting = std::strtoull(text, &end, 0);
  if (end != text && *end == '\0' && setting >= least) return;
  std::fprintf(stderr, "emulator: %s must be a whole number from %d up\n", variable.c_str(),
               static_cast<int>(least));
  std::exit(2);
}

Settings from_environment() {
  Settings found;
  read_variable("SEED", found.seed, 0);
  read_variable("LIMIT", found.limit, 1);
  read_variable("PROCESSORS", found.processors, 1);
  read_variable("COUNT", found.count, 0);
  return found;
}

}  // namespace

Settings& settings() {
  static Settings current = from_environment();
  return current;
}

}  // namespace emulator
