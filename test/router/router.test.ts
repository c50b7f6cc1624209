import { gzipSync } from 'node:zlib';
import { AoiManager, GroupManager, Network, Router, Thinning } from 'arborcast';
import { build } from 'esbuild';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Overlay } from '../../bench/routers/overlay.js';
import { room } from '../../bench/routers/room.js';
import {
  BACKLOG_BYTES,
  encode,
  HELLO,
  MARK,
  MAX_STREAMS,
  MESSAGE,
  STATE,
} from '../../src/router/records.js';
import { describeData } from '../support/data.js';

const text = (bytes) => String(Buffer.from(bytes));
const bytesOf = (string) => Buffer.from(string);

/** Nodes on a line, so that each tree is a chain in this order. Each logs what it is told. */
function chain(ids, routerOptions = () => ({})) {
  const network = Network.fromMatrix(
    ids,
    ids.map((_, i) => ids.map((_, j) => (i - j) ** 2)),
  );
  const groups = new GroupManager(network, { senders: 'all', maxStretch: Infinity });
  const records = [];
  const overlay = new Overlay(groups, {
    routerOf: (id) => new Router({ id, ...routerOptions() }),
    delayOf: () => 10,
    routeDelaysOf: () => [0],
    noticeMs: 100,
    onRecord: (from, to, record) => records.push({ from, to, record }),
  });
  const logs = {};
  const start = (id) => {
    const log = [];
    logs[id] = log;
    return overlay
      .start(id)
      .on('message', (bytes, { key }) =>
        log.push(key === undefined ? text(bytes) : `${key}=${text(bytes)}`),
      )
      .on('removed', ({ key }) => log.push(`${key} removed`))
      .on('lost', ({ sender }) => log.push(`lost ${sender}`));
  };
  const call = (name, ...members) => {
    for (const id of members) overlay.tell(groups[name]('g', id));
    overlay.run(200);
  };
  return {
    overlay,
    network,
    groups,
    logs,
    records,
    start,
    call,
    ...Object.fromEntries(ids.map((id) => [id, start(id)])),
  };
}

/** A router in the group `g`, with a neighbour that the test plays and one that is a router. */
function besideStranger() {
  const rig = chain(['a', 'b']);
  rig.call('join', 'a', 'b');
  const [route] = rig.groups.routesOf('a').groups;
  rig.a.apply({
    ...rig.groups.routesOf('a'),
    version: 99,
    isComplete: false,
    groups: [{ ...route, accepts: [...route.accepts, 'x'] }],
  });
  const stranger = { got: [], closed: [] };
  const link = rig.a.link('x', {
    send: (record) => stranger.got.push(record),
    onClose: (reason) => stranger.closed.push(reason),
  });
  // A hello has a kind, the group's name in two bytes, and then a token in four.
  const token = [...stranger.got[0].subarray(3, 7)].reduce(
    (sum, byte, i) => sum + (byte & 127) * 128 ** i,
    0,
  );
  link.receive(encode(HELLO, 1, ['g', 1, token]));
  return { ...rig, stranger, link, token };
}

