import { describe, expect, it } from 'vitest';
import { AT_ZERO, bytes, HostedGame, ticksFrom } from '../support/hosts.js';
import { lineOf, VirtualNet, Witness } from '../support/virtual-net.js';

/** Clients that follow each move, and keep their old connection until the new one has brought a frame. */
class Fleet extends VirtualNet {
  clients = new Map();
  moves = [];
  longestWait = 0;

  constructor(relays, options, delay) {
    super({ tileSize: 10 }, options, relays, delay);
    this.origin.on('move', (id, home) => {
      this.moves.push(this.ticks);
      this.#dial(id, home);
    });
    this.run(10);
  }

  join(id, pings, home) {
    this.origin.addViewer(id, { ...AT_ZERO, pings, home });
    this.clients.set(id, new Witness());
    this.#dial(id, this.origin.homeOf(id));
  }

  play(ticks) {
    this.run(ticks, (tick) => {
      this.world.set('e', 0, 0, bytes(tick));
      this.world.emitAt(0, 0, bytes(tick));
    });
  }

  get homes() {
    return [...this.clients.values()].map(({ home }) => home);
  }

  #dial(id, home) {
    const witness = this.clients.get(id);
    const client = this.node(home).connect(id, {
      key: this.origin.keyOf(id),
      send: (frame) => {
        if (witness.client !== client) witness.client?.close();
        this.longestWait = Math.max(
          this.longestWait,
          this.ticks - (witness.lastTick ?? this.ticks),
        );
        Object.assign(witness, { client, home, lastTick: this.ticks }).receive(frame);
      },
    });
  }
}

const expectEveryEvent = ({ clients, errors }, first, last) => {
  for (const { events, losses } of clients.values())
    expect([events, losses]).toEqual([ticksFrom(first, last), 0]);
  expect(errors).toEqual([]);
};

it.each([
  ['origin', (fleet) => fleet.origin.drain('a')],
  ['relay', (fleet) => fleet.node('a').drain()],
])(
  'a drain by the %s moves all viewers without a gap, and takes no more until a restart',
  (_, drain) => {
    const fleet = new Fleet(['a', 'b']);
    for (const id of ticksFrom(1, 50)) fleet.join(id, { a: 1, b: 100 });
    fleet.play(5);
    drain(fleet);
    fleet.play(40);
    expect([fleet.homes, fleet.node('a').stats().connections]).toEqual([Array(50).fill('b'), 0]);
    expect(fleet.origin.assign('1', { a: 1, b: 100 })).toBe('b');
    fleet.startRelay('a');
    fleet.play(80);
    expect([fleet.homes, fleet.longestWait]).toEqual([Array(50).fill('a'), 1]);
    expectEveryEvent(fleet, 11, 135);
  },
);

describe('when one relay was up before the others', () => {
  const start = () => {
    const fleet = new Fleet(['far']);
    for (const id of ticksFrom(1, 40)) fleet.join(id, { far: 250, near: id <= 30 ? 10 : 240 });
    fleet.play(5);
    fleet.startRelay('near');
    return fleet;
  };
  const HOMES = [...Array(30).fill('near'), ...Array(10).fill('far')];

  it('viewers move back a few at a time, unless they would gain little', () => {
    const fleet = start();
    fleet.play(200);
    expect([fleet.homes, fleet.moves.length]).toEqual([HOMES, 30]);
    expect(new Set(fleet.moves).size).toBeGreaterThan(5);
    expectEveryEvent(fleet, 11, 215);
  });

  it('rebalance moves them at once', () => {
    const fleet = start();
    fleet.play(5);
    expect([fleet.origin.rebalance(), fleet.origin.rebalance()]).toEqual([30, 0]);
    fleet.play(5);
    expect(fleet.homes).toEqual(HOMES);
  });
});

