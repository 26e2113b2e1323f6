// Reads text files, and says where they are wrong.
#pragma once

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace example {

struct bad_input : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline std::string read_file(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw bad_input(path + ": " + std::strerror(errno));
  std::string text;
  std::string chunk(std::size_t{1} << 16, '\0');
  while (std::feof(file.get()) == 0) {
    text.append(chunk, 0, std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (std::ferror(file.get()) != 0) throw bad_input(path + ": " + std::strerror(errno));
  }
  const std::string byte_order_mark = "\xEF\xBB\xBF";
  if (text.rfind(byte_order_mark, 0) == 0) text.erase(0, byte_order_mark.size());
  return text;
}

/// Lines of fields that blanks separate. Empty lines, and those that start with `%` or `#`, are skipped.
class table_reader {
 public:
  /// Errors start with `name`. The text must outlive the reader.
  table_reader(std::string name, std::string_view text) : name_(std::move(name)), rest_(text) {}

  /// Moves to the next line with data. The current one must have been read to its end.
  bool next_line() {
    if (has_field()) fail("unexpected " + quoted(field()) + " at the end of the line");
    while (!rest_.empty()) {
      line_ = take(rest_, rest_.find('\n'));
      take(rest_, 1);
      ++line_number_;
      if (has_field() && line_.front() != '%' && line_.front() != '#') return true;
    }
    line_ = {};
    return false;
  }

  bool has_field() {
    take(line_, line_.find_first_not_of(blanks));
    return !line_.empty();
  }

  std::string field() { return has_field() ? std::string(take(line_, line_.find_first_of(blanks))) : ""; }

  std::size_t integer(const std::string& what, std::size_t lowest, std::size_t highest) {
    const std::string text = field();
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() || value < lowest || value > highest) {
      fail("expected " + what + " from " + std::to_string(lowest) + " to " + std::to_string(highest) +
           ", found " + quoted(text));
    }
    return value;
  }

  float real(const std::string& what) {
    const std::string text = field();
    char* end = nullptr;
    const float value = std::strtof(text.c_str(), &end);
    if (text.empty() || end != text.c_str() + text.size() || !std::isfinite(value)) {
      fail("expected " + what + " that is a finite float, found " + quoted(text));
    }
    return value;
  }

  [[noreturn]] void fail(const std::string& message) const {
    throw bad_input(name_ + ":" + std::to_string(line_number_) + ": " + message);
  }

  /// The start of a field, fit to print even if the file is binary.
  static std::string quoted(const std::string& field) {
    std::string shown = field.substr(0, 40);
    std::replace_if(shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
    return field.empty() ? "nothing" : "'" + shown + "'";
  }

 private:
  static constexpr std::string_view blanks = " \t\r";

  static std::string_view take(std::string_view& text, std::size_t count) {
    const std::string_view front = text.substr(0, count);
    text.remove_prefix(front.size());
    return front;
  }

  std::string name_;
  std::string_view rest_;
  std::string_view line_;
  std::size_t line_number_ = 0;
};

}  // namespace example
