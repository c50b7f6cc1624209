import { Network, type TreeOptions } from 'arborcast';
import { readNetwork, readNetworkFile } from 'arborcast/formats';
import { waxmanNetwork } from 'arborcast/sim';
import { Random } from '../src/random.js';
import { CITIES, dataPath, hasData, readCases, steinerFiles } from './data.js';

export interface Instance {
  network: Network;
  options: TreeOptions & { root: string; members: string[] };
  /** The best cost known; NaN on a generated network. */
  best: number;
}

const networks = new Map<string, Network>();

/** The cases of one file, on all networks or on one. Their best costs are for the mean of the directions, but for the priced ones. */
export async function measuredCases(
  name: string,
  only?: string,
  symmetric = name !== 'priced',
): Promise<Instance[]> {
  const instances: Instance[] = [];
  for (const {
    network: file,
    cost,
    root,
    members,
    relays,
    maxDegree,
    maxDelay,
    rent,
    hopDelay,
  } of readCases(name)) {
    if (only && file !== only) continue;
    const path = dataPath(name === 'priced' ? 'fleet' : 'latency', file);
    const network = networks.get(path + symmetric) ?? (await readNetwork(path, { symmetric }));
    networks.set(path + symmetric, network);
    instances.push({
      network,
      options: { root, members, relays, maxDegree, maxDelay, rent, hopDelay },
      best: cost,
    });
  }
  return instances;
}

/** Sparse networks round a planted tree that only just meets the bounds. */
export function tightCases(): Omit<Instance, 'best'>[] {
  type Tight = { links: number[][]; forwarders: number; maxDegree: number; maxDelay: number[] };
  return readCases<Tight>('tight').map(({ links, forwarders, maxDegree, maxDelay }) => ({
    network: Network.fromLinks(
      links.map(([source, target, delay, cost]) => ({ source, target, delay, cost })),
    ),
    options: {
      root: '0',
      members: maxDelay.map((_, v) => `${v}`).slice(1),
      leaves: (id: string) => Number(id) >= forwarders,
      maxDelay: (id: string) => maxDelay[Number(id)],
      maxDegree,
    },
  }));
}

export async function steinerSet(set: string): Promise<Instance[]> {
  const instances: Instance[] = [];
  for (const { path, optimum } of steinerFiles(set)) {
    const { network, terminals } = await readNetworkFile(path);
    const options = { root: terminals[0], members: terminals.slice(1) };
    instances.push({ network, options, best: optimum });
  }
  return instances;
}

export function drawGroup(network: Network, members: number, seed = 1): Instance {
  const [root, ...rest] = new Random(seed).sample(network.nodes(), members + 1);
  return { network, options: { root, members: rest }, best: Number.NaN };
}

/** Groups of 45 on the 242 cities, or on a generated network like them. */
export async function cityGroups(symmetric = true): Promise<Instance[]> {
  if (hasData) return measuredCases('steiner', CITIES, symmetric);
  const network = Network.fromMatrix(...generatedMatrix(242), { symmetric });
  return Array.from({ length: 10 }, (_, seed) => drawGroup(network, 44, seed));
}

/** The ids and the pings of hosts that are scattered evenly. */
export function generatedMatrix(size: number, seed = 1): [ids: string[], rows: number[][]] {
  const random = new Random(seed);
  const points = Array.from({ length: size }, () => scatter(random));
  return [points.map((_, i) => `${i}`), points.map((a) => points.map((b) => ping(a, b, random)))];
}

export async function routers10000(): Promise<Network> {
  return hasData
    ? readNetwork(dataPath('topology', 'router-waxman-10000.brite'))
    : waxmanNetwork({ routers: 10_000 });
}

/** An origin and relays, all linked, and players who know their pings to the nearest few relays. */
export function backend(
  size: { players: number; relays: number; pings: number },
  seed = 1,
  library = { Network },
) {
  const random = new Random(seed);
  const network = new library.Network();
  const place = (id: string) => {
    network.addNode(id);
    return { id, at: scatter(random) };
  };
  const hosts = [
    place('origin'),
    ...Array.from({ length: size.relays }, (_, i) => place(`relay${i}`)),
  ];
  for (const a of hosts) {
    for (const b of hosts) network.setLink(a.id, b.id, { delay: ping(a.at, b.at, random) });
  }
  const players = Array.from({ length: size.players }, (_, i) => {
    const { id, at } = place(`player${i}`);
    const pings = hosts.slice(1).map((relay) => ({ relay, delay: ping(at, relay.at, random) }));
    for (const { relay, delay } of pings.sort((a, b) => a.delay - b.delay).slice(0, size.pings)) {
      network.setLink(id, relay.id, { delay });
    }
    return id;
  });
  return { network, players, relays: hosts.slice(1).map(({ id }) => id) };
}

type Point = [xKm: number, yKm: number];

function scatter(random: Random): Point {
  return [random.float() * 16_000, random.float() * 6_000];
}

/** The line fitted to the measured cities, with noise. */
function ping([ax, ay]: Point, [bx, by]: Point, random: Random): number {
  return (11.8 + 0.0195 * Math.hypot(ax - bx, ay - by)) * Math.exp(random.float() - 0.5);
}
