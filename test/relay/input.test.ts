import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Random } from '../../src/random.js';
import { AT_ZERO, atEachHome, bytes, ticksFrom } from '../support/hosts.js';
import { VirtualNet, Witness } from '../support/virtual-net.js';

function listenTo(world) {
  const heard = {};
  world.on('input', (viewer, input) => {
    heard[viewer] ??= [];
    heard[viewer].push(String(Buffer.from(input)));
  });
  return heard;
}

atEachHome('input', (start) => {
  it('arrives in order under its own viewer, also if it is sent before the first frame', () => {
    const game = start();
    const heard = listenTo(game.world);
    game.run(2);
    game.addViewer('a');
    const [b, a] = [game.join('b'), game.connect(game.home, 'a')];
    for (const step of ticksFrom(1, 20)) {
      a.client.input(bytes(step));
      b.client.input(new Uint8Array(bytes(`b${step}`)).buffer);
      if (step % 3 === 0) game.run();
    }
    game.run(3);
    expect(heard).toEqual({ a: ticksFrom(1, 20), b: ticksFrom(1, 20).map((step) => `b${step}`) });
  });

  it('that is numbered is acknowledged, with a gap as lost', () => {
    const game = start();
    listenTo(game.world);
    game.addViewer('a');
    const acks = [];
    const client = game.node(game.home).connect('a', { send() {}, onAck: (ack) => acks.push(ack) });
    game.run(2);
    client.numberInputs({ sender: 1, first: 5, firstNew: 0 });
    client.input(bytes('x'));
    game.run(10);
    expect(acks.at(-1)).toEqual({ settled: 6, lostBelow: 5 });
  });

  it('is not taken from a connection that is refused', () => {
    const game = start();
    const heard = listenTo(game.world);
    game.run(2);
    game.connect(game.home, 'nobody').client.input(bytes('x'));
    game.run(2);
    game.join('nobody');
    expect(heard).toEqual({});
  });

  it.each([
    ['too long', (client) => client.input(new Uint8Array(101))],
    ['too frequent', (client) => Array.from({ length: 1000 }, () => client.input(bytes('x')))],
  ])('ends only the connection whose input is %s', (_, flood) => {
    const game = start({ maxInputBytes: 100, maxInputsPerSecond: 40 });
    const heard = listenTo(game.world);
    const [bad, good] = [game.join('bad'), game.join('good')];
    flood(bad.client);
    let step = 0;
    game.run(300, () => good.client.input(bytes(++step)));
    game.run(2);
    expect([bad.closed, good.closed, heard.good]).toEqual([['flood'], [], ticksFrom(1, 300)]);
    expect(heard.bad?.length ?? 0).toBeLessThanOrEqual(200);
  });

  it('has no limits in a game that does not listen for it', () => {
    const game = start();
    const { client, closed } = game.join('a');
    for (let i = 0; i < 5000; i++) client.input(new Uint8Array(10_000));
    game.run(2);
    expect(closed).toEqual([]);
  });

  it('reports a listener that throws, and goes on', () => {
    const game = start();
    const heard = listenTo(game.world);
    game.world.on('input', (_, input) => JSON.parse(Buffer.from(input)));
    const { client } = game.join('a');
    for (const text of ['{', '1']) client.input(bytes(text));
    game.run(2);
    expect([heard.a, game.errors.map(({ name }) => name)]).toEqual([['{', '1'], ['SyntaxError']]);
  });
});

it('input comes once and in order through any moves and cuts, and whole unless a relay dies', () => {
  fc.assert(
    fc.property(fc.nat(), fc.boolean(), (seed, hasKills) => {
      const random = new Random(seed);
      const net = new VirtualNet({ tileSize: 10 }, {}, ['a', 'b'], () => 1 + random.below(60));
      const heard = listenTo(net.world);
      net.run(10);
      net.origin.addViewer('v', AT_ZERO);
      let witness = new Witness();
      let sent = 0;
      const moveTo = (relay) => {
        witness = net.connect(net.origin.assign('v', { [relay]: 1 }), 'v', witness);
        net.run(8);
      };
      moveTo('a');
      for (let step = 0; step < 12; step++) {
        const { home } = witness;
        for (let i = random.below(5); i >= 0; i--) witness.client.input(bytes(++sent));
        net.wait(random.below(40));
        const kind = home === 'origin' ? 0 : random.below(hasKills ? 4 : 3);
        if (kind === 1) net.link('origin', home);
        if (kind === 3) net.startRelay(home);
        net.run(kind === 0 ? 0 : kind === 2 ? 1 : 12);
        if (kind === 0 || kind === 3) moveTo(home === 'a' ? 'b' : 'a');
      }
      net.run(40);
      const numbers = (heard.v ?? []).map(Number);
      expect(numbers.every((number, i) => i === 0 || number > numbers[i - 1])).toBe(true);
      if (!hasKills) expect(heard.v).toEqual(ticksFrom(1, sent));
      expect(net.errors).toEqual([]);
    }),
  );
});
