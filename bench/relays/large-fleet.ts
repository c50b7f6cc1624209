import { Origin, Relay, type RelayLink, World } from 'arborcast';
import { Crowd } from 'arborcast/sim';
import { alternatingMs, report, type Ticker } from '../measure.js';
import { gridOf, TICK_MS } from './game.js';

const PLAYERS = 1000;
const SIDE = 20;

/** The origin's `flush` alone, for so many relays that planning their trees could take over the tick. */
export function largeFleet(): void {
  const rows = [128, 256].map((count) => {
    const [starMs, linkedMs] = alternatingMs([start(count, false), start(count, true)], 30);
    return [String(count), starMs, linkedMs, linkedMs / starMs];
  });
  report("The origin's flush: 1,000 players on 400 tiles, and many relays", [
    ['relays', 'a star, ms', 'fully linked, ms', 'of a star'],
    ...rows,
  ]);
}

function start(count: number, isFullyLinked: boolean): Ticker {
  const world = new World(gridOf(SIDE));
  const origin = new Origin(world);
  const relays = Array.from({ length: count }, () => new Relay());
  const inTransit: (() => void)[] = [];
  const link = (a: Origin | Relay, aId: string | number, b: Relay, bId: number): void => {
    const near = a.link(bId, {
      send: (message) => void inTransit.push(() => far.receive(message)),
    });
    const far: RelayLink = b.link(aId, {
      send: (message) => void inTransit.push(() => near.receive(message)),
    });
  };
  for (const [i, relay] of relays.entries())
    for (let j = 0; isFullyLinked && j < i; j++) link(relays[j], j, relay, i);
  for (const [i, relay] of relays.entries()) link(origin, origin.id, relay, i);

  const crowd = new Crowd({ players: PLAYERS, side: SIDE, speed: 0.2, movement: 'walk' });
  let nowMs = 0;
  const prepare = (): void => {
    for (const deliver of inTransit) deliver();
    inTransit.length = 0;
    crowd.step(TICK_MS / 1000);
    for (let id = 0; id < PLAYERS; id++) {
      const [x, y] = [crowd.x[id], crowd.y[id]];
      world.set(id, x, y, new Uint8Array(Float32Array.of(x, y).buffer));
    }
    nowMs += TICK_MS;
  };
  const tick = (): void => world.flush(nowMs);
  for (let i = 0; i < 3; i++) {
    prepare();
    tick();
  }
  for (let id = 0; id < PLAYERS; id++) {
    origin.addViewer(id, { follow: id });
    relays[Number(origin.homeOf(id))].connect(id, { send() {} });
  }
  return { prepare, tick };
}
