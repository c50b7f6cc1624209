import { backend } from '../../bench/instances.js';
import { Network } from '../../src/index.js';

/** A network from rows of `[source, target, delay, cost]`, of which the cost may be left out. */
export function links(...rows) {
  return Network.fromLinks(
    rows.map(([source, target, delay, cost]) => ({ source, target, delay, cost })),
  );
}

/** The benchmark's origin, relays and players, on a network of the source's own class. */
export function backendOf(size) {
  const { network, ...ids } = backend(size);
  return { network: Network.fromLinks(network.links()), ...ids };
}