describe('measured links', () => {
  const start = (options, delayOf) => {
    const fleet = new Fleet([], options, (...ends) => delayOf(ends.slice(0, 2).sort().join()));
    fleet.clock = () => fleet.now;
    for (const id of ['a', 'b']) fleet.startRelay(id);
    fleet.play(10);
    for (const id of ['a', 'b']) fleet.join(id, { [id]: 1 });
    let downs = 0;
    fleet.origin.on('down', () => downs++);
    /** In each of some seconds: whether `a` has forwarded the ticks to `b`. Probes are far fewer. */
    const forwarding = (seconds) =>
      Array.from({ length: seconds }, () => {
        fleet.sent.clear();
        fleet.play(20);
        return (fleet.sent.get('a>b')?.length ?? 0) > 10;
      });
    return { fleet, forwarding, downs: () => downs };
  };

  it('a link between relays that takes 1.4 s is avoided, and used again when it has recovered', () => {
    const delays = { 'a,origin': 5, 'a,b': 5, 'b,origin': 10 };
    const { fleet, forwarding, downs } = start(
      { network: lineOf(['a', 'b']) },
      (link) => delays[link],
    );
    expect(forwarding(3).at(-1)).toBe(true);
    delays['a,b'] = 700;
    expect(forwarding(60).slice(3)).not.toContain(true);
    expect(downs()).toBeLessThanOrEqual(1);
    delays['a,b'] = 5;
    expect(forwarding(40).at(-1)).toBe(true);
    expectEveryEvent(fleet, 21, fleet.ticks);
  });

  it('make trees without a network, which do not flap under jitter', () => {
    const delays = { 'a,origin': 40, 'a,b': 20, 'b,origin': 55 };
    let count = 0;
    const { fleet, forwarding } = start(
      {},
      (link) => delays[link] * (1 + 0.15 * Math.sin(count++)),
    );
    expect(forwarding(60).slice(5)).not.toContain(false);
    expect(fleet.origin.stats().relays[0]).toMatchObject({
      keyframes: 1,
      roundTripMs: expect.closeTo(80, -1.5),
    });
  });
});

it('refuses a key of an earlier viewer with the id, whenever its client comes', () => {
  const game = new HostedGame('relay');
  game.addViewer('v');
  const key = game.origin.keyOf('v');
  game.world.removeViewer('v');
  game.addViewer('v');
  game.run(5);
  const heard = [];
  for (const home of ['relay', 'origin'])
    game.node(home).connect('v', {
      key,
      send: () => heard.push('frame'),
      onClose: (reason) => heard.push(reason),
    });
  game.run(5);
  expect(heard).toEqual(['refused', 'refused']);
});

it("keeps the events of a client that stalls at a relay, and shows the stall in its viewer's stats", () => {
  const game = new HostedGame('relay');
  const witness = game.join('v');
  witness.client.bytesPerSecond = 5000;
  witness.client.isStalled = true;
  game.emit(300);
  expect(game.world.viewer('v').stats()).toMatchObject({
    isConnected: true,
    stalls: 1,
    bytesPerSecond: 5000,
  });
  game.open('v', witness);
  expect([witness.events, witness.losses]).toEqual([ticksFrom(1, 300), 0]);
});

it('viewers whose planned home is lacking fill a fast origin only to its capacity, while a relay has room', () => {
  const fleet = new Fleet(['a'], { capacity: 2 });
  for (const id of [1, 2, 3, 4, 5])
    fleet.origin.addViewer(id, { home: 'b', pings: { origin: 1, a: 300 } });
  expect([1, 2, 3, 4, 5].map((id) => fleet.origin.homeOf(id))).toEqual([
    'origin',
    'origin',
    'a',
    'a',
    'origin',
  ]);
});

it('a viewer has its planned home while that is up and has room, and returns to it', () => {
  const fleet = new Fleet(['a', 'b'], { capacity: 2, graceMs: 100 });
  const pings = { origin: 200, a: 1, b: 300 };
  for (const [id, home] of ['b', 'b', 'b', 'origin', 'nowhere'].entries())
    fleet.join(id, pings, home);
  fleet.play(60);
  expect(fleet.homes).toEqual(['b', 'b', 'a', 'origin', 'a']);
  fleet.world.removeViewer(0);
  fleet.play(10);
  expect([1, 2, 3].map((id) => fleet.origin.homeOf(id))).toEqual(['b', 'b', 'origin']);
  fleet.origin.drain('b');
  fleet.play(10);
  expect([1, 2].map((id) => fleet.origin.homeOf(id)).sort()).toEqual(['a', 'origin']);
});
