#include "checks/history.hpp"

#include <algorithm>
#include <numeric>

namespace suite {

// With values as nodes and transitions as edges, such an order is an Euler path. One exists exactly when an
// extra edge from `last` to `first` leaves the graph connected, with each node entered as often as left.
bool is_serial_history(Bits first, const std::vector<Transition>& transitions, Bits last) {
  std::vector<Bits> left{last}, entered{first};
  for (const Transition& transition : transitions) {
    left.push_back(transition.from);
    entered.push_back(transition.to);
  }
  std::sort(left.begin(), left.end());
  std::sort(entered.begin(), entered.end());
  if (left != entered) return false;

  std::vector<std::size_t> parent(left.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto component = [&](Bits value) {
    auto node = std::size_t(std::lower_bound(left.begin(), left.end(), value) - left.begin());
    while (parent[node] != node) node = parent[node] = parent[parent[node]];
    return node;
  };
  for (const Transition& transition : transitions) {
    const std::size_t root = component(transition.to);
    parent[component(transition.from)] = root;
  }
  return std::all_of(transitions.begin(), transitions.end(), [&](const Transition& transition) {
    return component(transition.from) == component(first);
  });
}

}  // namespace suite
