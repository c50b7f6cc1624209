// Requests to plan a fleet: the public cases, and generated ones of any size.
import { Network, type SiteOptions } from 'arborcast';
import { readNetwork } from 'arborcast/formats';
import { Random } from '../src/random.js';
import { dataPath, readCases } from './data.js';

export interface FleetCase {
  network: Network;
  options: SiteOptions & { members: string[]; candidates: string[] };
  /** The least bill known; NaN for a generated case. */
  best: number;
}

interface StoredFleet
  extends Pick<SiteOptions, 'root' | 'existing' | 'capacity' | 'target' | 'traffic'> {
  network: string;
  rent: Record<string, number>;
  weight: Record<string, number>;
  cost: number;
}

export function measuredFleets(): Promise<FleetCase[]> {
  return Promise.all(
    readCases<StoredFleet>('fleets').map(async (stored) => {
      const { root, existing, capacity, target, traffic, rent, weight } = stored;
      return {
        network: await readNetwork(dataPath('fleet', stored.network)),
        options: {
          ...{ root, existing, capacity, target, traffic },
          candidates: Object.keys(rent),
          members: Object.keys(weight),
          rent: (id) => rent[id],
          weight: (id) => weight[id],
          minimize: 'cost',
        },
        best: stored.cost,
      };
    }),
  );
}

/** Sites and members at random in a plane that takes 250 ms to cross. A site holds a twelfth of the weight. */
export function generatedFleet(memberCount: number, siteCount: number, seed = 1): FleetCase {
  const random = new Random(seed);
  const place = (id: string) => ({ id, x: 250 * random.float(), y: 120 * random.float() });
  const sites = Array.from({ length: siteCount + 1 }, (_, i) => place(`site ${i}`));
  const cities = Array.from({ length: memberCount }, (_, i) => place(`city ${i}`));
  const rent = new Map(sites.map(({ id }) => [id, 600 + 100 * random.below(5)]));
  const weight = new Map(
    cities.map(({ id }) => [id, Math.ceil(100 * Math.exp(2 * random.float()))]),
  );
  const links = sites.flatMap((from) => {
    const price = 0.08 + 0.01 * random.below(7);
    return [...sites, ...cities].map((to) => ({
      source: from.id,
      target: to.id,
      delay: (5 + Math.hypot(to.x - from.x, to.y - from.y)) * (1 + 0.6 * random.float()),
      cost: rent.has(to.id) ? price / 4 : price,
    }));
  });
  const total = [...weight.values()].reduce((sum, value) => sum + value);
  const network = Network.fromLinks(links);
  const direct = cities
    .map(({ id }) => network.link(sites[0].id, id)?.delay as number)
    .sort((a, b) => a - b);
  return {
    network,
    options: {
      root: sites[0].id,
      candidates: sites.slice(1).map(({ id }) => id),
      members: cities.map(({ id }) => id),
      rent: (id) => rent.get(id) as number,
      weight: (id) => weight.get(id) as number,
      capacity: Math.ceil(total / 12),
      target: { share: 0.9, delay: direct[Math.floor(0.85 * memberCount)] },
      traffic: { perWeight: 200_000 / total, perRelay: 2600 },
      minimize: 'cost',
    },
    best: Number.NaN,
  };
}
