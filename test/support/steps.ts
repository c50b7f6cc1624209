// What the model tests draw: a game's calls, as a method's name and its arguments.
import fc from 'fast-check';

export const ENTITIES = ['a', 'b', 'c', '__proto__', 'é', '\uFEFFe'];
export const VIEWERS = ['v', 'w', 'x', 'y', 'z', 'ü'];
export const RELAYS = ['r1', 'r2', 'r3', '__proto__'];

export const step = (weight, name, ...args) => ({
  weight,
  arbitrary: fc.tuple(fc.constant(name), ...args),
});
export const scripts = (steps) =>
  fc.array(fc.oneof(...steps), { minLength: 40, maxLength: 160, size: 'max' });

export const viewer = fc.constantFrom(...VIEWERS);
export const node = fc.constantFrom('origin', ...RELAYS);
const entity = fc.constantFrom(...ENTITIES);
const x = fc.integer({ min: -25, max: 25 });
const y = fc.integer({ min: -12, max: 12 });
/** An option that is mostly left out. */
const rarely = (...values) =>
  fc.constantFrom(...values, ...Array(2 * values.length).fill(undefined));
const mask = rarely(1, 2, 2 ** 31, -1);
// A channel may have a viewer's name, or a space's, and must not be taken for it.
const channel = fc.constantFrom('party', 'v', 'a b:*');
const channels = rarely(['party'], ['v', 'a b:*'], ['a b:*', 'party', 'party'], [], null);
const space = rarely('party', '', null, null, null);
const range = rarely(0, 1, 3, null);
const rights = {
  priority: rarely(0.1, 5, null),
  mask: rarely(1, 2, 2 ** 31, -1, null, null),
  owner: rarely('v', 'x', 'z', null),
  channels,
};
const visibility = fc.record(rights);
const entityOptions = fc.option(
  fc.record({ ...rights, space, range, parent: rarely('a', 'b', 'c', 'missing', null) }),
  { nil: undefined },
);
export const vantage = fc.oneof(
  fc.record({ follow: entity, mask, channels, space, range }),
  fc.record({ at: fc.record({ x, y }), mask, channels, space, range }),
  fc.record({ mask, channels, space, range }),
);

export const PLAY = [
  step(8, 'set', entity, x, y, fc.boolean(), entityOptions),
  step(8, 'touch', entity),
  step(1, 'setGlobal', entity, visibility),
  step(1, 'setPrivate', entity, visibility),
  step(2, 'remove', entity),
  step(1, 'replace', entity, x, y, entityOptions),
  step(2, 'mount', entity, fc.constantFrom('a', 'b', 'c'), fc.record({ ...rights, range })),
  step(3, 'touchAll'),
  step(3, 'emitAt', x, y, fc.record({ mask, space })),
  step(3, 'emitFrom', entity),
  step(1, 'emitTo', fc.record({ viewer })),
  step(1, 'emitTo', fc.record({ channel }), fc.record({ mask })),
  step(2, 'emitWhere', entity),
  step(1, 'emitGlobal', fc.record({ mask })),
  step(4, 'look', viewer, vantage),
  step(1, 'pause', viewer),
  step(2, 'resume', viewer),
  step(10, 'tick'),
];

export const THINNINGS = [
  { range: 0 },
  { range: 1 },
  {
    tiers: [
      { range: 1, share: 0.5 },
      { range: 2, share: 0.25 },
    ],
  },
  { range: 1, tiers: 'verdun-30' },
];

/** Makes those calls on several worlds alike. Each state and event begins with a token of its own, such as `<12>`. */
export class Calls {
  #serial = 0;
  /** The last position and state of each entity. */
  #last = new Map();
  #letters = new Map();

  /** `each(call)` runs `call(world, payloadOf)` on every world. */
  constructor(each) {
    this.each = each;
  }

  token() {
    return `<${++this.#serial}>`;
  }

  set(id, x, y, changesState, options) {
    const state = (!changesState && this.#last.get(id)?.state) || this.#state(id);
    this.#last.set(id, { x, y, state });
    this.each((world, payloadOf) => world.set(id, x, y, payloadOf(state), options));
  }

  touch(id) {
    const last = this.#last.get(id);
    if (last) this.set(id, last.x, last.y, true);
  }

  touchAll() {
    for (const id of this.#last.keys()) this.touch(id);
  }

  /** Gives its id to another entity within the tick. */
  replace(id, x, y, options) {
    this.remove(id);
    this.set(id, x, y, true, options);
  }

  mount(id, parent, options) {
    this.touch(parent);
    this.set(id, 0, 0, true, { ...options, parent });
  }

  setGlobal(id, options) {
    const state = this.#state(id);
    this.each((world, payloadOf) => world.setGlobal(id, payloadOf(state), options));
  }

  setPrivate(id, options) {
    const state = this.#state(id);
    this.each((world, payloadOf) => world.setPrivate(id, payloadOf(state), options));
  }

  emitFrom(id) {
    this.#withToken((world, payload) => world.emitFrom(id, payload));
  }

  emitTo(target, options) {
    this.#withToken((world, payload) => world.emitTo(target, payload, options));
  }

  remove(id) {
    this.each((world) => world.remove(id));
  }

  emitAt(x, y, options) {
    this.#withToken((world, payload) => world.emitAt(x, y, payload, options));
  }

  emitWhere(id) {
    const last = this.#last.get(id);
    if (last) this.emitAt(last.x, last.y);
  }

  emitGlobal(options) {
    this.#withToken((world, payload) => world.emitGlobal(payload, options));
  }

  /** After its token come letters of which one flips each time, and whose number changes now and then. */
  #state(id) {
    const token = this.token();
    const letters = this.#letters.get(id) ?? Array(70).fill('a');
    const at = [0, 9, 30, 31, 64][this.#serial % 5];
    letters[at] = letters[at] === 'a' ? 'b' : 'a';
    this.#letters.set(id, letters);
    return token + letters.slice(0, this.#serial % 47 < 35 ? 70 : 33).join('');
  }

  #withToken(call) {
    const token = this.token();
    this.each((world, payloadOf) => call(world, payloadOf(token)));
  }
}
