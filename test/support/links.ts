import { Network } from '../../src/index.js';

/** A network from rows of `[source, target, delay, cost]`, of which the cost may be left out. */
export function links(...rows) {
  return Network.fromLinks(
    rows.map(([source, target, delay, cost]) => ({ source, target, delay, cost })),
  );
}
