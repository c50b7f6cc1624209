import assert from 'node:assert/strict';
import { View } from '../../src/index.js';

const text = (bytes) => Buffer.from(bytes).toString();
const tokensIn = (bytes) => Buffer.from(bytes).toString('latin1').match(/<\d+>/g) ?? [];
const serialOf = (token) => Number(token.slice(1, -1));
const ORDER = ['lost', 'enter', 'update', 'event', 'leave'];

/** A page with a `View`, which is held to a viewer of the naive world after every frame. */
export class CheckedClient {
  view = new View();
  events = [];
  losses = 0;
  hasHadFrame = false;
  /** The entities as the listeners have heard of them. */
  #states = new Map();
  #heard = [];
  #tick = 0;

  constructor() {
    this.view.on('frame', ({ tick, isRestart }) => {
      assert(isRestart || tick >= this.#tick, `the tick fell from ${this.#tick} to ${tick}`);
      this.#tick = tick;
    });
    for (const name of ORDER) this.view.on(name, (...args) => this.#heard.push([name, ...args]));
  }

  /** `timely` is as for `check`. `isUnbroken` says that the viewer also had the tick before. */
  receive(frame, viewer, tick, { timely, isUnbroken }) {
    const told = viewer.ticks.get(tick);
    assert(told, `a frame of tick ${tick}, in which the viewer did not exist`);
    this.scan(frame, viewer);
    this.hasHadFrame = true;
    this.view.receive(frame);
    const heard = this.#heard.splice(0);
    const kinds = heard.map(([name]) => ORDER.indexOf(name));
    assert.deepEqual(kinds, kinds.toSorted());
    for (const [name, id, state] of heard) {
      if (name === 'lost') this.losses++;
      else if (name === 'event') this.#hearEvent(text(id), viewer);
      else if (name === 'leave') {
        if (isUnbroken && told.lastStates.has(id))
          assert.equal(this.#states.get(id), told.lastStates.get(id));
        assert(this.#states.delete(id));
      } else {
        assert.equal(this.#states.has(id), name === 'update');
        assert(viewer.permitted.has(text(state)), `${id} has the state ${text(state)}`);
        this.#states.set(id, text(state));
      }
    }
    this.check(told, timely);
    this.#checkFamilies(told, heard);
  }

  /** A frame that tells of one member of a family leaves all members in view with the states of one tick, and has parents first. */
  #checkFamilies({ inView, history }, heard) {
    for (const kind of ['enter', 'update']) {
      const depths = new Map();
      for (const [, id] of heard.filter(
        ([name, id]) => name === kind && inView.has(id) && this.#states.has(id),
      )) {
        const { root, depth } = inView.get(id);
        assert(depth >= (depths.get(root) ?? 0), `${id} comes after its child`);
        depths.set(root, depth);
      }
      for (const root of depths.keys()) {
        const members = [...inView.keys()].filter((id) => inView.get(id).root === root);
        const isOf = (states) => members.every((id) => states.get(id) === this.#states.get(id));
        assert(
          history.findLast(isOf),
          `the family of ${root} is split: ${heard.map(([name, id]) => `${name} ${id}`)}`,
        );
      }
    }
  }

  /** Looks at every byte of the buffer behind a frame. */
  scan(frame, viewer) {
    for (const token of tokensIn(frame.buffer))
      assert(viewer.permitted.has(token), `${token} has leaked`);
  }

  /** `timely` says which states must be up to date: `all`, those of the `nearest` tier, or the viewer's `own`. With `none`, even enters and leaves may wait. */
  check({ inView }, timely) {
    assert.deepEqual(
      new Map([...this.view.entities].map(([id, state]) => [id, text(state)])),
      this.#states,
    );
    if (timely === 'none') return;
    assert.deepEqual(new Set(this.#states.keys()), new Set(inView.keys()));
    for (const [id, { state, isNearest, isOwnChange }] of inView)
      if (timely === 'all' || (isNearest && (timely === 'nearest' || isOwnChange)))
        assert.equal(this.#states.get(id), state, `the state of ${id}`);
  }

  #hearEvent(token, viewer) {
    assert(viewer.events.includes(token), `${token} is not for this viewer`);
    assert(serialOf(token) > serialOf(this.events.at(-1) ?? '<0>'), `${token} is late or doubled`);
    this.events.push(token);
  }
}
