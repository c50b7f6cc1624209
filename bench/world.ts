import { World } from 'arborcast';
import { Crowd } from 'arborcast/sim';
import { medianMs, mirroredMs, onceMs, report, usedBytes } from './measure.js';
import { released } from './released.js';

const STATE_BYTES = 16;

/** `set` and `flush` without sockets, beside the bare copying of as many bytes in as many pieces. */
export async function world(): Promise<void> {
  const { World: Released } = await released();
  const rows = [2000, 20_000].map((players) => {
    const [ours, theirs] = [World, Released].map((Kind) => game(Kind, players));
    const [firstMs, releasedFirstMs] = [ours, theirs].map(({ tick }) => onceMs(tick));
    for (const { prepare, tick } of [ours, theirs]) {
      prepare();
      tick();
    }
    const bytesShare = ours.tickBytes() / theirs.tickBytes();
    const [ms, releasedMs] = mirroredMs(
      [() => game(World, players), () => game(Released, players)],
      players > 2000 ? 90 : 900,
    );
    return [
      String(players),
      ms,
      ms / medianMs(ours.copy, 1500),
      ms / releasedMs,
      firstMs / releasedFirstMs,
      bytesShare,
    ];
  });
  report('World: a tick of moving players, 2.2 to a tile, range 2, 16-byte states', [
    [
      'players',
      'ms',
      'multiple of bare copying',
      'of released',
      'first tick, of released',
      'bytes, of released',
    ],
    ...rows,
  ]);
  report('World: entities and viewers that come and go', [
    ['measure', 'figure'],
    ['MB gained from the 10,000th to the 110,000th', churn()],
  ]);
}

function game(Kind: typeof World, players: number) {
  const side = Math.round(30 * Math.sqrt(players / 2000));
  const crowd = new Crowd({ players, side, speed: 0.2, movement: 'walk' });
  const subject = new Kind({ tileSize: 1, range: 2 });
  const ids = Array.from({ length: players }, (_, i) => `player${i}`);
  const sizes = new Int32Array(players);
  const keep: Uint8Array[] = [];
  for (const [i, id] of ids.entries()) {
    subject.addViewer(id, {
      follow: id,
      send: (frame) => {
        sizes[i] = frame.length;
      },
    });
  }
  const state = new Uint8Array(STATE_BYTES);
  const fields = new Float32Array(state.buffer);
  let now = 0;
  const tick = (): void => {
    for (let i = 0; i < players; i++) {
      fields[0] = crowd.x[i];
      fields[1] = crowd.y[i];
      subject.set(ids[i], crowd.x[i], crowd.y[i], state);
    }
    now += 50;
    subject.flush(now);
  };
  // Each frame from 25 tiles' pieces, into one buffer that is already there.
  const buffer = new Uint8Array(1 << 22);
  const copy = (): void => {
    for (let i = 0, at = 1 << 16; i < players; i++) {
      if (at + sizes[i] > buffer.length) at = 1 << 16;
      const piece = Math.ceil(sizes[i] / 25);
      for (let tile = 0; tile < 25; tile++)
        buffer.copyWithin(at + tile * piece, tile << 10, (tile << 10) + piece);
      keep[0] = buffer.subarray(at, at + sizes[i]);
      at += sizes[i];
    }
  };
  const tickBytes = (): number => sizes.reduce((sum, size) => sum + size, 0);
  return { tick, copy, tickBytes, prepare: () => crowd.step(0.05) };
}

function churn(): number {
  const subject = new World({ tileSize: 1, range: 2, budget: { bytes: 1e6, periodMs: 60_000 } });
  subject.on('shortfall', () => {});
  const run = (from: number, until: number): number => {
    for (let i = from; i < until; i++) {
      subject.set(i, i / 10, 0, Uint8Array.of(i));
      subject.addViewer(i, { follow: i, send: () => {} });
      subject.remove(i - 100);
      subject.removeViewer(i - 100);
      if (i % 10 === 0) subject.flush(5 * i);
    }
    return usedBytes();
  };
  const early = run(0, 10_000);
  return (run(10_000, 110_000) - early) / 1e6;
}
