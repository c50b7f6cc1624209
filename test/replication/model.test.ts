// Random games, in which every frame of every client is held to the naive world, and scanned for leaks.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { CheckedClient } from '../support/checked-client.js';
import { GRID, NaiveWorld } from '../support/naive-world.js';
import { runs } from '../support/runs.js';
import {
  Calls,
  ENTITIES,
  node,
  PLAY,
  RELAYS,
  scripts,
  step,
  THINNINGS,
  VIEWERS,
  vantage,
  viewer,
} from '../support/steps.js';
import { lineOf, VirtualNet } from '../support/virtual-net.js';

const CLIENT_FAULTS = [
  step(1, 'hang', viewer),
  step(1, 'reconnect', viewer),
  step(1, 'reload', viewer),
  step(1, 'reuseId', viewer, vantage),
  step(1, 'sabotage', viewer, fc.constantFrom('throw before', 'throw after')),
  step(1, 'stallClient', viewer, fc.boolean()),
  { weight: 1, arbitrary: fc.constantFrom(['restartOrigin'], ['tick'], ['tick'], ['tick']) },
];
const CAPS = [
  step(2, 'cap', viewer, fc.constantFrom(300, 1000, 3000, null)),
  step(1, 'slowLink', viewer, fc.constantFrom(300, 1500, Infinity)),
];
const RELAY_FAULTS = [
  ...['cut', 'link', 'stall', 'unstall'].map((name) => step(1, name, node, node)),
  step(1, 'kill', fc.constantFrom(...RELAYS)),
  step(1, 'startRelay', fc.constantFrom(...RELAYS)),
  step(1, 'travel', viewer, node),
  step(1, 'drain', fc.constantFrom(...RELAYS)),
  step(1, 'idle', fc.integer({ min: 1, max: 12 })),
];
const MOVES = [
  step(2, 'drain', fc.constantFrom(...RELAYS)),
  step(1, 'startRelay', fc.constantFrom(...RELAYS)),
  step(4, 'bustle', fc.integer({ min: 4, max: 12 })),
];
const worlds = fc.constantFrom(
  ...THINNINGS,
  { range: 2, budget: { bytes: 1, strict: false } },
  { range: 2, budget: { bytes: 1, strict: true } },
  { range: 1, tiers: 'verdun-30', budget: { bytes: 1, strict: true } },
);
const delays = fc
  .constantFrom(15, 120)
  .chain((max) => fc.array(fc.nat(max), { minLength: 7, maxLength: 23 }));

class Game {
  /** By the viewer's id. */
  players = new Map();
  calls = new Calls((call) => {
    call(this.net.world, Buffer.from);
    call(this.naive, String);
  });

  /** Without relays, the clients connect to the world itself. */
  constructor(worldOptions, relays, originOptions = {}, delays = [0]) {
    let sent = 0;
    Object.assign(this, { worldOptions: { ...GRID, ...worldOptions }, relays, originOptions });
    const { budget, tiers } = worldOptions;
    this.timely = budget?.strict ? 'own' : budget || tiers ? 'nearest' : 'all';
    this.net = new VirtualNet(
      this.worldOptions,
      originOptions,
      relays,
      // Each relay is farther from the rest than the one before.
      (from, to) =>
        delays[sent++ % delays.length] + 20 * Math.max(RELAYS.indexOf(from), RELAYS.indexOf(to)),
    );
    this.#begin();
    this.idle(12);
  }

