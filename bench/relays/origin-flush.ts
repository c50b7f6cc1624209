import * as present from 'arborcast';
import { Crowd } from 'arborcast/sim';
import { Random } from '../../src/random.js';
import { alternatingMs, onceMs, report, type Ticker } from '../measure.js';
import { released } from '../released.js';
import { gridOf, TICK_MS } from './game.js';

const RELAYS = Array.from({ length: 12 }, (_, i) => `r${i}`);
const PLAYERS = 2000;
const SIDE = 60;
/** Enough for most tiles to get their trees. */
const WARM_TICKS = 300;

/** The origin's `flush` alone. The relays run in this process, between the timed calls. */
export async function originFlush(): Promise<void> {
  const libraries = [await released(), present];
  const rows = [true, false].map((hasTrees) => {
    const games = libraries.map((library) => start(library, hasTrees));
    const [before, now] = alternatingMs(games, 90);
    const [firstBefore, firstNow] = games.map(({ firstMs }) => firstMs);
    return [hasTrees ? 'trees' : 'a star', now, now / before, firstNow / firstBefore];
  });
  report("The origin's flush: 12 relays, 2,000 players, 3,600 tiles", [
    ['', 'ms', 'of released', 'the tick in which all join, of released'],
    ...rows,
  ]);
}

function start(
  { Network, Origin, Relay, World }: typeof present,
  hasTrees: boolean,
): Ticker & { firstMs: number } {
  const ids = ['origin', ...RELAYS];
  const random = new Random(1);
  const sites = ids.map(() => [random.below(150), random.below(150)]);
  const delays = sites.map(([x, y]) => sites.map(([u, v]) => Math.hypot(x - u, y - v)));
  const world = new World(gridOf(SIDE));
  const origin = new Origin(world, hasTrees ? { network: Network.fromMatrix(ids, delays) } : {});
  const relays = RELAYS.map(() => new Relay());
  const nodes = [origin, ...relays];
  const inTransit: (() => void)[] = [];
  for (const [a, node] of nodes.entries()) {
    for (let b = a + 1; b < nodes.length && (hasTrees || a === 0); b++) {
      const near = node.link(ids[b], {
        send: (message) => void inTransit.push(() => far.receive(message)),
      });
      const far: present.RelayLink = nodes[b].link(ids[a], {
        send: (message) => void inTransit.push(() => near.receive(message)),
      });
    }
  }

  const crowd = new Crowd({ players: PLAYERS, side: SIDE, speed: 0.2, movement: 'walk' });
  let nowMs = 0;
  const prepare = (): void => {
    for (const deliver of inTransit) deliver();
    inTransit.length = 0;
    crowd.step(TICK_MS / 1000);
    for (let id = 0; id < PLAYERS; id++)
      world.set(
        id,
        crowd.x[id],
        crowd.y[id],
        new Uint8Array(Float32Array.of(crowd.x[id], crowd.y[id]).buffer),
      );
    nowMs += TICK_MS;
  };
  const tick = (): void => void world.flush(nowMs);
  const run = (ticks: number): void => {
    for (let i = 0; i < ticks; i++) {
      prepare();
      tick();
    }
  };
  run(30);
  for (let id = 0; id < PLAYERS; id++) {
    origin.addViewer(id, { follow: id, pings: { [RELAYS[id % RELAYS.length]]: 1 } });
    relays[id % RELAYS.length].connect(id, { send() {} });
  }
  prepare();
  const firstMs = onceMs(tick);
  run(WARM_TICKS);
  const served = relays.reduce((sum, relay) => sum + relay.stats().viewers, 0);
  if (served !== PLAYERS) throw new Error(`The relays serve only ${served} players.`);
  return { prepare, tick, firstMs };
}
