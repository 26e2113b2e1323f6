// A table of instructions. Generations spell the same instruction differently, so a row has several names.
#pragma once

#include <initializer_list>
#include <map>
#include <sstream>
#include <string>

namespace emulator {

template <class Entry>
class Table {
 public:
  struct Line {
    /// With spaces between them.
    const char* names;
    Entry entry;
  };

  Table(std::initializer_list<Line> lines) {
    for (const Line& line : lines) {
      std::istringstream names(line.names);
      for (std::string name; names >> name;) entries_.emplace(name, line.entry);
    }
  }

  const Entry* find(const std::string& name) const {
    const auto found = entries_.find(name);
    return found == entries_.end() ? nullptr : &found->second;
  }

 private:
  std::map<std::string, Entry> entries_;
};

}  // namespace emulator