  #begin() {
    const { range = 2, tiers } = this.worldOptions;
    this.net.world.on('error', (error) => this.net.errors.push(error)).on('shortfall', () => {});
    this.naive = new NaiveWorld(range, tiers === 'verdun-30');
    this.idle(12);
    for (const [i, id] of VIEWERS.entries()) this.#add(id, { follow: ENTITIES[i >> 1] });
  }

  #add(id, vantage) {
    const home = ['origin', ...this.relays].at(-VIEWERS.indexOf(id));
    const pings = Object.fromEntries([...this.relays.map((relay) => [relay, 500]), [home, 1]]);
    if (this.relays.length > 0) this.net.origin.addViewer(id, { ...vantage, pings });
    else this.net.world.addViewer(id, vantage);
    const player = this.players.get(id) ?? { pages: [new CheckedClient()] };
    player.mayLose ||= this.players.has(id);
    player.viewer = this.naive.addViewer(id, vantage);
    player.isPaused = false;
    // The old connection is left open: it is for the library to end it.
    player.connection = undefined;
    this.players.set(id, player);
  }

  look(id, vantage) {
    this.net.world.viewer(id).update(vantage);
    this.players.get(id).viewer.update(vantage);
  }

  pause(id) {
    this.net.world.viewer(id).pause();
    Object.assign(this.players.get(id), { isPaused: true, wasDisturbed: true });
  }

  resume(id) {
    this.net.world.viewer(id).resume();
    this.players.get(id).isPaused = false;
  }

  cap(id, bytesPerSecond) {
    this.net.world.viewer(id).update({ bytesPerSecond });
    this.players.get(id).wasCapped = true;
  }

  slowLink(id, bytesPerSecond) {
    Object.assign(this.players.get(id).connection?.client ?? {}, { bytesPerSecond });
    this.players.get(id).wasCapped = true;
  }

  /** Frames are lost from now on, and the server is not told. */
  hang(id) {
    Object.assign(this.players.get(id).connection ?? {}, { isHung: true });
  }

  sabotage(id, sabotage) {
    Object.assign(this.players.get(id).connection ?? {}, { sabotage });
  }

  stallClient(id, isStalled) {
    Object.assign(this.players.get(id).connection?.client ?? {}, { isStalled });
  }

  reload(id) {
    const player = this.players.get(id);
    player.connection?.client.close();
    player.pages.push(new CheckedClient());
    player.mayLose = true;
    this.reconnect(id);
  }

  /** The old connection is left for a new player's to replace or, if none comes, for the library to end. */
  reuseId(id, vantage) {
    this.naive.removeViewer(id);
    this.net.world.removeViewer(id);
    this.#add(id, vantage);
    this.players.get(id).pages = [new CheckedClient()];
    this.players.get(id).waitsTicks = 2;
  }

  restartOrigin() {
    for (const player of this.players.values()) player.waitsTicks = 14;
    this.net.startOrigin(this.worldOptions, this.originOptions);
    this.#begin();
  }

  travel(id, home) {
    this.net.origin.assign(id, { [home]: 1 });
  }

  drain(relay) {
    this.net.node(relay)?.drain();
  }

  /** With `keepsFeed`, the page reads its old connection until the new one has brought a frame, as `dial` does. */
  reconnect(id, keepsFeed = false) {
    const { naive } = this;
    const player = this.players.get(id);
    const host = this.#hostOf(id);
    player.connection = undefined;
    if (!host) return;
    const { viewer, pages } = player;
    const page = pages.at(-1);
    const connection = { host };
    const send = (frame) => {
      const { sabotage, isHung } = connection;
      connection.sabotage = undefined;
      connection.hasFailed = sabotage === 'throw before';
      if (page.next === connection && !connection.hasFailed) page.connection = connection;
      const tick = host.stats().tick ?? naive.tick;
      // A page reads only its latest connection, but no other may bring what is not for its viewer.
      const isRead =
        page.connection === connection &&
        !isHung &&
        sabotage !== 'throw before' &&
        !viewer.isRemoved;
      const isUnbroken = !player.wasDisturbed && !this.hasFaults && !player.wasCapped;
      const timely = player.wasCapped ? 'none' : this.timely;
      if (isRead) page.receive(frame, viewer, tick, { timely, isUnbroken });
      else page.scan(frame, viewer);
      if (sabotage) throw 'sabotage';
    };
    const onClose = () => {
      if (player.connection === connection) player.connection = undefined;
    };
    // Frames that reach no page before its first are skipped as another page's, and it is told so.
    player.mayLose ||= page.connection !== undefined && !page.hasHadFrame;
    page.next = player.connection = connection;
    if (!keepsFeed) page.connection = connection;
    connection.client = host.connect(id, { send, onClose });
  }

  #hostOf(id) {
    if (this.relays.length === 0) return this.net.world;
    const { origin } = this.net;
    // Asking for a home would end a draining relay's feed at once, and leave no overlap to test.
    const isDraining = origin
      .stats()
      .relays.some((r) => r.isDraining && r.id === origin.homeOf(id));
    return this.net.node(isDraining ? origin.homeOf(id) : origin.assign(id));
  }

  tick() {
    this.idle(1);
  }

  /** Ticks in which every viewer has a frame. */
  bustle(ticks) {
    for (let i = 0; i < ticks; i++) {
      this.calls.emitGlobal();
      this.idle(1);
    }
  }

  /** Clients whose home is gone or is another ask for one, as a game would have them do. */
  idle(ticks) {
    for (let i = 0; i < ticks; i++) {
      for (const [id, player] of this.players) {
        if (player.waitsTicks-- > 0 || !this.naive.viewers.has(id)) continue;
        const isMoving = player.connection !== undefined;
        if (player.connection?.host !== this.#hostOf(id)) this.reconnect(id, isMoving);
      }
      this.naive.flush();
      this.net.run(1);
      for (const error of this.net.errors) if (error !== 'sabotage') throw error;
      if (this.relays.length === 0) this.#checkAll();
      this.#checkExplanations();
    }
  }

  #checkExplanations() {
    for (const [id, { ticks }] of this.naive.viewers)
      for (const entity of ENTITIES) {
        const { isVisible, reason } = this.net.world.explain(id, entity);
        assert.equal(isVisible, ticks.get(this.naive.tick).inView.has(entity), reason);
      }
  }

  /** Also checks the clients that have had no frame. */
  #checkAll() {
    for (const { viewer, pages, connection, isPaused, wasCapped } of this.players.values()) {
      const told = viewer.ticks.get(this.naive.tick);
      if (
        !connection ||
        isPaused ||
        connection.isHung ||
        connection.hasFailed ||
        connection.client.isStalled
      )
        continue;
      if (this.naive.viewers.get(viewer.id) === viewer)
        pages.at(-1).check(told, wasCapped ? 'none' : this.timely);
    }
  }

  play(script, hasFaults) {
    const { net } = this;
    this.hasFaults = hasFaults;
    for (const [name, ...args] of script) {
      if (name in this) this[name](...args);
      else if (name in this.calls) this.calls[name](...args);
      else if (args[0] !== args[1]) net[name](...args);
    }
    for (const id of this.relays) if (!net.node(id)) net.startRelay(id);
    for (const a of ['origin', ...this.relays])
      for (const b of this.relays) if (a !== b) net[net.wire(a, b) ? 'unstall' : 'link'](a, b);
    for (const [id, { connection }] of this.players) {
      this.resume(id);
      this.stallClient(id, false);
      this.sabotage(id, undefined);
      if (connection?.isHung) this.reconnect(id);
    }
    this.idle([...this.players.values()].some(({ wasCapped }) => wasCapped) ? 200 : 100);
    return this;
  }

  /** Every view is right, nothing more is sent, and every event has come or its loss has been told. */
  checkEnd(mayLose) {
    const { frames } = this.net.world.stats();
    this.idle(1);
    assert.equal(this.net.world.stats().frames, frames);
    for (const player of this.players.values()) {
      const { viewer, pages } = player;
      pages.at(-1).check(viewer.ticks.get(this.naive.tick), 'all');
      const heard = pages
        .flatMap(({ events }) => events)
        .filter((token) => viewer.events.includes(token));
      const losses = pages.reduce((sum, page) => sum + page.losses, 0);
      assert.deepEqual(
        heard,
        viewer.events.filter((token) => losses === 0 || heard.includes(token)),
      );
      if (!mayLose && !player.mayLose && !viewer.hasChangedRights) assert.equal(losses, 0);
    }
  }
}