describe('routes', () => {
  it('concern the ends of changed edges and whoever has come or gone, and have one end dial', () => {
    const { groups } = chain(['a', 'b', 'c']);
    expect([...groups.routes(groups.join('g', 'a')).keys()]).toEqual(['a']);
    groups.join('g', 'b');
    const routes = groups.routes(groups.join('g', 'c'));
    expect([...routes.keys()].sort()).toEqual(['b', 'c']);
    expect(routes.get('b').groups).toMatchObject([
      { isMember: true, dials: ['c'], accepts: ['a'] },
    ]);
    expect(groups.routes(groups.fail('c')).get('c').groups).toMatchObject([
      { isMember: false, accepts: [] },
    ]);
  });

  it('of a manager that was restored from an old save outrank those before it', () => {
    const { overlay, network, groups, call, logs, a } = chain(['a', 'b', 'c']);
    call('join', 'a', 'b', 'c');
    const saved = groups.save();
    for (let i = 0; i < 5; i++) for (const name of ['leave', 'join']) call(name, 'c');
    overlay.groups = new GroupManager(network, {
      senders: 'all',
      maxStretch: Infinity,
      saved,
    });
    overlay.tell(overlay.groups.leave('g', 'c'));
    overlay.run(200);
    a.publish('g', bytesOf('secret'));
    overlay.run(200);
    expect([logs.b, logs.c]).toEqual([['secret'], []]);
  });

  it('are refused by another node, and for what is no change', () => {
    const { groups, a } = chain(['a', 'b']);
    expect(() => a.apply(groups.routesOf('b'))).toThrow(/routes for this node, not "b"/);
    expect(() => groups.routes([{}])).toThrow(/must be a manager's change/);
  });
});

describe('messages', () => {
  it('stay in order when a listener answers at once, and go on when one throws', () => {
    const { overlay, call, logs, a, b } = chain(['a', 'b', 'c']);
    call('join', 'a', 'b', 'c');
    b.on('message', (bytes) => {
      b.publish('g', bytesOf(`re ${text(bytes)}`));
      throw new Error('of the game');
    });
    a.publish('g', bytesOf('hello'));
    expect(() => overlay.run(100)).toThrow('of the game');
    overlay.run(100);
    expect([logs.a, logs.c]).toEqual([['re hello'], ['hello', 're hello']]);
  });

  it('are not sent outside the group, and a link is hung up once no tree needs it', () => {
    const { overlay, call, logs, a, b } = chain(['a', 'b']);
    expect(a.publish('g', bytesOf('early'))).toBe(false);
    call('join', 'a', 'b');
    call('leave', 'b');
    expect([a.publish('g', bytesOf('alone')), b.publish('g', bytesOf('gone'))]).toEqual([
      true,
      false,
    ]);
    overlay.run(2000);
    expect([logs.a, logs.b, overlay.linkCount]).toEqual([[], [], 0]);
  });

  it('are told as lost after an outage beyond the history, though their sender says no more', () => {
    const { overlay, call, logs, a } = chain(['a', 'b', 'c']);
    call('join', 'a', 'b', 'c');
    overlay.blocked.add('a b');
    overlay.cut('a', 'b');
    a.publish('g', bytesOf('unheard'));
    overlay.run(120_000);
    overlay.blocked.clear();
    overlay.run(2000);
    expect([logs.b, logs.c]).toEqual([['lost a'], ['lost a']]);
  });

  it.each([
    [() => new Router({ id: 'a', history: 1 }), /not "history"/],
    [() => new Router({}), /a name of up to 256/],
    [() => new Router({ id: 'a' }).publish('g', 'text'), /a Uint8Array, not "text"/],
    [() => new Router({ id: 'a' }).publish('g', new Uint8Array(65_536)), /up to 65535 bytes/],
    [() => new Router({ id: 'a' }).tick(), /a time in ms/],
    [() => new Thinning({ tiers: 'verdun-10' }), /unlimited/],
  ])('refuse bad input: %#', (run, message) => expect(run).toThrow(message));
});

describe('states', () => {
  it('reach a newcomer however long they have been silent, until they are removed or their sender is gone', () => {
    const { overlay, call, logs, a } = chain(['a', 'b', 'c']);
    call('join', 'a', 'b');
    for (const state of ['shut', 'open']) a.publishState('g', 'door', bytesOf(state));
    a.publishState('g', 'lamp', bytesOf('on'));
    overlay.run(300_000);
    call('join', 'c');
    a.removeState('g', 'lamp');
    call('leave', 'a');
    overlay.run(31_000);
    expect(logs.c).toEqual(['door=open', 'lamp=on', 'lamp removed', 'door removed']);
  });

  it.each([3000, 20_000])(
    'are removed on leaving, and up to date on a return after %d ms',
    (ms) => {
      const { overlay, call, logs, a } = chain(['a', 'b', 'c']);
      call('join', 'a', 'b', 'c');
      for (const key of ['door', 'lamp']) a.publishState('g', key, bytesOf('old'));
      overlay.run(200);
      call('leave', 'c');
      expect(logs.c.splice(0)).toEqual(['door=old', 'lamp=old', 'door removed', 'lamp removed']);
      a.removeState('g', 'door');
      a.publishState('g', 'lamp', bytesOf('new'));
      overlay.run(ms);
      call('join', 'c');
      expect(logs.c).toEqual(['lamp=new']);
    },
  );

  it.each([16_000, 25_000])(
    'stay removed when a member that was cut off for %d ms returns',
    (ms) => {
      const { overlay, call, logs, a, d } = chain(['x', 'a', 'c', 'd']);
      call('join', 'x', 'a', 'c', 'd');
      a.publishState('g', 'door', bytesOf('open'));
      overlay.run(200);
      overlay.blocked.add('a x');
      overlay.cut('a', 'x');
      d.removeState('g', 'door');
      call('leave', 'd');
      overlay.run(ms);
      overlay.blocked.clear();
      overlay.run(60_000);
      for (const id of ['c', 'x']) expect(logs[id]).toEqual(['door=open', 'door removed']);
    },
  );

  it.each(['a', 'c'])(
    'of %s win when it starts and publishes before it has heard the earlier ones',
    (id) => {
      const { overlay, groups, call, logs, start, a } = chain(['a', 'b', 'c']);
      call('join', 'a', 'b');
      for (let i = 0; i < 5; i++) a.publishState('g', 'door', bytesOf('old'));
      overlay.run(1000);
      overlay.kill(id);
      const router = start(id);
      overlay.tell(groups.join('g', id));
      router.apply(groups.routesOf(id));
      router.publishState('g', 'door', bytesOf('new'));
      overlay.run(2000);
      expect([logs.b.at(-1), logs[id]]).toEqual(['door=new', []]);
    },
  );

  it('go down a branch only as often as somebody in it is due, and the last goes everywhere', () => {
    const tiers = [{ range: 1, share: 0.25 }];
    const { overlay, groups, logs, records, a } = chain(['a', 'b', 'c', 'd'], () => ({
      thinning: new Thinning({ tiers }),
    }));
    const aoi = new AoiManager(groups, { tileSize: 1, peerForwarding: true });
    for (const [id, x] of Object.entries({ a: 0.5, b: 1.5, c: 0.5, d: 1.5 })) aoi.move(id, x, 0.5);
    overlay.tell(aoi.commit());
    overlay.run(500);
    const play = () => {
      records.length = 0;
      for (let step = 0; step <= 101; step++) {
        a.publishState('0,0', 'a', bytesOf(String(step)));
        overlay.run(50);
      }
      overlay.run(1000);
      return ['b', 'c', 'd'].map(
        (id) => records.filter(({ to, record }) => to === id && record[0] % 8 === 1).length,
      );
    };
    const nearly = (...counts) => counts.map((count) => expect.closeTo(count, -0.8));
    expect(play()).toEqual(nearly(102, 102, 26));
    expect(['b', 'c', 'd'].map((id) => logs[id].at(-1))).toEqual(['a=101', 'a=101', 'a=101']);
    aoi.move('c', 1.5, 0.5);
    overlay.tell(aoi.commit());
    overlay.run(500);
    expect(play()).toEqual(nearly(26, 26, 26));
  });
});

/** Two linked routers, whose ticks and records the test gives out itself. Only `a` is in the groups so far. */
function pair(names = ['g']) {
  const [a, b] = ['a', 'b'].map((id) => new Router({ id }));
  const log = [];
  b.on('message', (bytes, { key }) => log.push(key ?? bytes[0]));
  b.on('lost', () => log.push('lost')).on('removed', ({ key }) => log.push(`${key} removed`));
  const queue = [];
  // `send` is a method that needs its object, as a socket's is.
  const endpoint = (to) => ({
    to,
    send(record) {
      queue.push([this.to, record]);
    },
  });
  const links = [a.link('b', endpoint(1)), b.link('a', endpoint(0))];
  const join = (router, other) =>
    router.apply({
      node: router.id,
      version: 1,
      groups: names.map((group) => ({ group, isMember: true, dials: [], accepts: [other] })),
    });
  const deliver = () => {
    for (const [to, record] of queue) links[to].receive(record);
    queue.length = 0;
  };
  for (const router of [a, b]) router.tick(0);
  join(a, 'b');
  return { a, b, log, deliver, joinB: () => join(b, 'a') };
}

describe('a stall', () => {
  it.each([
    ['of the ticks', true, []],
    ['of the link', false, ['door removed', 'lost', 'door']],
  ])('%s for 40 s leaves a sender heard, with its states', (_, isOfTicks, events) => {
    const { a, b, log, deliver, joinB } = pair();
    joinB();
    a.publishState('g', 'door', bytesOf('open'));
    deliver();
    log.length = 0;
    for (let second = 1; second <= 60; second++) {
      a.tick(1000 * second);
      a.publish('g', Uint8Array.of(second));
      if (second > 40 || !isOfTicks) b.tick(1000 * second);
      if (second > 40 || isOfTicks) deliver();
    }
    expect(log.filter((entry) => typeof entry === 'string')).toEqual(events);
    const count = isOfTicks ? 60 : 20;
    expect(log.filter(Number.isInteger).slice(-count)).toEqual(
      Array.from({ length: count }, (_, i) => 61 - count + i),
    );
  });

  it('of the ticks just after joining loses nothing', () => {
    const { a, b, log, deliver, joinB } = pair();
    joinB();
    a.publish('g', Uint8Array.of(1));
    for (const now of [0, 900]) a.tick(now);
    deliver();
    a.publish('g', Uint8Array.of(2));
    deliver();
    b.tick(1000);
    expect(log).toEqual([1, 2]);
  });
});

describe('a neighbour', () => {
  it('catches up on many full groups over one link', () => {
    const names = ['g', 'h', 'i', 'j', 'k', 'l'];
    const { a, log, deliver, joinB } = pair(names);
    for (const name of names)
      for (let key = 0; key < 60; key++) a.publishState(name, key, new Uint8Array(60_000));
    joinB();
    deliver();
    expect(log).toHaveLength(360);
  });

  it("cannot have a node's state sent again and again", () => {
    const { a, link, records } = besideStranger();
    a.publishState('g', 'door', new Uint8Array(60_000));
    link.receive(encode(MARK, 1, ['g', 'x', 0, 0, 0, 0]));
    for (let version = 2; version < 600; version += 2)
      link.receive(encode(STATE, 1, [version, 9000, 254, 'door'], [1]));
    expect(records.filter(({ record }) => record.length > 60_000)).toHaveLength(9);
  });

  it('that sends garbage loses its own link, and no other', () => {
    const record = fc.oneof(
      fc.uint8Array({ maxLength: 30 }),
      fc
        .tuple(
          fc.nat(7),
          fc.nat(2),
          fc.array(fc.oneof(fc.constant('g'), fc.nat(9), fc.constant(2 ** 49 - 1)), {
            maxLength: 6,
          }),
        )
        .map((parts) => encode(...parts)),
    );
    fc.assert(
      fc.property(fc.array(record, { maxLength: 20 }), (garbage) => {
        const { overlay, logs, link, stranger, a } = besideStranger();
        link.receive(encode(MARK, 1, ['g', 'x', 0, 0, 0, 0]));
        for (const bytes of garbage) link.receive(bytes);
        a.publish('g', bytesOf('still here'));
        overlay.run(30);
        expect([logs.b.at(-1), stranger.closed.filter((reason) => reason !== 'invalid')]).toEqual([
          'still here',
          [],
        ]);
      }),
    );
  });

  it('cannot subscribe itself, or publish where its routes do not name it', () => {
    const { overlay, call, logs, a, b } = chain(['a', 'b']);
    call('join', 'a', 'b');
    const got = [];
    const link = a.link('x', { send: (record) => got.push(record) });
    for (const record of [
      encode(HELLO, 1, ['g', 1, 0]),
      encode(MARK, 1, ['g', 'x', 0, 0, 0, 0]),
      encode(MESSAGE, 1, [1, 0], [65]),
    ])
      link.receive(record);
    b.publish('g', bytesOf('secret'));
    overlay.run(100);
    expect([got, logs.a, logs.b]).toEqual([[], ['secret'], []]);
  });

  it('that does not read is given up, and one that does is not', () => {
    const { overlay, logs, stranger, a } = besideStranger();
    for (let i = 0; i < 400; i++) {
      a.publish('g', new Uint8Array(60_000));
      overlay.run(5);
    }
    overlay.run(100);
    expect([stranger.closed, logs.b.length]).toEqual([['overflow'], 400]);
    expect(stranger.got.reduce((sum, { length }) => sum + length, 0)).toBeLessThanOrEqual(
      2 * BACKLOG_BYTES,
    );
  });

  it('cannot ask for the history again and again', () => {
    const { stranger, link, token } = besideStranger();
    for (let i = 2; i < 100; i++) link.receive(encode(HELLO, 1, ['g', i, token]));
    expect(stranger.closed).toEqual(['invalid']);
  });

  it('cannot begin streams without end', () => {
    const { logs, link } = besideStranger();
    for (let id = 1; id <= MAX_STREAMS + 3; id++)
      link.receive(encode(MARK, id, ['g', 'x', 0, 0, 0, 0]));
    expect(logs.a).toEqual(['lost x', 'lost x', 'lost x']);
  });
});

it('adds at most 4 kB to a gzipped client, and nothing to one that does not import it', async () => {
  const bundle = async (names) => {
    const stdin = {
      contents: `export { ${names} } from './dist/client/index.js';`,
      resolveDir: '.',
    };
    const { outputFiles } = await build({
      stdin,
      bundle: true,
      minify: true,
      format: 'esm',
      write: false,
    });
    return outputFiles[0];
  };
  const [without, withRouter] = [await bundle('View, dial'), await bundle('View, dial, Router')];
  expect(without.text).not.toContain('hangUp');
  expect(gzipSync(without.contents).length).toBeLessThanOrEqual(5000);
  expect(
    gzipSync(withRouter.contents).length - gzipSync(without.contents).length,
  ).toBeLessThanOrEqual(4000);
});

describeData('on measured hosts', () => {
  it('sends one copy for each delivery in the Room, with a short header', async () => {
    const runs = [];
    for (const seed of [1, 2, 3, 4]) runs.push(await room({ seconds: 5, seed }));
    for (const run of runs) expect(run).toMatchObject({ copies: 1, missing: 0, toldLost: 0 });
    expect(Math.max(...runs.map(({ longestHeader }) => longestHeader))).toBeLessThanOrEqual(12);
    expect(runs.reduce((sum, run) => sum + run.medianMs / run.directMs / 4, 0)).toBeLessThanOrEqual(
      1.5,
    );
  });

  it('loses nothing in the Room as members come, go and die', async () => {
    const run = await room({ seconds: 30, hasChurn: true });
    expect(run).toMatchObject({ missing: 0, toldLost: 0 });
    expect(run.copies).toBeLessThanOrEqual(1.2);
    expect(run.worstMs).toBeLessThanOrEqual(1500);
  });
});
