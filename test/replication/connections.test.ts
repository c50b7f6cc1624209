import { expect, it, onTestFinished, vi } from 'vitest';
import { Interpolation } from '../../examples/demo/budget/interpolation.js';
import { AT_ZERO, atEachHome, bytes } from '../support/hosts.js';
import { Witness } from '../support/virtual-net.js';

atEachHome('the game', (start, home) => {
  it('is told when a viewer has a client, before its input, and why it has none any more', () => {
    const game = start({ maxInputBytes: 5 });
    const log = [];
    for (const name of ['connect', 'disconnect'])
      game.world.on(name, (...args) => log.push([name, ...args].join(' ')));
    game.world.on('input', () => log.push('input'));
    game.addViewer('v');
    game.run(2);
    game.connect(game.home, 'v').client.input(bytes('x'));
    game.run(3);
    const endings = [
      ({ client }) => client.close(),
      ({ client }) => client.input(bytes('too long')),
      () => game.world.removeViewer('v'),
    ];
    for (const end of endings) {
      end(game.open('v'));
      game.run(3);
    }
    expect(log).toEqual([
      'connect v',
      'input',
      'disconnect v closed',
      'connect v',
      'disconnect v flood',
      'connect v',
      'disconnect v refused',
    ]);
  });

  it("reads a viewer's round trip in its stats", () => {
    const game = start();
    const { client } = game.join('v');
    const roundTripMs = () => game.world.viewer('v').stats().roundTripMs;
    expect(roundTripMs()).toBeUndefined();
    client.roundTripMs = 80;
    game.run(25);
    expect(roundTripMs()).toBe(80);
    client.close();
    game.run(3);
    expect(roundTripMs()).toBeUndefined();
  });

  it('does not recurse for clients that connect again as soon as they are replaced', () => {
    const game = start();
    game.addViewer('v');
    let count = 0;
    const connect = () => {
      count++;
      game
        .node(home)
        .connect('v', { send() {}, onClose: (why) => why === 'replaced' && connect() });
    };
    connect();
    connect();
    game.run(10);
    expect([count > 5, count < 15, game.errors]).toEqual([true, true, []]);
  });
});

atEachHome('a view', (start) => {
  it('says which frame is the first after a restart of the server', () => {
    const restarts = [];
    const witness = new Witness();
    witness.view.on('frame', ({ isRestart }) => restarts.push(isRestart));
    for (const game of [start(), start()]) {
      game.addViewer('v', AT_ZERO);
      game.open('v', witness);
      game.emit(1);
      game.open('v', witness);
    }
    expect(restarts).toEqual([false, false, false, true, false, false]);
  });
});

atEachHome("the demo's interpolation", (start) => {
  it('is smooth again after a restart of the server', () => {
    let nowMs = 0;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
    onTestFinished(() => clock.mockRestore());
    const witness = new Witness();
    const drawn = new Interpolation(witness.view, (state) => [Number(Buffer.from(state))], 100);
    let xs = [];
    for (const game of [start(), start()]) {
      game.addViewer('v');
      game.open('v', witness);
      xs = [];
      for (let tick = 0; tick < 100; tick++) {
        game.run(1, () => game.world.set('e', 0, 0, bytes(nowMs)));
        for (const _ of [1, 2]) {
          xs.push([...drawn.positions()][0][1][0]);
          nowMs += 25;
        }
      }
    }
    const steps = xs.slice(20).map((x, i) => Math.round(x - xs[19 + i]));
    expect(new Set(steps)).toEqual(new Set([25]));
  });
});
