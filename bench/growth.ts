import { Origin, Relay, World } from 'arborcast';
import { alternatingMs, report, type Ticker, usedBytes } from './measure.js';

const STATE = new Uint8Array(16);
const EMPTY = new Uint8Array(0);
const send = (): void => {};

/** The sizes are those at which a cost that grows faster than the work once showed. */
const CASES: [name: string, size: number, start: (size: number) => Ticker][] = [
  ['viewers of one tile join at once', 5000, (size) => crowd(size, 'join', false)],
  ['the same behind a relay', 5000, (size) => crowd(size, 'join', true)],
  ['viewers of one tile teleport at once', 5000, (size) => crowd(size, 'teleport', false)],
  ['the same behind a relay', 5000, (size) => crowd(size, 'teleport', true)],
  ['viewers far apart at range 50 come to an empty map', 250, (size) => farApart(size, false)],
  ['the same behind a relay', 250, (size) => farApart(size, true)],
  ['viewers with 10 events a tick each, served directly', 1000, (size) => events(size, false)],
  ['the same behind a relay, at the origin', 1000, (size) => events(size, true)],
  ['leaves that wait under a cap, while a tenth as many entities emit', 20_000, queuedLeaves],
  ['members of one family, each with an owner, under tiers', 2000, family],
  ['distinct masks', 10_000, (size) => masks(size, undefined)],
  ['the same under a budget that is never reached', 10_000, (size) => masks(size, { bytes: 1e15 })],
  ['occupied tiles and one mover', 50_000, (size) => tiles(size, undefined, 1, false)],
  ['the same behind a relay', 50_000, (size) => tiles(size, undefined, 1, true)],
  [
    'occupied tiles under verdun-10, and no change',
    50_000,
    (size) => tiles(size, 'verdun-10', 0, false),
  ],
  ['the same behind a relay', 50_000, (size) => tiles(size, 'verdun-10', 0, true)],
];

/** How time and memory grow when a game is ten times as large. */
export async function growth(): Promise<void> {
  const rows = CASES.map(([name, size, start]) => {
    // The first warms up. Each game is held until all are weighed, or the next would be credited with its memory.
    const [, small, large] = [size / 10, size / 10, size].map((each) => measure(start, each));
    return [
      name,
      String(size),
      large.ms,
      large.ms / small.ms,
      large.bytes / 1e6,
      large.bytes / small.bytes,
    ];
  });
  report('Growth: a tick, and the memory in use after it', [
    ['case', 'size', 'ms', 'times that of a tenth', 'MB', 'times that of a tenth'],
    ...rows,
  ]);
}

function measure(
  start: (size: number) => Ticker,
  size: number,
): { game: Ticker; ms: number; bytes: number } {
  const before = usedBytes();
  const game = start(size);
  const [ms] = alternatingMs([game], 60);
  return { game, ms, bytes: usedBytes() - before };
}

/** A world whose viewers are served by itself or by a relay in this process. `deliver` runs the relay. */
function host(options: ConstructorParameters<typeof World>[0], isRelayed: boolean) {
  const world = new World(options);
  const queue: (() => void)[] = [];
  let now = 0;
  const flush = (): void => {
    now += 50;
    world.flush(now);
  };
  const deliver = (): void => {
    while (queue.length > 0) for (const arrive of queue.splice(0)) arrive();
  };
  const tick = (): void => {
    flush();
    deliver();
  };
  let add = (id: string, vantage: object): unknown => world.addViewer(id, { ...vantage, send });
  if (isRelayed) {
    const [origin, relay] = [new Origin(world), new Relay()];
    const down = origin.link('relay', { send: (message) => queue.push(() => up.receive(message)) });
    const up = relay.link('origin', { send: (message) => queue.push(() => down.receive(message)) });
    deliver();
    tick();
    add = (id, vantage) => {
      origin.addViewer(id, vantage);
      deliver();
      relay.connect(id, { send });
      deliver();
    };
  }
  return { world, add, flush, deliver, tick };
}

const idsOf = (size: number): string[] => Array.from({ length: size }, (_, i) => `player${i}`);

function crowd(size: number, how: 'join' | 'teleport', isRelayed: boolean): Ticker {
  const { world, add, tick } = host({ tileSize: 1 }, isRelayed);
  const ids = idsOf(size);
  for (const [i, id] of ids.entries()) {
    for (const x of [0, 100]) world.set(`${id} at ${x}`, x, 0, STATE.fill(i));
    add(id, { at: { x: 0, y: 0 } });
  }
  let x = 0;
  const prepare = (): void => {
    x = 100 - x;
    for (const id of ids) {
      if (how === 'teleport') world.viewer(id)?.update({ at: { x, y: 0 } });
      else {
        world.removeViewer(id);
        add(id, { at: { x, y: 0 } });
      }
    }
  };
  return { tick, prepare };
}