/** A game is hundreds of steps, so fewer are needed. */
const FEWER = runs(1 / 3);
const windows = fc.constantFrom(60_000, 300);

it.each([
  ['directly', []],
  ['behind relays', RELAYS],
])('shows each viewer exactly what the rules give it, %s', (_, relays) => {
  let events = 0;
  fc.assert(
    fc.property(worlds, delays, scripts(PLAY), (world, delays, script) => {
      const game = new Game(world, relays, { network: lineOf(RELAYS) }, delays).play(script, false);
      game.checkEnd(false);
      for (const { pages } of game.players.values()) events += pages[0].events.length;
    }),
    FEWER,
  );
  expect(events).toBeGreaterThan(10 * FEWER.numRuns);
});

it.each([
  ['directly', [], CLIENT_FAULTS],
  ['directly, under caps', [], [...CLIENT_FAULTS, ...CAPS]],
  ['behind relays, under caps', RELAYS, [...CLIENT_FAULTS, ...CAPS]],
  ['behind relays', RELAYS, [...CLIENT_FAULTS, ...RELAY_FAULTS]],
  ['moving between relays', RELAYS, MOVES],
])('leaks nothing and loses nothing silently through faults, %s', (_, relays, faults) => {
  const trees = fc.constantFrom(
    { network: lineOf(RELAYS) },
    { network: lineOf(RELAYS), maxDegree: 1 },
    {},
  );
  fc.assert(
    fc.property(
      worlds,
      windows,
      trees,
      delays,
      scripts([...PLAY, ...faults]),
      (world, replayMs, trees, delays, script) => {
        new Game({ ...world, replayMs }, relays, trees, delays)
          .play(script, true)
          .checkEnd(replayMs === 300);
      },
    ),
    FEWER,
  );
});
