import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  AoiManager,
  DynFilter,
  GroupManager,
  Network,
  TreeFanout,
  VerdunGroups,
} from '../../src/index.js';
import { backendOf } from '../support/backend.js';
import { expectError } from '../support/errors.js';
import { links } from '../support/links.js';

const PLAYERS = ['a', 'b', 'c', 'd', 'e'];
/** A quota that nothing meets under the paper's rules, so the ratio is at its cap. */
const starved = () => new DynFilter({ bytes: 1, strict: false });

/** Nodes on a line, so that peers forward along a chain: root, relay, a, b, … */
function rig(gridOptions, fanoutOptions) {
  const ids = ['root', 'relay', ...PLAYERS];
  const network = Network.fromMatrix(
    ids,
    ids.map((_, i) => ids.map((_, j) => (i - j) ** 2)),
  );
  const groups = new GroupManager(network, {
    root: 'root',
    pool: ['relay'],
    maxDelay: 99,
    effort: 0,
  });
  const aoi = new AoiManager(groups, { tileSize: 1, hysteresis: 0, range: 2, ...gridOptions });
  const fanout = new TreeFanout(aoi, fanoutOptions);
  const inboxes = new Map(PLAYERS.map((id) => [id, []]));
  const totals = { billed: 0, tick: 0 };
  /** Carries each update hop by hop, and returns whether its bytes reached a subscriber. */
  const carry = (update, node) => {
    const isFor = fanout.isFor(update, node);
    if (isFor) inboxes.get(node).push({ ...update.payload, at: totals.tick });
    for (const child of fanout.forward(update, node)) {
      expect(groups.tree(update.tile)?.has(child) || gridOptions.globalGroup).toBe(true);
      if (!PLAYERS.includes(node)) totals.billed += update.bytes;
      expect(carry(update, child), 'a branch without a subscriber').toBe(true);
    }
    return isFor || fanout.forward(update, node).length > 0;
  };
  const flush = () => {
    aoi.commit();
    for (const update of fanout.flush(50 * totals.tick)) carry(update, update.root);
    totals.tick++;
  };
  return { aoi, fanout, inboxes, totals, flush };
}

it('gives the own tile everything once, far tiles every fourth at least, and everyone the last state', () => {
  const columns = fc.array(fc.nat(3), { minLength: 5, maxLength: 5 });
  fc.assert(
    fc.property(
      columns,
      fc.boolean(),
      fc.integer({ min: 5, max: 30 }),
      (places, peerForwarding, ticks) => {
        const filter = starved();
        const { aoi, fanout, inboxes, totals, flush } = rig({ peerForwarding }, { filter });
        for (const [i, id] of PLAYERS.entries()) aoi.move(id, places[i], 0);
        for (let tick = 0; tick < ticks + 6; tick++) {
          for (const id of tick < ticks ? PLAYERS : [])
            fanout.publish(id, aoi.tileOf(id), 10, { from: id, tick });
          if (tick < ticks) fanout.emit('1,0', 7, { from: 'event', tick });
          flush();
        }
        const everyTick = Array.from({ length: ticks }, (_, tick) => tick);
        for (const [i, id] of PLAYERS.entries()) {
          const got = (sender) =>
            inboxes
              .get(id)
              .filter(({ from }) => from === sender)
              .map(({ tick }) => tick);
          expect(got('event')).toEqual(everyTick);
          for (const [j, sender] of PLAYERS.entries()) {
            const distance = Math.abs(places[i] - places[j]);
            if (distance === 0) expect(got(sender)).toEqual(everyTick);
            else if (distance > 2) expect(got(sender)).toEqual([]);
            else {
              expect(got(sender).filter((tick, k, all) => tick - (all[k - 1] ?? -1) > 4)).toEqual(
                [],
              );
              expect(got(sender).at(-1)).toBe(ticks - 1);
            }
          }
        }
        expect([fanout.billedBytes, filter.used]).toEqual([totals.billed, totals.billed]);
      },
    ),
  );
});

it('brings the last state to a subscriber who comes nearer while it is held back', () => {
  const walk = fc.array(fc.nat(2), { minLength: 1, maxLength: 12 });
  fc.assert(
    fc.property(walk, fc.nat(7), (columns, last) => {
      const tiers = [
        { range: 1, share: 0.5 },
        { range: 2, share: 0.25 },
      ];
      const { aoi, fanout, inboxes, flush } = rig({}, { tiers, filter: starved() });
      aoi.move('a', 2, 0);
      for (let tick = 0; tick < 40; tick++) {
        if (tick <= last) fanout.publish('npc', '0,0', 10, { tick });
        else aoi.move('a', columns[Math.min(tick - last, columns.length) - 1], 0);
        flush();
      }
      expect(inboxes.get('a').at(-1).tick).toBe(last);
    }),
  );
});

it('lets no state of a removed publisher overtake a later one', () => {
  const { aoi, fanout, inboxes, flush } = rig({}, { filter: starved() });
  aoi.move('a', 1, 0);
  for (let tick = 0; tick < 60; tick++) {
    if (tick < 50) fanout.publish('npc', '0,0', 10, { tick });
    fanout.remove('npc');
    flush();
  }
  const ticks = inboxes.get('a').map(({ tick }) => tick);
  expect(ticks).toEqual(ticks.toSorted((a, b) => a - b));
  expect(ticks.at(-1)).toBe(49);
});

