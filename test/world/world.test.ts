import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { View, World } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { Crowd } from '../../src/sim/index.js';
import { errorOf, expectError } from '../support/errors.js';
import { ticksFrom } from '../support/hosts.js';
import { runs } from '../support/runs.js';
import { Witness } from '../support/virtual-net.js';

function watched(options, viewerOptions = { at: { x: 0, y: 0 } }) {
  const world = new World({ tileSize: 10, ...options });
  const frames = [];
  world.addViewer('v', { ...viewerOptions, send: (frame) => frames.push(frame) });
  return { world, frames };
}

/** A snapshot with an event, then an update with a leave. */
function twoFrames() {
  const { world, frames } = watched();
  world.set('ab', 0, 0, Uint8Array.of(7, 7, 7));
  world.set('c', 0, 0, new Uint8Array(0));
  world.emitAt(0, 0, Uint8Array.of(9));
  world.flush(0);
  world.flush(1);
  world.set('ab', 0, 0, Uint8Array.of(7, 8, 7));
  world.remove('c');
  world.flush(2);
  return frames;
}

it('writes the frames that the wire format shows', () => {
  expect(twoFrames().map((frame) => Buffer.from(frame).toString('hex'))).toEqual([
    expect.stringMatching(
      new RegExp(
        ['^0201(00){8}00(..){4}010000', '0602616203070707', '0a016300', '070109', '00$'].join(''),
      ),
    ),
    '8601' + '02' + '02' + '13' + '040208' + '00',
  ]);
});

