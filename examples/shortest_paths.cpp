// Distances from one vertex to all others: `shortest_paths FILE [SOURCE]`.
//
// Bellman-Ford, with every edge relaxed in parallel by a float `fetch_min`. FILE is a Matrix Market file
// or an edge list.

#include <atomsmith/atomic.hpp>
#include <functional>
#include <limits>
#include <queue>

#include "support/graph_file.hpp"
#include "support/program.hpp"

namespace as = atomsmith;

namespace {

EXAMPLE_KERNEL void relax(const example::edge* edges, std::size_t count, float* distances, unsigned round,
                          unsigned* last_busy_round) {
  bool improved = false;
  for (std::size_t i = example::thread(); i < count; i += example::threads()) {
    const example::edge edge = edges[i];
    const float offer = as::load(&distances[edge.from], as::order::relaxed, as::scope::device) + edge.weight;
    improved |= offer < as::fetch_min(&distances[edge.to], offer, as::order::relaxed, as::scope::device);
  }
  if (improved) as::store(last_busy_round, round, as::order::relaxed, as::scope::device);
}

std::vector<float> bellman_ford(const example::graph& graph, const std::vector<float>& start) {
  example::buffer<example::edge> edges(graph.edges);
  example::buffer<float> distances(start);
  example::buffer<unsigned> last_busy_round(std::vector<unsigned>{0});
  for (unsigned round = 1; last_busy_round.read()[0] == round - 1; ++round) {
    example::require(round <= graph.vertices, "the distances settle within one round for each vertex");
    example::launch(example::whole_machine, relax, edges.data(), graph.edges.size(), distances.data(), round,
                    last_busy_round.data());
  }
  return distances.read();
}

/// Both algorithms add a path's weights in the same order, so they agree to the last bit.
std::vector<float> dijkstra(std::vector<example::edge> edges, std::vector<float> distances, unsigned source) {
  const auto by_start = [](const example::edge& a, const example::edge& b) { return a.from < b.from; };
  std::sort(edges.begin(), edges.end(), by_start);
  using visit = std::pair<float, unsigned>;
  std::priority_queue<visit, std::vector<visit>, std::greater<>> frontier;
  frontier.emplace(0.0F, source);
  while (!frontier.empty()) {
    const auto [distance, vertex] = frontier.top();
    frontier.pop();
    if (distance > distances[vertex]) continue;
    auto [edge, end] = std::equal_range(edges.begin(), edges.end(), example::edge{vertex, 0, 0}, by_start);
    for (; edge != end; ++edge) {
      if (distance + edge->weight >= distances[edge->to]) continue;
      distances[edge->to] = distance + edge->weight;
      frontier.emplace(distances[edge->to], edge->to);
    }
  }
  return distances;
}

unsigned parse_source(const example::graph& graph, const std::string& label) {
  unsigned source = 0;
  const auto [end, error] = std::from_chars(label.data(), label.data() + label.size(), source);
  if (error != std::errc{} || *end != '\0' || source - graph.first_label >= graph.vertices) {
    throw example::bad_input("SOURCE must be a vertex from " + std::to_string(graph.first_label) + " to " +
                             std::to_string(graph.first_label + graph.vertices - 1));
  }
  return source - graph.first_label;
}

void shortest_paths(const example::arguments& arguments) {
  if (arguments.empty() || arguments.size() > 2)
    throw example::bad_input("usage: shortest_paths FILE [SOURCE]");
  const example::graph graph = example::read_graph(arguments[0]);
  const unsigned source = arguments.size() == 2 ? parse_source(graph, arguments[1]) : 0;

  std::vector<float> start(graph.vertices, std::numeric_limits<float>::infinity());
  start[source] = 0;
  const std::vector<float> distances = bellman_ford(graph, start);
  example::require(distances == dijkstra(graph.edges, start, source), "the distances equal Dijkstra's");

  for (unsigned vertex = 0; vertex < graph.vertices; ++vertex) {
    std::printf("%u %.9g\n", vertex + graph.first_label, static_cast<double>(distances[vertex]));
  }
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, shortest_paths); }
