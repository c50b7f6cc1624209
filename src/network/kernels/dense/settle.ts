import { onwardFrom, TARGET } from './labels.js';

/**
 * Dijkstra's algorithm on a matrix, for distances alone. It relaxes open nodes, from `first` on unless that is −1,
 * until the nearest is a target. It returns that target, of equally near ones the lowest; or −1 if no node is open.
 *
 * Up to the target's, the distances are then the least sums that any path gives. Those do not depend on the order
 * in which nodes are relaxed, which is why this function and its twin in settle.as.ts agree bit for bit.
 */
export function settle(
  labels: Float64Array,
  weights: Float64Array,
  size: number,
  first: number,
): number {
  const half = labels.length >> 1;
  for (let u = first; ; ) {
    const base = u < 0 ? Infinity : onwardFrom(labels[u]);
    const row = u < 0 ? 0 : u * size;
    if (u >= 0) labels[half + u] = labels[u];
    let least = Infinity;
    u = -1;
    for (let v = 0; v < size; v++) {
      const offered = base + weights[row + v];
      let distance = labels[v];
      if (offered < distance) labels[v] = distance = offered;
      if (distance < labels[half + v] && distance < least) {
        least = distance;
        u = v;
      }
    }
    if (u < 0 || labels[half + u] === TARGET) return u;
  }
}
