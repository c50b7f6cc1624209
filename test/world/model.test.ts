// Random games, in which each viewer is checked against a twin that scans every entity.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { View, World } from '../../src/index.js';

const ENTITIES = ['a', 'b', '__proto__', 'é', '\uFEFFe'];
const VIEWERS = ['v', 'w', 'x'];
const entity = fc.constantFrom(...ENTITIES);
const viewer = fc.constantFrom(...VIEWERS);
const coordinate = fc.integer({ min: -25, max: 25 });
const y = fc.integer({ min: -12, max: 12 });
const mask = fc.constantFrom(undefined, undefined, undefined, 1, 2, 2 ** 31, -1);
const vantage = fc.oneof(
  fc.record({ follow: entity, mask }),
  fc.record({ at: fc.record({ x: coordinate, y }), mask }),
);
const step = (weight, name, ...args) => ({
  weight,
  arbitrary: fc.tuple(fc.constant(name), ...args),
});
const steps = fc.oneof(
  step(8, 'set', entity, coordinate, y, fc.boolean(), fc.oneof(mask, mask, fc.constant(null))),
  step(8, 'touch', entity),
  step(1, 'setGlobal', entity, mask),
  step(2, 'remove', entity),
  step(3, 'emitAt', coordinate, y, mask),
  step(3, 'look', viewer, vantage),
  step(1, 'removeViewer', viewer),
  step(1, 'pause', viewer),
  step(2, 'resume', viewer),
  step(1, 'sabotage', viewer, fc.constantFrom('throw before', 'throw after', ...VIEWERS)),
  step(10, 'flush'),
);
const thinnings = fc.constantFrom(
  { range: 0 },
  { range: 1 },
  { range: 2, budget: { bytes: 1 } },
  {
    tiers: [
      { range: 1, share: 0.5 },
      { range: 2, share: 0.25 },
    ],
  },
  { range: 1, tiers: 'verdun-30', budget: { bytes: 1 } },
);

const encode = (serial) => new Uint8Array(Uint32Array.of(serial).buffer);
const decode = (bytes) => new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
const shows = (thing, client) => thing.mask === undefined || (thing.mask & client.mask) !== 0;
/** Tiles of 10, with a hysteresis of 2. */
const along = (at, tile) =>
  at >= 10 * tile - 2 && at < 10 * tile + 12 ? tile : Math.floor(at / 10);
const locate = (x, y, tile) => [along(x, tile?.[0]), along(y, tile?.[1])];

class Game {
  entities = new Map();
  removed = new Map();
  clients = new Map();
  events = [];
  serial = 0;
  now = 0;
  faults = [];

  constructor(thinning) {
    this.world = new World({ tileSize: 10, hysteresis: 2, ...thinning });
    this.world.on('error', (error) => error === 'sabotage' || this.faults.push(error));
    this.range = thinning.tiers === 'verdun-30' ? Infinity : (thinning.range ?? 2);
    this.isThinned = Boolean(thinning.budget || thinning.tiers);
  }

  set(id, x, y, changesState, mask) {
    const old = this.entities.get(id);
    const kept = old ?? this.removed.get(id);
    const state = changesState || !old ? ++this.serial : old.state;
    this.entities.set(id, {
      x,
      y,
      tile: locate(x, y, old?.tile),
      state,
      mask: mask === null ? undefined : (mask ?? kept?.mask),
    });
    this.world.set(id, x, y, encode(state), { mask });
  }

  touch(id) {
    const old = this.entities.get(id);
    if (old?.tile) this.set(id, old.x, old.y, true);
  }

  setGlobal(id, mask) {
    this.entities.set(id, {
      state: ++this.serial,
      mask: mask ?? (this.entities.get(id) ?? this.removed.get(id))?.mask,
    });
    this.world.setGlobal(id, encode(this.serial), { mask });
  }

  remove(id) {
    if (this.entities.has(id)) this.removed.set(id, this.entities.get(id));
    this.entities.delete(id);
    this.world.remove(id);
  }

  emitAt(x, y, mask) {
    this.events.push({ tile: locate(x, y), serial: ++this.serial, mask });
    this.world.emitAt(x, y, encode(this.serial), { mask });
  }

