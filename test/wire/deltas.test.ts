import fc from 'fast-check';
import { expect, it } from 'vitest';
import { View, World } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { VersionedState } from '../../src/replication/store/versioned-state.js';
import { applyDelta, readDelta, writeDelta } from '../../src/wire/deltas.js';
import { Reader } from '../../src/wire/reader.js';
import { Writer } from '../../src/wire/writer.js';
import { AT_ZERO } from '../support/hosts.js';

it('turns every state from the time that it covers into the present one, and is never longer than that', () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2)), { maxLength: 5 });
  let deltas = 0;
  fc.assert(
    fc.property(
      fc.constantFrom(3, 7, 16, 64, 65, 99, 2000),
      fc.array(edits, { minLength: 2 }),
      fc.nat(),
      (length, ticks, choice) => {
        const versioned = new VersionedState();
        const states = [new Uint8Array(length)];
        for (const changes of ticks) {
          states.push(states.at(-1).slice());
          for (const [at, value] of changes) states.at(-1)[at % length] = value;
        }
        for (const [i, state] of states.entries()) versioned.assign(state, i + 1, 0);
        expect(versioned.state).toEqual(states.at(-1));
        const first = choice % states.length;
        const writer = new Writer();
        if (!writeDelta(writer, versioned, first + 1)) return;
        deltas++;
        expect(writer.length).toBeLessThanOrEqual(length);
        const delta = readDelta(new Reader(writer.finish(), 'delta'));
        for (const held of states.slice(first))
          expect(applyDelta(held, delta)).toEqual(states.at(-1));
      },
    ),
  );
  expect(deltas).toBeGreaterThan(fc.readConfigureGlobal().numRuns / 3);
});

function watch() {
  const world = new World({ tileSize: 10 });
  const game = { world, view: new View(), sizes: [] };
  const send = (frame) => game.sizes.push(frame.length) && game.view.receive(frame);
  world.addViewer('v', { ...AT_ZERO, send });
  return game;
}

it('sends a state that changes entirely whole, with a header of three bytes', () => {
  const { world, sizes } = watch();
  const random = new Random(1);
  for (let tick = 0; tick < 200; tick++) {
    world.set(
      'e',
      0,
      0,
      Uint8Array.from({ length: 16 }, () => random.below(256)),
    );
    world.flush(50 * tick);
  }
  expect(Math.max(...sizes.slice(1))).toBe(3 + 2 + 16 + 1);
});

it('neither changes a state that it has handed out, nor minds if the game does', () => {
  const { world, view } = watch();
  const [given, copies] = [[], []];
  view.on('update', (_, state) => {
    copies.push([...state]);
    given.push(state.fill(9));
  });
  for (let tick = 0; tick < 3; tick++) {
    world.set('e', 0, 0, Uint8Array.of(1, 2, 3, 4, tick));
    world.flush(tick);
  }
  expect(copies).toEqual([
    [1, 2, 3, 4, 1],
    [1, 2, 3, 4, 2],
  ]);
  expect(given.map(String)).toEqual(['9,9,9,9,9', '9,9,9,9,9']);
});

it('gives each frame its tick, and the very time that was given to flush', () => {
  const times = [0.1, 50.3, 100, 150, 150, -7, 1.8e12, 1.8e12 + 200, 1e300];
  const { world, view } = watch();
  const heard = [];
  view.on('event', () => heard.push('event')).on('frame', (moment) => heard.push(moment));
  for (const timeMs of times) {
    world.emitGlobal(new Uint8Array(0));
    world.flush(timeMs);
    world.flush(timeMs);
  }
  expect(heard).toEqual(
    times.flatMap((timeMs, i) => ['event', { tick: 2 * i + 1, timeMs, isRestart: false }]),
  );
});
