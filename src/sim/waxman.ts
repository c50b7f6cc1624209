import { NetworkDraft } from '../network/model/draft.js';
import { Network } from '../network/model/network.js';
import { checkSize } from '../network/model/values.js';
import { checkOptions, INTEGER, POSITIVE_COUNT, type Rules, required } from '../options.js';
import { Random } from '../random.js';

export interface WaxmanOptions {
  readonly routers: number;
  readonly seed?: number | undefined;
}

const RULES: Rules<WaxmanOptions> = {
  routers: required(POSITIVE_COUNT),
  seed: INTEGER,
};

const SIDE_KM = 1000;
const LINKS_PER_ROUTER = 2;
/** The distance over which the chance of a link falls by a factor of e. */
const REACH_KM = 0.2 * Math.SQRT2 * SIDE_KM;
const LIGHT_KM_PER_MS = 299.792458;

/**
 * A flat Waxman router topology, as BRITE grows it: each router lands at a uniform point of a square
 * and links to two earlier ones, the nearer the likelier. Ids count from 0; delays are in ms.
 */
export function waxmanNetwork(options: WaxmanOptions): Network {
  checkOptions('waxmanNetwork', options, RULES);
  const { routers, seed = 1 } = options;
  checkSize(routers, routers * LINKS_PER_ROUTER);
  const random = new Random(seed);
  const draft = new NetworkDraft();
  const x = new Float64Array(routers);
  const y = new Float64Array(routers);
  for (let u = 0; u < routers; u++) {
    draft.addNode(u);
    x[u] = random.float() * SIDE_KM;
    y[u] = random.float() * SIDE_KM;
    const linked = new Set<number>();
    while (linked.size < Math.min(u, LINKS_PER_ROUTER)) {
      const v = random.below(u);
      const length = Math.hypot(x[u] - x[v], y[u] - y[v]);
      if (linked.has(v) || random.float() >= Math.exp(-length / REACH_KM)) continue;
      linked.add(v);
      const delay = length / LIGHT_KM_PER_MS;
      draft.addLink(u, v, { delay, cost: delay, isCostGiven: false }, 'between');
    }
  }
  return Network.fromDraft(draft);
}
