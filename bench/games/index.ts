import assert from 'node:assert/strict';
import { View, World } from 'arborcast';
import { Random } from '../../src/random.js';
import { hasData } from '../data.js';
import { median, mirroredMs, onceMs, report } from '../measure.js';
import { released } from '../released.js';
import { serveWithColyseus, traceBytesWithColyseus } from './colyseus.js';
import { GRID, type Mmo, square, TICK_MS, zone } from './mmo.js';
import { type Server, serve } from './serve.js';
import { readTrace, stateOf, TRACES, type Trace } from './traces.js';

const GAMES = Object.entries({ Zone: zone, Square: square });
const TICKS = 400;
/** 200 kbit/s. */
const CAP = 25_000;

type Kind = typeof World;

/** Realistic games, beside the released version and Colyseus schema 5. */
export async function games(): Promise<void> {
  const { World: Released } = await released();
  const withRatios = (name: string, [ours, old, theirs]: number[]) => [
    name,
    ours,
    old,
    theirs,
    ours / old,
    ours / theirs,
  ];
  const header = ['game', 'arborcast', 'released', 'Colyseus', 'of released', 'of Colyseus'];
  const serversOf = (game: () => Mmo): (() => Server)[] => [
    () => serve(new World(GRID), game()),
    () => serve(new Released(GRID), game()),
    () => serveWithColyseus(game()),
  ];

  const traces = (hasData ? TRACES : []).map((name) => {
    const trace = readTrace(name);
    const seconds = (trace.ticks[trace.ticks.length - 1].ms - trace.ticks[0].ms) / 1000;
    const bytes = [
      traceBytes(World, trace, new View()),
      traceBytes(Released, trace),
      traceBytesWithColyseus(trace),
    ];
    return withRatios(
      `QuakeWorld ${name}`,
      bytes.map((total) => total / 1000 / seconds),
    );
  });
  report('Games: kB a second for each client, in whole frames', [
    header,
    ...traces,
    ...GAMES.map(([name, game]) =>
      withRatios(
        name,
        serversOf(game).map((start) => kBPerSecond(start(), game().players.length)),
      ),
    ),
    ...[1, 100].map((count) =>
      withRatios(`${count} of 16 random bytes`, [
        randomKB(World, count),
        randomKB(Released, count),
        Number.NaN,
      ]),
    ),
  ]);

  const cappedSquare = (): Server =>
    serve(new World(GRID), square(), { viewerOptions: () => ({ bytesPerSecond: CAP }) });
  const rows = GAMES.flatMap(([name, game]) => {
    const starts = serversOf(game);
    const first = starts.map((start) => median([1, 2, 3, 4, 5].map(() => onceMs(start().tick))));
    // Even in mirrored order, the first place costs a few percent. So the two versions each have it once.
    const [ours, old, ...others] = game === square ? [...starts, cappedSquare] : starts;
    const ticks = game === square ? 150 : 450;
    const oursFirst = mirroredMs([ours, old, ...others], ticks);
    const [oldMs, oursMs, ...otherMs] = mirroredMs([old, ours, ...others], ticks);
    const warm = [oursMs, oldMs, ...otherMs].map((ms, i) => (ms + oursFirst[i]) / 2);
    const capped =
      game === square ? [withRatios('Square, all capped', [warm[3], Number.NaN, warm[2]])] : [];
    return [withRatios(name, warm), withRatios(`${name}, first tick`, first), ...capped];
  });
  report('Games: ms for a tick', [header, ...rows]);
}

/** Once the snapshots are out. */
function kBPerSecond(server: Server, clients: number): number {
  server.tick();
  const before = server.sent.bytes;
  for (let tick = 0; tick < TICKS; tick++) {
    server.prepare?.();
    server.tick();
  }
  return (server.sent.bytes - before) / clients / (TICKS * TICK_MS);
}

/** For one client that sees the whole match. With a view, each state that it decodes is checked. */
function traceBytes(Kind: Kind, trace: Trace, view?: View): number {
  const world = new Kind({ tileSize: 1 });
  let bytes = 0;
  const send = (frame: Uint8Array): void => {
    bytes += frame.length;
    view?.receive(frame);
  };
  world.addViewer('spectator', { send });
  for (const { ms, players } of trace.ticks) {
    for (const { id, values } of players) world.setGlobal(id, stateOf(trace, values));
    world.flush(ms);
    for (const { id, values } of view ? players : [])
      assert.deepEqual(view?.entities.get(id), stateOf(trace, values));
  }
  return bytes;
}

function randomKB(Kind: Kind, count: number): number {
  const [world, random] = [new Kind({ tileSize: 1 }), new Random(1)];
  const sent = { bytes: 0 };
  const send = ({ length }: Uint8Array): void => {
    sent.bytes += length;
  };
  world.addViewer('spectator', { send });
  let now = 0;
  const tick = (): void => {
    for (let id = 0; id < count; id++)
      world.setGlobal(
        id,
        Uint8Array.from({ length: 16 }, () => random.below(256)),
      );
    world.flush(TICK_MS * now++);
  };
  return kBPerSecond({ sent, tick }, 1);
}
