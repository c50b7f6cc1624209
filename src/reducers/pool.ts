import { checkNetwork, type Network } from '../network/model/network.js';
import { COUNT, checkValue } from '../options.js';

/**
 * The `count` best-connected nodes, best first: those with the least mean delay over their links, outwards. The
 * paper takes 30 as its pool, and the first as its server.
 */
export function bestConnected(network: Network, count: number): string[] {
  checkNetwork('bestConnected', network);
  checkValue('count', count, COUNT);
  const { ids, start, delay } = network.wholeGraph();
  const ranked = ids.flatMap((id, u) => {
    const delays = delay.subarray(start[u], start[u + 1]).filter((value) => value < Infinity);
    return delays.length > 0 ? [{ id, mean: delays.reduce((a, b) => a + b) / delays.length }] : [];
  });
  return ranked
    .sort((a, b) => a.mean - b.mean)
    .slice(0, count)
    .map(({ id }) => id);
}
