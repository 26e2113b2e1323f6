// Counts the words of a text file: `word_histogram FILE`.
//
// A lock-free hash table gives each distinct word a slot. A few words make up much of any text, so the
// counts go through a `block_combiner`, which keeps the hot ones in shared memory.

#include <algorithm>
#include <atomsmith/block_combiner.hpp>
#include <map>

#include "support/program.hpp"

namespace as = atomsmith;

namespace {

constexpr unsigned vacant = ~0U;

/// ASCII letters and digits, in lower case; every byte of other UTF-8 characters; and 0 for the rest.
ATOMSMITH_HOST_DEVICE unsigned char letter(char byte) {
  const auto c = static_cast<unsigned char>(byte);
  if (c >= 'A' && c <= 'Z') return c + ('a' - 'A');
  return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c >= 0x80 ? c : 0;
}

ATOMSMITH_HOST_DEVICE bool starts_word(const char* text, std::size_t at) {
  return letter(text[at]) != 0 && (at == 0 || letter(text[at - 1]) == 0);
}

EXAMPLE_DEVICE bool same_word(const char* a, const char* b) {
  for (; letter(*a) == letter(*b); ++a, ++b) {
    if (letter(*a) == 0) return true;
  }
  return false;
}

/// The slot of the word that starts at `at`. A slot holds the position of one occurrence of its word.
EXAMPLE_DEVICE unsigned find_slot(const char* text, unsigned at, unsigned* positions, unsigned slots) {
  unsigned hash = 2166136261U;  // FNV-1a
  for (const char* c = text + at; letter(*c) != 0; ++c) hash = (hash ^ letter(*c)) * 16777619U;

  for (unsigned slot = hash % slots;; slot = (slot + 1) % slots) {
    // The text never changes, so a position publishes nothing and relaxed is enough.
    const as::atomic_ref<unsigned, as::thread_scope_device, as::order::relaxed_t> position(positions[slot]);
    unsigned seen = position.load();
    if (seen == vacant && position.compare_exchange_strong(seen, at)) return slot;
    if (same_word(text + seen, text + at)) return slot;
  }
}

EXAMPLE_KERNEL void count_words(const char* text, std::size_t size, unsigned* positions, unsigned* counts,
                                unsigned slots) {
  using combiner = as::block_combiner<as::op::add, unsigned>;
  EXAMPLE_SHARED combiner::storage table;
  combiner counter(table, counts);
  for (std::size_t at = example::thread(); at < size; at += example::threads()) {
    if (starts_word(text, at))
      counter.update(find_slot(text, static_cast<unsigned>(at), positions, slots), 1);
  }
  counter.flush();
}

std::string word_at(const std::string& text, std::size_t at) {
  std::string word;
  for (; letter(text[at]) != 0; ++at) word += static_cast<char>(letter(text[at]));
  return word;
}

void word_histogram(const example::arguments& arguments) {
  if (arguments.size() != 1) throw example::bad_input("usage: word_histogram FILE");
  const std::string text = example::read_file(arguments[0]);
  if (text.size() >= vacant) throw example::bad_input(arguments[0] + ": the limit is 4 GiB");
  if (text.find('\0') != std::string::npos) {
    throw example::bad_input(arguments[0] + ": it has zero bytes, so it is not ASCII or UTF-8 text");
  }

  // At most every second byte starts a word, so the table never fills. The final zero ends the last word.
  const auto slots = static_cast<unsigned>(text.size() / 2 + 2);
  example::buffer<char> bytes(std::vector<char>(text.c_str(), text.c_str() + text.size() + 1));
  example::buffer<unsigned> positions(std::vector<unsigned>(slots, vacant));
  example::buffer<unsigned> counts(std::vector<unsigned>(slots, 0));
  example::launch(example::whole_machine, count_words, bytes.data(), text.size(), positions.data(),
                  counts.data(), slots);

  std::vector<std::pair<std::string, unsigned>> histogram;
  const std::vector<unsigned> position = positions.read();
  const std::vector<unsigned> count = counts.read();
  for (unsigned slot = 0; slot < slots; ++slot) {
    if (position[slot] != vacant) histogram.emplace_back(word_at(text, position[slot]), count[slot]);
  }
  std::sort(histogram.begin(), histogram.end());

  std::map<std::string, unsigned> expected;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_word(text.c_str(), at)) ++expected[word_at(text, at)];
  }
  example::require(histogram == decltype(histogram)(expected.begin(), expected.end()),
                   "the counts equal those of a serial pass");

  std::sort(histogram.begin(), histogram.end(), [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  });
  for (const auto& [word, times] : histogram) std::printf("%u %s\n", times, word.c_str());
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, word_histogram); }
