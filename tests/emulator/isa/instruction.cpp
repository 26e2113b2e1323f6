#include "isa/instruction.hpp"

#include <cctype>
#include <cstdlib>

namespace emulator {
namespace {

bool unwrap(std::string& text, std::string_view before, std::string_view after) {
  if (!text.starts_with(before) || !text.ends_with(after)) return false;
  text = text.substr(before.size(), text.size() - before.size() - after.size());
  return true;
}

bool parse_named_register(const std::string& text, Operand& operand) {
  static const std::map<std::string, int> numbers{
      {"vcc", sgpr::vcc},   {"exec", sgpr::exec}, {"flat_scratch", sgpr::flat_scratch},
      {"null", sgpr::null}, {"m0", sgpr::m0},
  };
  std::string name = text;
  const bool is_low = remove(name, "_lo"), is_high = remove(name, "_hi");
  const auto found = numbers.find(name);
  if (found == numbers.end()) return false;
  operand.kind = Operand::Kind::scalar;
  operand.first = found->second + is_high;
  operand.registers = is_low || is_high || name == "m0" || name == "null" ? 1 : 2;
  return true;
}

/// Such as `s4`, `v[2:3]` or `v1.h`.
bool parse_numbered_register(const std::string& text, Operand& operand) {
  const std::size_t digits = text.find_first_of("[0123456789");
  const std::string file = text.substr(0, digits);
  if (digits == text.npos || (file != "s" && file != "ttmp" && file != "v" && file != "a")) return false;
  int first = 0, last = 0;
  if (std::sscanf(&text[digits], "[%d:%d]", &first, &last) != 2) first = last = std::stoi(&text[digits]);
  operand.kind = file == "v" || file == "a" ? Operand::Kind::vector : Operand::Kind::scalar;
  operand.first = first + (file == "a" ? first_accumulator : file == "ttmp" ? sgpr::ttmp : 0);
  operand.registers = last - first + 1;
  if (text.ends_with(".l")) operand.part = low_half;
  if (text.ends_with(".h")) operand.part = high_half;
  return true;
}

Operand parse_operand(std::string text) {
  Operand operand;
  const bool is_negative_number = text.size() > 1 && std::isdigit(text[1]);
  operand.negated = unwrap(text, "neg(", ")") || (!is_negative_number && remove_prefix(text, "-"));
  operand.absolute = unwrap(text, "|", "|");
  operand.extends_sign = unwrap(text, "sext(", ")");
  unwrap(text, "lit(", ")");
  operand.text = text;

  if (std::isdigit(text[0]) || text[0] == '-') {
    operand.kind = Operand::Kind::constant;
    operand.value = std::strtoull(text.c_str(), nullptr, 0);
  } else if (text == "src_shared_base" || text == "src_private_base") {
    operand.kind = Operand::Kind::constant;
    operand.value = text == "src_shared_base" ? shared_aperture : private_aperture;
  } else if (text == "src_scc") {
    operand.kind = Operand::Kind::scc;
  } else if (!parse_named_register(text, operand) && !parse_numbered_register(text, operand)) {
    if (text != "off" && !contains(text, "(")) unknown("the operand " + text);
  }
  return operand;
}

/// Splits at the spaces that are outside brackets.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  int depth = 0;
  for (const char letter : text) {
    depth += (letter == '(' || letter == '[') - (letter == ')' || letter == ']');
    if (letter != ' ' || depth > 0) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

}  // namespace

void unknown(const std::string& what) { throw Fault("the emulator does not know " + what); }

Operand Operand::read_as(Type type) const {
  Operand typed = *this;
  typed.sign_bit = type.bits - 1;
  if (kind != Kind::constant) return typed;
  if (contains(text, ".")) {
    const f64 number = std::stod(text);
    const bool is_half = type.kind == 'f' && type.bits == 16;
    typed.value = type.bits == 64 ? to_bits(number) : is_half ? to_bits(f16(number)) : to_bits(f32(number));
  } else if (type.bits == 64 && text.starts_with("0x") && value >> 32 == 0) {
    // A literal has 32 bits. They are the upper half of a double.
    if (type.kind == 'f') typed.value = value << 32;
    if (type.kind == 'i') typed.value = signed_field(value, 0, 32);
  }
  return typed;
}

const Operand& Instruction::operand(std::size_t index) const {
  if (index >= operands.size()) unknown(name + " with so few operands");
  return operands[index];
}

Type Instruction::type() const {
  const std::size_t start = name.rfind('_') + 1;
  return {name[start], std::atoi(&name[start + 1])};
}

std::optional<std::string> Instruction::take(const std::string& modifier) {
  auto entry = modifiers.extract(modifier);
  return entry ? std::optional(entry.mapped()) : std::nullopt;
}

i64 Instruction::take_number(const std::string& modifier, i64 otherwise) {
  const auto text = take(modifier);
  return text ? std::stoll(*text, nullptr, 0) : otherwise;
}

std::vector<int> Instruction::take_list(const std::string& modifier, int otherwise) {
  std::vector<int> items;
  for (const char letter : take(modifier).value_or("")) {
    if (std::isdigit(letter)) items.push_back(letter - '0');
  }
  if (items.size() < 4) items.resize(4, otherwise);
  return items;
}

Instruction parse(std::string_view text) {
  std::vector<std::string> words = words_of(text);
  Instruction instruction;
  instruction.name = words.at(0);
  for (const char* noise : {"_e32", "_e64", "_sdwa", "_dpp", "_nc", "_num"}) remove(instruction.name, noise);

  // Commas join the operands, and the modifiers follow.
  bool is_operand = true;
  for (std::size_t index = 1; index < words.size(); ++index) {
    std::string& word = words[index];
    if (is_operand) {
      is_operand = unwrap(word, "", ",");
      instruction.operands.push_back(parse_operand(word));
    } else {
      const std::size_t colon = word.find(':');
      instruction.modifiers[word.substr(0, colon)] = colon == word.npos ? "" : word.substr(colon + 1);
    }
  }
  return instruction;
}

}  // namespace emulator