describe('World', () => {
  it('sends nothing for an unchanged state, or for jitter on a border', () => {
    const { world, frames } = watched({ range: 0 });
    for (const x of [9.9, 10.5, 9.5, 10.9]) {
      world.set('e', x, 0, Uint8Array.of(1));
      world.flush(x);
    }
    expect(frames).toHaveLength(1);
  });

  it('brings a paused viewer to the present, and a viewer whose send has thrown too', () => {
    const world = new World({ tileSize: 10 }).on('error', () => {});
    const witness = new Witness();
    const send = (frame) => (world.stats().frames === 4 ? JSON.parse('{') : witness.receive(frame));
    const viewer = world.addViewer('v', { at: { x: 0, y: 0 }, send });
    world.addViewer('remover', { send: () => world.removeViewer('removed') });
    world.addViewer('removed', { send: () => witness.log.push('a frame for a removed viewer') });
    for (let tick = 1; tick <= 600; tick++) {
      viewer[tick > 5 && tick < 600 ? 'pause' : 'resume']();
      world.emitAt(0, 0, Buffer.from(`${tick}`));
      world.flush(50 * tick);
    }
    expect(witness.log).toEqual(ticksFrom(1, 600).map((tick) => `event ${tick}`));
  });

  it('copies states and events, and never changes a frame', () => {
    const { world, frames } = watched();
    const bytes = Buffer.of(1);
    const copies = [];
    for (let tick = 0; tick < 200; tick++) {
      bytes[0] = tick;
      world.set('e', 0, 0, bytes);
      world.emitGlobal(bytes);
      bytes[0] = 255;
      world.flush(tick);
      copies.push(frames[tick].slice());
    }
    expect(frames).toEqual(copies);
    expect(frames.filter((frame) => frame.at(-2) === 255)).toEqual([]);
  });

  it('keeps what a mask hides out of even the buffer behind a frame', () => {
    const { world, frames } = watched({}, { at: { x: 0, y: 0 }, mask: 1 });
    const secret = Buffer.from('secret');
    const spied = [];
    world.addViewer('spy', { at: { x: 0, y: 0 }, mask: 2, send: (frame) => spied.push(frame) });
    world.addViewer('guest', { at: { x: 0, y: 0 }, send: (frame) => spied.push(frame) });
    world.set('secret', 0, 0, secret, { mask: 1 });
    world.emitAt(0, 0, secret, { mask: 1 });
    world.flush(0);
    expect([...frames, ...spied].map(({ buffer }) => Buffer.from(buffer).includes(secret))).toEqual(
      [true, false, false],
    );
  });

  it('removes a viewer whose events overflow, and says so', () => {
    const { world } = watched({ maxQueuedBytes: 100 });
    const reports = [];
    world.on('error', (error, id) => reports.push([error.code, id]));
    world.viewer('v').pause();
    for (let tick = 0; tick < 9; tick++) {
      world.emitAt(0, 0, new Uint8Array(10));
      world.flush(tick);
    }
    expect([reports, world.stats().viewers]).toEqual([[['TOO_LARGE', 'v']], 0]);
  });

  it('keeps each viewer apart when an options object is reused, and tells all who overflow', () => {
    const world = new World({ tileSize: 10, maxQueuedBytes: 0 });
    const calls = [];
    const options = { at: { x: 0, y: 0 } };
    for (const id of ['red', 'blue']) {
      options.send = () => calls.push(id);
      options.onOverflow = () => {
        throw calls.push(`${id} overflows`);
      };
      world.addViewer(id, options);
    }
    world.flush(0);
    for (const id of ['red', 'blue']) world.viewer(id).pause();
    world.emitGlobal(Uint8Array.of(1));
    expect(() => world.flush(1)).toThrow();
    expect(calls).toEqual(['red', 'blue', 'red overflows', 'blue overflows']);
  });

  it('keeps its ratios steady beside a large entity that a mask hides from nearly all', () => {
    const world = new World({ tileSize: 1, budget: { bytes: 60e6, periodMs: 30_000 } });
    const state = new Uint8Array(100);
    for (let i = 0; i < 40; i++) world.addViewer(i, { follow: i, mask: +(i === 0), send() {} });
    const ratios = Array.from({ length: 400 }, (_, tick) => {
      state.fill(tick);
      for (let i = 0; i < 40; i++) world.set(i, i % 2, (i >> 1) % 2, state);
      if (tick % 10 === 0) world.setGlobal('map', new Uint8Array(10_000).fill(tick), { mask: 1 });
      world.flush(50 * tick);
      return world.stats().tiles[0].ratio;
    });
    expect(ratios.slice(100).filter((ratio) => ratio < 0.4 || ratio > 0.65)).toEqual([]);
  });

  it('tells once of a budget that cannot be met', () => {
    const { world } = watched({ budget: { bytes: 600 } });
    const shortfalls = [];
    world.on('shortfall', (shortfall) => shortfalls.push(shortfall));
    for (let tick = 0; tick < 400; tick++) {
      world.set('e', 0, 0, Uint8Array.of(tick));
      world.flush(50 * tick);
    }
    expect(shortfalls).toMatchObject([{ quotaBytesPerSecond: 1 }]);
    // One frame a second: 9 bytes, and 56 for the transport.
    expect(world.stats().budget.shortfall.leastBytesPerSecond).toBeCloseTo(65, 0);
  });

  it.each([
    [(world) => world.set('e', Number.NaN, 0, Uint8Array.of(2)), 'INVALID_POSITION'],
    [(world) => world.set('new', 0, Infinity, Uint8Array.of(2)), 'INVALID_POSITION'],
    [(world) => world.emitAt(0, Number.NaN, Uint8Array.of(2)), 'INVALID_POSITION'],
    [(world) => world.set('e', 99, 99, new Uint8Array(65_536)), 'TOO_LARGE'],
    [(world) => world.set('e', 0, 0, 'text'), 'INVALID_OPTION'],
    [(world) => world.set('e', 0, 0, Uint8Array.of(2), 1), 'INVALID_OPTION'],
    [(world) => world.set('e', 0, 0, Uint8Array.of(2), { mask: 2 ** 32 }), 'INVALID_OPTION'],
    [(world) => world.set('\ud800', 0, 0, Uint8Array.of(2)), 'INVALID_ID'],
    [(world) => world.addViewer('v', { send() {} }), 'INVALID_ID'],
    [(world) => world.addViewer('w', { at: { x: 0 }, send() {} }), 'INVALID_POSITION'],
    [(world) => world.flush(), 'INVALID_OPTION'],
  ])('refuses bad input %#, and changes nothing', (call, code) => {
    const { world } = watched();
    world.set('e', 0, 0, Uint8Array.of(1));
    world.flush(0);
    const before = world.stats();
    expect(errorOf(() => call(world)).code).toBe(code);
    world.flush(1);
    expect(world.stats()).toEqual(before);
  });

  it.each([false, true])(
    'ends the FPS scenario between 98 and 100 percent of its budget (teams: %s)',
    (teams) => {
      const bytes = (teams ? 800 : 1600) * 2 ** 20;
      const world = new World({
        tileSize: 1,
        range: 2,
        budget: { bytes, periodMs: 120_000, unitMs: 4000 },
      });
      const crowd = new Crowd({ players: 150, side: 10, speed: 0.1 });
      const random = new Random(1);
      const maskOf = (i) => (teams ? 1 + (i % 2) : undefined);
      let sent = 0;
      for (let i = 0; i < 150; i++) {
        const send = (frame) => {
          sent += frame.length + 56;
        };
        world.addViewer(i, { follow: i, mask: maskOf(i), send });
      }
      const state = new Uint8Array(190);
      for (let now = 0; now < 120_000; now += 50) {
        crowd.step(0.05);
        state.fill(now / 50);
        for (let i = 0; i < 150; i++)
          world.set(i, crowd.x[i], crowd.y[i], state, { mask: maskOf(i) });
        while (random.float() < 0.8) world.emitAt(10 * random.float(), 10 * random.float(), state);
        world.flush(now);
      }
      expect(world.stats()).toMatchObject({ bytes: sent, budget: { used: sent } });
      expect(sent / bytes).toSatisfy((share) => share >= 0.98 && share <= 1);
    },
  );
});