function farApart(size: number, isRelayed: boolean): Ticker {
  const { world, add, tick } = host({ tileSize: 1, range: 50 }, isRelayed);
  const ids = idsOf(size);
  for (const id of ids) add(id, {});
  let y = 0;
  const prepare = (): void => {
    y += 200;
    for (const [i, id] of ids.entries()) world.viewer(id)?.update({ at: { x: 200 * i, y } });
  };
  return { tick, prepare };
}

/** 2.5 viewers to a tile, at range 2. */
function events(size: number, isRelayed: boolean): Ticker {
  const side = Math.round(Math.sqrt(size / 2.5));
  const { world, add, flush, deliver } = host(
    { tileSize: 1, range: 2, columns: side, rows: side, torus: true },
    isRelayed,
  );
  const pointOf = (i: number) => ({ x: (i % side) + 0.5, y: (Math.floor(i / side) % side) + 0.5 });
  for (const [i, id] of idsOf(size).entries()) add(id, { at: pointOf(i) });
  const payload = new Uint8Array(8);
  const prepare = (): void => {
    deliver();
    for (let i = 0; i < 10 * size; i++) world.emitAt(pointOf(i).x, pointOf(i).y, payload);
  };
  return { tick: flush, prepare };
}

/** The viewer's own entity takes all of its cap, so the leaves stay queued. */
function queuedLeaves(size: number): Ticker {
  const { world, add, tick } = host({ tileSize: 1, maxQueuedBytes: 2 ** 24 }, false);
  const ids = idsOf(size);
  const own = new Uint8Array(60_000);
  for (const id of ids) world.set(id, 0, 0, STATE);
  add('viewer', { at: { x: 0, y: 0 } });
  tick();
  world.viewer('viewer')?.update({ bytesPerSecond: 1e6 });
  let count = 0;
  const prepare = (): void => {
    world.setPrivate('own', own.fill(++count), { owner: 'viewer' });
    if (count === 3) for (const id of ids) world.remove(id);
    for (let i = 0; i < size / 10; i++) {
      world.remove(`${i} of ${count - 1}`);
      world.set(`${i} of ${count}`, 0, 0, EMPTY);
      world.emitFrom(`${i} of ${count}`, EMPTY);
    }
  };
  return { tick, prepare };
}

/** With ten viewers, whatever the size. */
function family(size: number): Ticker {
  const { world, add, tick } = host({ tileSize: 1, range: 2, tiers: 'verdun-10' }, false);
  const ids = idsOf(size);
  for (const id of ids.slice(0, 10)) add(id, { follow: id });
  let count = 0;
  const prepare = (): void => {
    world.set('ship', ++count, 0, STATE.fill(count));
    for (const id of ids) world.set(id, count, 0, STATE, { parent: 'ship', owner: id });
  };
  return { tick, prepare };
}

/** Each player has a mask of its own, and they stand two to a tile. */
function masks(size: number, budget: { bytes: number } | undefined): Ticker {
  const { world, add, tick } = host({ tileSize: 1, budget }, false);
  const side = Math.round(Math.sqrt(size / 2));
  const ids = idsOf(size);
  for (const [i, id] of ids.entries()) add(id, { follow: id, mask: i + 1 });
  let count = 0;
  const prepare = (): void => {
    STATE.fill(count++);
    for (const [i, id] of ids.entries())
      world.set(id, i % side, Math.floor(i / side) % side, STATE, { mask: i + 1 });
  };
  return { tick, prepare };
}

/** With 100 viewers, whatever the size. */
function tiles(
  size: number,
  tiers: 'verdun-10' | undefined,
  movers: number,
  isRelayed: boolean,
): Ticker {
  const { world, add, tick } = host({ tileSize: 1, range: 2, tiers }, isRelayed);
  const side = Math.round(Math.sqrt(size));
  for (let i = 0; i < size; i++) world.set(i, i % side, Math.floor(i / side), STATE);
  for (let i = 0; i < 100; i++) add(`player${i}`, { follow: Math.floor((i * size) / 100) });
  let count = 0;
  const prepare = (): void => {
    for (let i = 0; i < movers; i++) world.set(i, ++count / 10, 0, STATE.fill(count));
  };
  return { tick, prepare };
}
