"""Times networkx on the graph that bench/peers.ts writes to standard input."""

import statistics
import sys
import time

import networkx as nx

words = iter(sys.stdin.read().split())
size, links, count = (int(next(words)) for _ in range(3))
graph = nx.Graph()
graph.add_nodes_from(range(size))
for _ in range(links):
    graph.add_edge(int(next(words)), int(next(words)), weight=float(next(words)))
terminals = [int(next(words)) for _ in range(count)]


def report(algorithm, run, figure):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        result = run()
        times.append(1000 * (time.perf_counter() - start))
    print("networkx", algorithm, statistics.median(times), figure(result))


def cost(tree):
    return tree.size(weight="weight")


report(
    "spt",
    lambda: nx.dijkstra_predecessor_and_distance(graph, terminals[0]),
    lambda result: sum(result[1][v] for v in terminals),
)
report("mst", lambda: nx.minimum_spanning_tree(graph, algorithm="prim"), cost)
report("dnh", lambda: nx.approximation.steiner_tree(graph, terminals, method="mehlhorn"), cost)
