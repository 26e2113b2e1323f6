// Reads a weighted, directed graph from a Matrix Market file or an edge list.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "input.hpp"

namespace example {

struct edge {
  unsigned from;
  unsigned to;
  float weight;
};

/// Vertices count from zero here, and from `first_label` in the file.
struct graph {
  unsigned vertices = 0;
  unsigned first_label = 0;
  std::vector<edge> edges;
};

/// Keeps a mistyped label from asking for all the memory there is.
inline constexpr unsigned most_vertices = 200'000'000;

inline float read_weight(table_reader& table) {
  const float weight = table.real("a weight");
  if (weight < 0) table.fail("the weight is negative, and shortest paths here need weights of zero or more");
  return weight;
}

/// Lines of `FROM TO [WEIGHT]`, as SNAP publishes them.
inline graph read_edge_list(const std::string& path, std::string_view text) {
  table_reader table(path, text);
  graph result;
  while (table.next_line()) {
    const auto from = static_cast<unsigned>(table.integer("a vertex", 0, most_vertices - 1));
    const auto to = static_cast<unsigned>(table.integer("a vertex", 0, most_vertices - 1));
    result.edges.push_back({from, to, table.has_field() ? read_weight(table) : 1.0F});
    result.vertices = std::max({result.vertices, from + 1, to + 1});
  }
  if (result.edges.empty()) throw bad_input(path + ": there are no edges");
  return result;
}

inline std::string read_keyword(table_reader& banner, std::initializer_list<const char*> known) {
  const std::string word = banner.field();
  std::string choices;
  for (const char* choice : known) {
    if (word == choice) return choice;
    choices += (choices.empty() ? "" : " or ") + std::string(choice);
  }
  banner.fail("a graph needs " + choices + " in the banner, found " + table_reader::quoted(word));
}

/// Entry (i, j) is an edge from i to j. `keywords` is the banner after `%%MatrixMarket`, in lower case.
inline graph read_matrix_market(const std::string& path, std::string_view keywords, std::string_view text) {
  table_reader banner(path, keywords);
  if (!banner.next_line()) throw bad_input(path + ":1: the banner does not say what the file holds");
  read_keyword(banner, {"matrix"});
  read_keyword(banner, {"coordinate"});
  const bool weighted = read_keyword(banner, {"real", "double", "integer", "pattern"}) != "pattern";
  const bool symmetric = read_keyword(banner, {"general", "symmetric"}) == "symmetric";

  table_reader table(path, text);
  if (!table.next_line()) table.fail("the file ends before the line with the matrix's size");
  const auto size = static_cast<unsigned>(table.integer("a number of rows", 1, most_vertices));
  if (table.integer("a number of columns", 1, most_vertices) != size) table.fail("the matrix is not square");
  const std::size_t entries = table.integer("a number of entries", 0, UINT32_MAX);

  graph result{size, 1, {}};
  for (std::size_t entry = 0; entry < entries; ++entry) {
    if (!table.next_line()) {
      table.fail("the file ends after " + std::to_string(entry) + " of " + std::to_string(entries) +
                 " entries");
    }
    const auto row = static_cast<unsigned>(table.integer("a row", 1, size) - 1);
    const auto column = static_cast<unsigned>(table.integer("a column", 1, size) - 1);
    const float weight = weighted ? read_weight(table) : 1.0F;
    result.edges.push_back({row, column, weight});
    if (symmetric && row != column) result.edges.push_back({column, row, weight});
  }
  if (table.next_line())
    table.fail("there are more entries than the " + std::to_string(entries) + " declared");
  return result;
}

inline graph read_graph(const std::string& path) {
  const std::string text = read_file(path);
  std::string banner = text.substr(0, text.find('\n'));
  for (char& letter : banner) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));

  // Some published files start with one percent sign. As edge lists, they would be misread in silence.
  for (const std::string_view magic : {"%%matrixmarket", "%matrixmarket"}) {
    if (banner.rfind(magic, 0) == 0) return read_matrix_market(path, banner.substr(magic.size()), text);
  }
  if (path.size() > 4 && path.substr(path.size() - 4) == ".mtx") {
    throw bad_input(path + ":1: a Matrix Market file starts with %%MatrixMarket");
  }
  return read_edge_list(path, text);
}

}  // namespace example