it("slows all but a player's own state to one update a second, by default", () => {
  const { aoi, fanout, inboxes, flush } = rig({}, { filter: new DynFilter({ bytes: 1 }) });
  for (const id of ['a', 'b']) aoi.move(id, 0, 0);
  for (let tick = 0; tick < 400; tick++) {
    fanout.publish('a', '0,0', 10, { tick });
    flush();
  }
  expect(['a', 'b'].map((id) => inboxes.get(id).filter(({ at }) => at >= 200).length)).toEqual([
    200, 10,
  ]);
});

it('thins a slow publisher as much as a fast one', () => {
  const { aoi, fanout, inboxes, flush } = rig({}, { filter: starved() });
  aoi.move('a', 1, 0);
  for (let tick = 0; tick < 2000; tick++) {
    if (tick % 5 === 0) fanout.publish('npc', '0,0', 10, { tick });
    flush();
  }
  expect(Math.abs(inboxes.get('a').length - 100)).toBeLessThanOrEqual(1);
});

describe.each([
  ['verdun-10', 10],
  ['verdun-30', 30],
])('%s', (preset, far) => {
  it('delivers its shares exactly over trees', () => {
    const { aoi, fanout, inboxes, flush } = rig({ globalGroup: true, range: 1 }, { tiers: preset });
    for (const [id, x] of Object.entries({ a: 0, b: 1, c: 50 })) aoi.move(id, x, 0);
    for (let tick = 0; tick < 100; tick++) {
      fanout.publish('a', '0,0', 10, { tick });
      flush();
    }
    expect(['a', 'b', 'c'].map((id) => inboxes.get(id).length)).toEqual([100, 50, far]);
  });

  it('delivers its shares exactly through interest groups', () => {
    const cells = new VerdunGroups({ cellSize: 10, columns: 15, rows: 14, preset });
    const sent = Array.from({ length: 100 }, (_, sequence) => cells.groupFor(149, 139, sequence));
    const heard = (x, y) =>
      sent.filter((group) => cells.subscriptions(x, y).includes(group)).length;
    expect([heard(141, 131), heard(121, 131), heard(5, 5)]).toEqual([100, 50, far]);
    expect([cells.count, Math.max(...sent)]).toEqual([236, 235]);
  });
});

it.each([
  [
    () => new VerdunGroups({ cellSize: 1, columns: 15, rows: 15 }),
    'TOO_LARGE',
    /251 interest groups/,
  ],
  [() => rig({}, { tiers: 'verdun-10' }), 'INVALID_OPTION', /globalGroup/],
  [
    () => rig({}, { tiers: [{ range: 1, share: 0.5 }] }),
    'INVALID_OPTION',
    /reach 1 tiles but the range is 2/,
  ],
  [
    () =>
      rig(
        {},
        {
          tiers: [
            { range: 1, share: 0.5 },
            { range: 2, share: 1 },
          ],
        },
      ),
    'INVALID_OPTION',
    /shares that fall/,
  ],
  [
    () => rig({}).fanout.publish('a', 'lobby', 1),
    'INVALID_POSITION',
    /"lobby" is not the name of a tile/,
  ],
  [() => rig({}).fanout.emit('0,0', Number.NaN), 'INVALID_OPTION', /size in bytes/],
])('refuses bad input %#', expectError);

it.each([
  ['JSON', (update) => JSON.parse(JSON.stringify(update))],
  ['a structured clone', structuredClone],
])('forwards an update that has gone through %s to another process', (_, copy) => {
  const start = () => {
    const network = links(['r', '__proto__', 1], ['__proto__', 'a', 1], ['__proto__', 'b', 1]);
    const aoi = new AoiManager(new GroupManager(network, { root: 'r', pool: ['__proto__'] }), {
      tileSize: 1,
    });
    return { aoi, fanout: new TreeFanout(aoi) };
  };
  const { aoi, fanout } = start();
  for (const id of ['a', 'b']) aoi.move(id, 0, 0);
  aoi.commit();
  fanout.emit('0,0', 10, 'boom');
  const update = copy(fanout.flush(0)[0]);
  const other = start().fanout;
  expect(
    ['r', '__proto__', 'a'].map((id) => [other.forward(update, id), other.isFor(update, id)]),
  ).toEqual([
    [['__proto__'], false],
    [['a', 'b'], false],
    [[], true],
  ]);
  expectError(
    () => other.forward({ tile: '0,0' }, 'r'),
    'INVALID_OPTION',
    /an update from `flush`/,
  );
});

it.each([undefined, 'verdun-10'])(
  'gives the state of a silent door once to each player who comes into range, under the tiers %s',
  (tiers) => {
    const { network, players, relays } = backendOf({ players: 60, relays: 3, pings: 3 });
    const groups = new GroupManager(network, { root: 'origin', pool: relays });
    const aoi = new AoiManager(groups, { tileSize: 1, range: 1, globalGroup: !!tiers });
    const fanout = new TreeFanout(aoi, { tiers });
    const copies = new Map(players.map((id) => [id, 0]));
    fanout.publish('door', '0,0', 10, 'open');
    for (let tick = 0; tick < 200; tick++) {
      // One player after another appears four tiles away, and walks up to the door.
      for (const [i, id] of players.slice(0, tick).entries())
        aoi.move(id, Math.max(0.5, 4.5 - (tick - i) / 10), 0.5);
      aoi.commit();
      for (const update of fanout.flush(50 * tick))
        for (const id of players) copies.set(id, copies.get(id) + Number(fanout.isFor(update, id)));
    }
    expect(new Set(copies.values())).toEqual(new Set([1]));
  },
);
