#include "device/llvm_tools.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cctype>
#include <cstdlib>
#include <utility>

namespace emulator {
namespace {

/// The lines that the command prints when it is given the file.
std::vector<std::string> run_on(std::span<const u8> elf, const std::string& command) {
  const int file = memfd_create("code-object", 0);
  const bool is_written = write(file, elf.data(), elf.size()) == static_cast<ssize_t>(elf.size());
  FILE* const output =
      is_written ? popen((command + " /dev/fd/" + std::to_string(file)).c_str(), "r") : nullptr;
  close(file);
  if (output == nullptr) throw Fault("cannot start " + command);

  std::vector<std::string> lines;
  char* line = nullptr;
  std::size_t room = 0;
  for (ssize_t length = 0; (length = getline(&line, &room, output)) > 0;)
    lines.emplace_back(line, length - 1);
  std::free(line);
  if (pclose(output) != 0) throw Fault(command + " failed");
  return lines;
}

}  // namespace

// It is YAML with sorted keys, in which the indentation tells a kernel's keys from an argument's.
Metadata read_metadata(std::span<const u8> elf) {
  Metadata metadata;
  Kernel kernel;
  for (const std::string& line : run_on(elf, "llvm-readelf-22 --notes")) {
    const std::string value = line.substr(line.rfind(' ') + 1);
    if (line.starts_with("      - .")) kernel.arguments.emplace_back();
    if (contains(line, " .offset:")) kernel.arguments.back().offset = std::stoul(value);
    if (contains(line, " .size:")) kernel.arguments.back().size = std::stoul(value);
    if (contains(line, " .value_kind:")) kernel.arguments.back().kind = value;
    if (contains(line, " .agpr_count:")) kernel.accumulators = std::stoul(value);
    if (contains(line, " .vgpr_count:")) kernel.vector_registers = std::stoul(value);
    if (contains(line, " .max_flat_workgroup_size:")) kernel.most_threads = std::stoul(value);
    if (line.starts_with("    .name:")) kernel.name = value;
    if (contains(line, " .wavefront_size:")) {
      kernel.lanes = std::stoi(value);
      metadata.kernels[kernel.name] = kernel;
      kernel = {};
    }
    if (line.starts_with("amdhsa.target:")) metadata.processor = value.substr(value.find("gfx"));
  }
  return metadata;
}

// A line is a tab, the instruction, and a comment such as `// 000000002114: BE810080 00000040 <label>`.
std::vector<Line> disassemble(std::span<const u8> elf, int lanes) {
  const std::string width = lanes == 64 ? " --mattr=+wavefrontsize64,-wavefrontsize32" : "";
  std::vector<Line> instructions;
  for (const std::string& line : run_on(elf, "llvm-objdump-22 --disassemble" + width)) {
    const std::size_t comment = line.find("// ");
    if (!line.starts_with('\t') || comment == line.npos) continue;
    Line& instruction = instructions.emplace_back();
    instruction.text = line.substr(1, line.find_last_not_of(' ', comment - 1));
    char* words = nullptr;
    instruction.offset = std::strtoull(&line[comment + 3], &words, 16);
    for (++words; words[0] == ' ' && std::isxdigit(words[1]); words += 9) instruction.bytes += 4;
  }
  return instructions;
}

}  // namespace emulator
