import { backend } from '../../bench/instances.js';
import { Network } from '../../src/index.js';

/** The benchmark's origin, relays and players, on a network of the source's own class. */
export function backendOf(size) {
  const { network, ...ids } = backend(size);
  return { network: Network.fromLinks(network.links()), ...ids };
}
