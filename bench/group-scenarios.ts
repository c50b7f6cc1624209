// The workloads on which the group managers are measured. Each takes a library, so that two versions can play the same.
import type * as arborcast from 'arborcast';
import { bestConnected, chooseRelays, type Network } from 'arborcast';
import { readNetwork } from 'arborcast/formats';
import { Random } from '../src/random.js';
import { CITIES, dataPath, hasData } from './data.js';
import { drift } from './drift.js';
import { cityGroups } from './instances.js';

export type Library = typeof arborcast;

export const CHURN_BOUNDS = { maxDegree: 4, maxStretch: 1.3 };
const CHURN_EVENTS = 2000;
const CHURN_PLAYERS = 1500;

const loaded = new Map<string, Network>();

/** Measured delays by direction; generated ones if the public data is absent. */
export async function hostsOf(file: string): Promise<Network> {
  if (!loaded.has(file))
    loaded.set(
      file,
      hasData ? await readNetwork(dataPath('latency', file)) : (await cityGroups(false))[0].network,
    );
  return loaded.get(file) as Network;
}

/** Nodes that stand at hosts, each behind a last mile of its own, with a link between any two. */
export function matrixOf(hosts: Network, nodes: readonly { host: string; lastMile: number }[]) {
  return nodes.map((a) =>
    nodes.map((b) => {
      const between = a.host === b.host ? 0 : hosts.link(a.host, b.host)?.delay;
      return between === undefined ? null : a.lastMile + between + b.lastMile;
    }),
  );
}

/** Joins and leaves round `size` members, on the cities or, if those are too few, on players spread over them. */
export async function churnScenario(library: Library, size: number, seed: number) {
  const cities = await hostsOf(CITIES);
  const names = cities.nodes();
  const random = new Random(seed);
  const pool = bestConnected(cities, 30);
  const root = seed === 0 ? pool[0] : names[random.below(names.length)];
  const players = Array.from({ length: size < names.length ? 0 : CHURN_PLAYERS }, (_, i) => ({
    id: `player${i}`,
    host: names[random.below(names.length)],
    lastMile: 1 + 9 * random.float(),
  }));
  const servers = players.length > 0 ? [...new Set([root, ...pool])] : names;
  const nodes = [...servers.map((id) => ({ id, host: id, lastMile: 0 })), ...players];
  const network = library.Network.fromMatrix(
    nodes.map(({ id }) => id),
    matrixOf(cities, nodes),
  );
  const joiners =
    players.length > 0 ? players.map(({ id }) => id) : names.filter((id) => id !== root);
  return { network, root, pool, ...drift(joiners, CHURN_EVENTS, seed, size) };
}

/** 5,000 players on 30 × 30 tiles, linked to 21 servers. They are placed, but not yet committed. */
export async function crowdScenario(library: Library, seed: number) {
  const hosts = await hostsOf('PlanetLabData_1');
  const names = hosts.nodes();
  const servers = [...chooseRelays(hosts, { count: 21 }).relays];
  const random = new Random(seed);
  const delay = (a: string, b: string): number => hosts.link(a, b)?.delay ?? 0;
  const backbone = servers.flatMap((source) =>
    servers.map((target) => ({ source, target, delay: delay(source, target) })),
  );
  const players = Array.from({ length: 5000 }, (_, i) => ({
    id: `player${i}`,
    host: names[random.below(names.length)],
    lastMile: 2 + 8 * random.float(),
  }));
  const network = library.Network.fromLinks([
    ...backbone,
    ...players.flatMap(({ id, host, lastMile }) =>
      servers.map((source) => ({ source, target: id, delay: delay(source, host) + lastMile })),
    ),
  ]);
  const [root, ...pool] = servers;
  const groups = new library.GroupManager(network, { root, pool });
  const aoi = new library.AoiManager(groups, { tileSize: 1, range: 1, columns: 30, rows: 30 });
  for (const { id } of players) aoi.move(id, 30 * random.float(), 30 * random.float());
  return { network, groups, aoi, servers, pool };
}

/** The same network, made by another version of the library. */
export function copyOf(library: Library, network: Network): Network {
  const copy = new library.Network();
  for (const id of network.nodes()) copy.addNode(id);
  for (const link of network.links()) copy.setLink(link.source, link.target, link);
  return copy;
}