describe('View', () => {
  const [first, second] = twoFrames();

  it('rejects a gap, a repeat and what is not bytes', () => {
    const view = new View();
    expectError(() => view.receive(second), 'MISSED_FRAME', /ordered transport/);
    view.receive(first.slice().buffer);
    view.receive(Buffer.from(second));
    expectError(() => view.receive(second), 'MISSED_FRAME', /does not follow/);
    expectError(() => view.receive(new Blob([first])), 'INVALID_FRAME', /binaryType/);
    expectError(
      () => view.receive(Uint8Array.of(1, 1, 0, 0)),
      'INVALID_FRAME',
      /version 1 .* version 2/,
    );
    expect(view.entities).toEqual(new Map([['ab', Uint8Array.of(7, 8, 7)]]));
  });

  it('rejects every truncated frame', () => {
    for (const length of first.keys()) {
      expectError(
        () => new View().receive(first.subarray(0, length)),
        'INVALID_FRAME',
        /cut short/,
      );
    }
  });

  it('applies a corrupt frame whole or not at all', () => {
    const edits = fc.array(fc.tuple(fc.nat(20), fc.nat(2), fc.uint8Array({ maxLength: 8 })), {
      minLength: 1,
      maxLength: 3,
    });
    fc.assert(
      fc.property(fc.constantFrom(first, second), edits, (frame, changes) => {
        const view = new View();
        const told = new Map();
        view
          .on('enter', (id, state) => told.set(id, state))
          .on('update', (id, state) => told.set(id, state));
        view.on('leave', (id) => expect(told.delete(id)).toBe(true));
        view.receive(first);
        const before = new Map(view.entities);
        const damaged = changes.reduce(
          (all, [at, cut, put]) => all.toSpliced(at, cut, ...put),
          [...frame],
        );
        if (errorOf(() => view.receive(Uint8Array.from(damaged)))) {
          expect(view.entities).toEqual(before);
          view.receive(second);
        }
        expect(view.entities).toEqual(told);
      }),
      runs(33),
    );
  });
});

it('applies a frame that a listener feeds after the present one', () => {
  const world = new World({ tileSize: 10 });
  const frames = [];
  world.addViewer('v', { at: { x: 0, y: 0 }, send: (frame) => frames.push(frame.slice()) });
  world.set('x', 0, 0, Uint8Array.of(1));
  world.flush(0);
  world.remove('x');
  world.emitAt(0, 0, Uint8Array.of(9));
  world.flush(50);
  world.set('x', 0, 0, Uint8Array.of(2));
  world.flush(100);
  const view = new View();
  const heard = [];
  for (const name of ['enter', 'event', 'leave']) view.on(name, () => heard.push(name));
  view.on('event', () => view.receive(frames[2]));
  view.receive(frames[0]);
  view.receive(frames[1]);
  expect([heard, view.entities.get('x')]).toEqual([
    ['enter', 'event', 'leave', 'enter'],
    Uint8Array.of(2),
  ]);
});

it('keeps restored spending until there is a budget', () => {
  const budget = { bytes: 1e6, periodMs: 1e6 };
  const before = new World({ tileSize: 10, budget });
  before.addViewer('v', { at: { x: 0, y: 0 }, send() {} });
  before.flush(0);
  const saved = before.saveBudget();
  const world = new World({ tileSize: 10 });
  world.restoreBudget(() => saved);
  world.flush(50);
  world.setBudget(budget);
  world.flush(100);
  expect(world.saveBudget().usedBytes).toSatisfy((used) => used > 0 && used === saved.usedBytes);
});
