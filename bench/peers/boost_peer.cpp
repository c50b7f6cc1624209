// Times the Boost Graph Library on the graph that bench/peers.ts writes to standard input.
#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <boost/graph/prim_minimum_spanning_tree.hpp>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <numeric>
#include <vector>

using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property,
                                                 boost::property<boost::edge_weight_t, double>>;

template <class Run> double medianMs(Run run) {
  std::vector<double> times;
  for (int i = 0; i < 101; i++) {
    auto start = std::chrono::steady_clock::now();
    run();
    std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
    times.push_back(took.count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

int main() {
  int size, links, count;
  std::cin >> size >> links >> count;
  std::vector<std::pair<int, int>> arcs;
  std::vector<double> weights;
  for (int i = 0; i < links; i++) {
    int u, v;
    double weight;
    std::cin >> u >> v >> weight;
    arcs.insert(arcs.end(), {{u, v}, {v, u}});
    weights.insert(weights.end(), 2, weight);
  }
  std::vector<int> terminals(count);
  for (int &v : terminals) std::cin >> v;
  Graph graph(boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(), weights.begin(), size);

  std::vector<std::size_t> parent(size);
  std::vector<double> key(size);
  auto index = get(boost::vertex_index, graph);
  auto parents = boost::make_iterator_property_map(parent.begin(), index);
  auto keys = boost::make_iterator_property_map(key.begin(), index);
  double ms = medianMs([&] {
    dijkstra_shortest_paths(graph, terminals[0], boost::predecessor_map(parents).distance_map(keys));
  });
  double delays = 0;
  for (int v : terminals) delays += key[v];
  std::printf("Boost spt %f %f\n", ms, delays);

  ms = medianMs([&] { prim_minimum_spanning_tree(graph, parents, boost::distance_map(keys)); });
  std::printf("Boost mst %f %f\n", ms, std::accumulate(key.begin(), key.end(), 0.0));
}
