// What a game asks of its players over all their tiles: on trees, through a central server, and in a full mesh.
import { AoiManager } from '../groups/aoi.js';
import { GroupManager, type GroupOptions } from '../groups/manager.js';
import { InterestGrid } from '../interest/grid.js';
import type { Network } from '../network/model/network.js';
import type { Tree } from '../trees/result/tree.js';
import { STEP_SECONDS, settledCrowd, type TraceMovement } from './trace.js';

/** How often the players are looked at, and how many steps they move between two looks. */
const SAMPLES = { count: 4, stepsBetween: 2 } as const;

/** In each round, every player publishes one message to the subscribers of its tile. Figures are means over the samples. */
export interface Architecture {
  readonly name: 'central server' | 'full mesh' | 'trees' | 'trees, limited';
  /** The mean delay of all deliveries from one player to another. */
  readonly meanDelay: number;
  readonly worstDelay: number;
  /** The distinct neighbours of a player. */
  readonly meanConnections: number;
  readonly mostConnections: number;
  /** The copies that a player sends in a round. */
  readonly meanUpload: number;
  readonly mostUpload: number;
  /** The copies that the central server sends in a round. */
  readonly serverUpload: number;
  /** The share of the deliveries that cannot be made, for want of a link or of room. */
  readonly undelivered: number;
}

export interface ArchitectureScenario {
  readonly network: Network;
  readonly players: readonly string[];
  /** The players that may relay for tiles to which they do not subscribe. The central server stands beside the first. */
  readonly pool: readonly string[];
  readonly movement: TraceMovement;
  readonly range: number;
  readonly maxDegree: number;
  readonly maxConnections: number;
  readonly seed: number;
}

/** Not a player's id, which is a string. */
const SERVER = 0;
type Machine = string | typeof SERVER;

/** Sends one publisher's message to the other subscribers of its tile. */
type Carrier = (round: Round, tile: string, publisher: string, others: readonly string[]) => void;

export function compareArchitectures(scenario: ArchitectureScenario): Architecture[] {
  const { network, players, pool, range, maxDegree, maxConnections, seed } = scenario;
  const { crowd, side } = settledCrowd(players.length, scenario.movement, seed);
  const gridOptions = { tileSize: 1, range, columns: side, rows: side, torus: true };
  const managerWith = (limits: GroupOptions): AoiManager =>
    new AoiManager(
      new GroupManager(network, {
        senders: 'all',
        minimize: 'delay',
        pool,
        maxDegree,
        seed,
        ...limits,
      }),
      { ...gridOptions, peerForwarding: true },
    );
  const grid = new InterestGrid(gridOptions);
  const managers = [managerWith({}), managerWith({ maxConnections })];
  const delayOf = (from: string, to: string): number =>
    from === to ? 0 : (network.link(from, to)?.delay ?? Infinity);
  const carriers: [Architecture['name'], Carrier][] = [
    ['central server', throughServer(pool[0], delayOf)],
    ['full mesh', direct(delayOf)],
    ['trees', onTrees(managers[0].groups)],
    ['trees, limited', onTrees(managers[1].groups)],
  ];

  const samples = carriers.map((): Omit<Architecture, 'name'>[] => []);
  for (let step = 0; step <= SAMPLES.count * SAMPLES.stepsBetween; step++) {
    for (const owner of [grid, ...managers])
      for (const [i, id] of players.entries()) owner.move(id, crowd.x[i], crowd.y[i]);
    for (const manager of managers) manager.commit();
    crowd.step(STEP_SECONDS);
    if (step === 0 || step % SAMPLES.stepsBetween > 0) continue;
    for (const [i, [, carry]] of carriers.entries()) {
      const round = new Round();
      for (const publisher of players) {
        const tile = grid.tileOf(publisher) as string;
        const others = managers[0].groups.members(tile).filter((id) => id !== publisher);
        carry(round, tile, publisher, others);
      }
      samples[i].push(round.figures(players));
    }
  }
  return carriers.map(([name], i) => {
    const figures = Object.keys(samples[i][0]) as (keyof (typeof samples)[0][0])[];
    const means = figures.map((figure) => [figure, mean(samples[i].map((one) => one[figure]))]);
    return { name, ...Object.fromEntries(means) };
  });
}

function throughServer(site: string, delayOf: (from: string, to: string) => number): Carrier {
  return (round, _, publisher, others) => {
    round.send(publisher, SERVER);
    for (const id of others) {
      round.send(SERVER, id);
      round.deliver(delayOf(publisher, site) + delayOf(site, id));
    }
  };
}

function direct(delayOf: (from: string, to: string) => number): Carrier {
  return (round, _, publisher, others) => {
    for (const id of others) {
      if (delayOf(publisher, id) < Infinity) round.send(publisher, id);
      round.deliver(delayOf(publisher, id));
    }
  };
}

function onTrees(groups: GroupManager): Carrier {
  return (round, tile, publisher, others) => {
    const tree = groups.tree(tile) as Tree;
    const hops: [node: string, cameFrom?: string][] = tree.has(publisher) ? [[publisher]] : [];
    for (const [node, cameFrom] of hops) {
      for (const next of tree.nextHops(node, cameFrom)) {
        round.send(node, next);
        hops.push([next, node]);
      }
    }
    for (const id of others)
      round.deliver(hops.length > 0 && tree.has(id) ? tree.delayBetween(publisher, id) : Infinity);
  };
}

/** Counts one round of messages. */
class Round {
  readonly #uploads = new Map<Machine, number>();
  readonly #neighbours = new Map<Machine, Set<Machine>>();
  readonly #delays: number[] = [];
  #undelivered = 0;

  send(from: Machine, to: Machine): void {
    this.#uploads.set(from, (this.#uploads.get(from) ?? 0) + 1);
    this.#neighbours.set(from, (this.#neighbours.get(from) ?? new Set()).add(to));
    this.#neighbours.set(to, (this.#neighbours.get(to) ?? new Set()).add(from));
  }

  /** An infinite delay is a delivery that cannot be made. */
  deliver(delay: number): void {
    if (delay < Infinity) this.#delays.push(delay);
    else this.#undelivered++;
  }

  figures(players: readonly string[]): Omit<Architecture, 'name'> {
    const connections = players.map((id) => this.#neighbours.get(id)?.size ?? 0);
    const uploads = players.map((id) => this.#uploads.get(id) ?? 0);
    return {
      meanDelay: mean(this.#delays),
      worstDelay: most(this.#delays),
      meanConnections: mean(connections),
      mostConnections: most(connections),
      meanUpload: mean(uploads),
      mostUpload: most(uploads),
      serverUpload: this.#uploads.get(SERVER) ?? 0,
      undelivered: this.#undelivered / (this.#undelivered + this.#delays.length || 1),
    };
  }
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
}

function most(values: readonly number[]): number {
  return values.reduce((highest, value) => Math.max(highest, value), 0);
}
