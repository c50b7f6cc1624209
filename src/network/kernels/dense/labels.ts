// The state of a search on a matrix. The WASM kernel and its JavaScript twin are both compiled with this file.
//
// A search's labels are one array of two halves, each padded to a multiple of four with zeros: every node's distance,
// and then the distance at which its arcs were last relaxed. A node is open while the first is below the second.

/** In the second half: a node that is yet to be relaxed, one that is never relaxed, and one at which the search stops. */
export const UNRELAXED = 1e300;
export const CLOSED = 0.0;
export const TARGET = Infinity;

/**
 * What a path weighs as it leaves a node at this distance. Each hop adds a trace. So a path does not pass a node that
 * only rounding makes worthwhile, and distances rise along every path, even over links that weigh nothing.
 */
export function onwardFrom(distance: number): number {
  return distance * (1 + 1e-13) + 1e-300;
}