  look(id, vantage) {
    const client = this.clients.get(id) ?? this.#connect(id);
    client.handle.update(vantage);
    client.follow = vantage.follow;
    client.point = vantage.at && locate(vantage.at.x, vantage.at.y, client.point);
    client.mask = vantage.mask ?? client.mask;
  }

  removeViewer(id) {
    this.clients.delete(id);
    this.world.removeViewer(id);
  }

  pause(id) {
    this.clients.get(id)?.handle.pause();
    Object.assign(this.clients.get(id) ?? {}, { isPaused: true });
  }

  resume(id) {
    this.clients.get(id)?.handle.resume();
    Object.assign(this.clients.get(id) ?? {}, { isPaused: false });
  }

  sabotage(id, how) {
    Object.assign(this.clients.get(id) ?? {}, { sabotage: how });
  }

  #connect(id) {
    const view = new View();
    const client = {
      view,
      mask: 0,
      seen: new Map(),
      newest: new Map(),
      events: [],
      owed: [],
      frames: 0,
    };
    const learn = (entityId, state, wasIn) => {
      expect(client.seen.has(entityId)).toBe(wasIn);
      expect(decode(state)).toBeGreaterThanOrEqual(client.newest.get(entityId) ?? 0);
      client.seen.set(entityId, decode(state));
      client.newest.set(entityId, decode(state));
    };
    view.on('enter', (entityId, state) => learn(entityId, state, false));
    view.on('update', (entityId, state) => learn(entityId, state, true));
    view.on('leave', (entityId) => expect(client.seen.delete(entityId)).toBe(true));
    view.on('event', (bytes) => client.events.push(decode(bytes)));
    const send = (frame) => {
      const { sabotage } = client;
      client.sabotage = undefined;
      client.frames++;
      client.hasFailed = sabotage === 'throw before';
      expect(this.clients.get(id)).toBe(client);
      if (VIEWERS.includes(sabotage)) this.removeViewer(sabotage);
      if (sabotage !== 'throw before') view.receive(frame);
      if (sabotage?.startsWith('throw')) throw 'sabotage';
    };
    client.handle = this.world.addViewer(id, { send });
    this.clients.set(id, client);
    return client;
  }

  flush(isSettled = !this.isThinned) {
    for (const client of this.clients.values()) client.frames = 0;
    this.now += 50;
    this.world.flush(this.now);
    expect(this.faults).toEqual([]);
    for (const client of this.clients.values()) {
      client.tile = client.point ?? this.entities.get(client.follow)?.tile ?? client.tile;
      const distance = ({ tile }) =>
        tile ? Math.max(...tile.map((at, axis) => Math.abs(at - client.tile?.[axis]))) : 0;
      const sees = (thing) => shows(thing, client) && distance(thing) <= this.range;
      client.owed.push(...this.events.filter(sees).map(({ serial }) => serial));
      expect(client.frames).toBeLessThanOrEqual(client.isPaused ? 0 : 1);
      if (client.isPaused || client.hasFailed) continue;

      const visible = [...this.entities].filter(([, thing]) => sees(thing));
      expect(new Set(client.view.entities.keys())).toEqual(new Set(visible.map(([id]) => id)));
      expect(new Set(client.seen.keys())).toEqual(new Set(client.view.entities.keys()));
      const stale = visible.filter(
        ([id, thing]) =>
          client.seen.get(id) !== thing.state && (isSettled || distance(thing) === 0),
      );
      expect(stale).toEqual([]);
      expect(client.events).toEqual(client.owed);
    }
    this.events = [];
    this.removed.clear();
  }
}

it('shows each viewer exactly what is in range, each event once, and every last state', () => {
  fc.assert(
    fc.property(
      thinnings,
      fc.array(steps, { minLength: 30, maxLength: 150, size: 'max' }),
      (thinning, script) => {
        const game = new Game(thinning);
        for (const [i, id] of VIEWERS.entries()) game.look(id, { follow: ENTITIES[i >> 1] });
        for (const [name, ...args] of script) game[name](...args);

        for (const id of VIEWERS) game.resume(id);
        for (const id of VIEWERS) game.sabotage(id, undefined);
        game.flush();
        for (let tick = 0; tick < 200; tick++) game.world.flush(game.now + tick);
        game.flush(true);
        // Once all is told, nothing more is sent.
        expect([...game.clients.values()].filter(({ frames }) => frames > 0)).toEqual([]);
      },
    ),
  );
});
