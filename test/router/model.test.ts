// Random histories of routers and their manager on virtual time, held to what each member is owed.
import { GroupManager, Network, Router } from 'arborcast';
import { expect, it } from 'vitest';
import { Overlay, pairOf } from '../../bench/routers/overlay.js';
import { Random } from '../../src/random.js';

const POOL = ['r0', 'r1'];
const PLAYERS = ['a', 'b', 'c', 'd', 'e', 'f', 'g'];
const IDS = [...POOL, ...PLAYERS];
const GROUPS = ['x', 'y', 'z'];
const HISTORY_MS = 8000;
/** Routes take up to this long, and a message that was on its way is no older than this. */
const MOST_ROUTE_MS = 600;
const ON_ITS_WAY_MS = 800;

class History {
  /** By the text of each message: where it is from, and who is owed it. */
  messages = new Map();
  /** The last state of each group's key, and each running router's own records. */
  states = new Map();
  nodes = new Map();
  faults = [];
  losses = 0;

  /** With `hasLongOutages`, a node may be cut off for longer than the history. */
  constructor(seed, hasLongOutages) {
    const random = new Random(seed);
    const delays = IDS.map(() => IDS.map(() => 2 + random.below(60)));
    const delayOf = (a, b) => delays[IDS.indexOf(a)][IDS.indexOf(b)];
    Object.assign(this, {
      random,
      delayOf,
      hasLongOutages,
      network: Network.fromMatrix(IDS, delays),
    });
    this.options = { senders: 'all', pool: POOL, maxDegree: 3, leaves: ['g'], effort: 0.1 };
    this.overlay = new Overlay(new GroupManager(this.network, this.options), {
      routerOf: (id) => new Router({ id, historyMs: HISTORY_MS }),
      delayOf,
      routeDelaysOf: () =>
        Array.from({ length: 1 + random.below(2) }, () => MOST_ROUTE_MS * random.float() ** 3),
      noticeMs: 200,
      onRecord: (from, to, record) => this.#onRecord(from, to, record),
    });
    for (const id of IDS) this.#start(id);
  }

  pick(items) {
    return items[this.random.below(items.length)];
  }

  /** Something happens to the groups or the network. Nothing else does until that is mended, but for joins and leaves. */
  disturb() {
    const { overlay } = this;
    const [id, group] = [this.pick(IDS), this.pick(GROUPS)];
    const kind = this.pick([
      'join',
      'join',
      'join',
      'leave',
      'leave',
      'cut',
      'kill',
      'restart',
      'away',
      'isolate',
    ]);
    if (kind === 'join' || kind === 'leave') {
      if (this.nodes.has(id) && this.network.hasNode(id) && !this.isAway)
        overlay.tell(overlay.groups[kind](group, id));
    } else if (kind === 'cut') overlay.cut(id, this.pick(IDS));
    else if (overlay.now < (this.calmAt ?? 0)) return;
    else this.calmAt = overlay.now + this[kind](id) + HISTORY_MS / 2;
  }

  /** Each of these returns how long its outage lasts. */
  kill(id) {
    const { overlay } = this;
    this.#stop(id);
    overlay.after(300, () => overlay.tell(overlay.groups.fail(id)));
    overlay.after(2000, () => {
      this.#start(id);
      const { groups } = overlay;
      overlay.tell(
        groups.batch(() => {
          groups.addNode(id);
          for (const other of IDS) groups.setLink(id, other, { delay: this.delayOf(id, other) });
        }),
      );
    });
    return 2000;
  }

  restart(id) {
    this.#stop(id);
    this.overlay.after(500, () => {
      this.#start(id);
      this.overlay.tellAll(id);
    });
    return 1500;
  }

  away() {
    const { overlay } = this;
    const saved = JSON.parse(JSON.stringify(overlay.groups.save()));
    this.isAway = true;
    overlay.after(3000, () => {
      overlay.groups = new GroupManager(this.network, { ...this.options, saved });
      this.isAway = false;
      for (const id of IDS) overlay.tellAll(id);
    });
    return 3000;
  }

  isolate(id) {
    const { overlay } = this;
    const ms = this.hasLongOutages ? 12_000 : 2000;
    for (const other of IDS) {
      overlay.blocked.add(pairOf(id, other));
      overlay.cut(id, other);
    }
    overlay.after(ms, () => overlay.blocked.clear());
    return ms;
  }

  publish() {
    const [sender, group] = [this.pick(IDS), this.pick(GROUPS)];
    const node = this.nodes.get(sender);
    if (!node?.since.has(group)) return;
    const text = `#${this.messages.size}#`;
    const owed = [...this.nodes.values()].filter(
      (other) => other !== node && other.since.has(group),
    );
    const message = {
      group,
      node,
      at: this.overlay.now,
      order: this.messages.size,
      owed: new Set(owed),
      got: new Set(),
    };
    this.messages.set(text, message);
    if (this.random.float() < 0.8) return void node.router.publish(group, Buffer.from(text));
    message.owed.clear();
    this.states.set(`${group} ${sender}`, { text, node, group });
    node.router.publishState(group, sender, Buffer.from(text));
  }

  /** What is wrong, once all has settled. */
  finish() {
    for (const [text, { owed, node, group, at }] of this.messages)
      for (const { id, lostAt } of owed)
        if (!(this.hasLongOutages && lostAt.get(`${group} ${node.id}`) >= at))
          this.faults.push(`${id} lacks ${text} of ${node.id} in ${group}, from ${at}`);
    for (const [name, { text, group }] of this.states)
      for (const node of this.nodes.values())
        if (
          node.since.has(group) &&
          name !== `${group} ${node.id}` &&
          node.states.get(name) !== text
        )
          this.faults.push(`${node.id} has ${node.states.get(name)} for ${name}, not ${text}`);
    return this.faults;
  }

  #start(id) {
    const router = this.overlay.start(id);
    /** `since` has when it joined each of its groups, and `named` the peers that its routes name in each. */
    const node = {
      id,
      router,
      since: new Map(),
      named: new Map(),
      versions: new Map(),
      last: new Map(),
      lostAt: new Map(),
      states: new Map(),
      heard: new Set(),
    };
    this.nodes.set(id, node);
    const apply = router.apply.bind(router);
    router.apply = (routes) => {
      this.#onRoutes(node, routes);
      apply(routes);
    };
    router.on('message', (bytes, source) =>
      this.#onMessage(node, String(Buffer.from(bytes)), source),
    );
    router.on('lost', ({ group, sender }) => {
      const isMissing = (message) =>
        message.group === group &&
        message.node.id === sender &&
        !node.heard.has(message) &&
        message.at > node.since.get(group) - ON_ITS_WAY_MS;
      if (![...this.messages.values()].some(isMissing))
        this.faults.push(`${id} is told of a loss that is none`);
      this.losses++;
      node.lostAt.set(`${group} ${sender}`, this.overlay.now);
    });
  }

  #stop(id) {
    const node = this.nodes.get(id);
    for (const group of [...node.since.keys()]) this.#onLeft(node, group);
    this.nodes.delete(id);
    this.overlay.kill(id);
  }

  #onRoutes(node, { version, groups, isComplete }) {
    for (const group of GROUPS) {
      const route = groups.find((listed) => listed.group === group);
      if ((!route && !isComplete) || version <= (node.versions.get(group) ?? -1)) continue;
      node.versions.set(group, version);
      node.named.set(group, [...(route?.dials ?? []), ...(route?.accepts ?? [])]);
      if (route?.isMember && !node.since.has(group)) node.since.set(group, this.overlay.now);
      if (!route?.isMember && node.since.has(group)) this.#onLeft(node, group);
    }
  }

  /** It is owed nothing more. Nor is anybody owed what it has published, unless a node that stays has got that. */
  #onLeft(node, group) {
    node.since.delete(group);
    this.states.delete(`${group} ${node.id}`);
    for (const message of this.messages.values()) {
      if (message.group !== group) continue;
      message.owed.delete(node);
      message.got.delete(node);
      const isHeld = message.got.size > 0 || message.node.since.get(group) <= message.at;
      // Word of a loss comes from the sender, or from a node that knows of its messages.
      if (!isHeld) message.owed.clear();
    }
  }

  #onMessage(node, text, { group, sender, key }) {
    const message = this.messages.get(text);
    const fault = (what) => this.faults.push(`${node.id} got ${text} ${what}`);
    if (group !== message.group || sender !== message.node.id) fault('from the wrong source');
    if (!node.since.has(group)) fault('outside its group');
    if (key !== undefined) return void node.states.set(`${group} ${key}`, text);
    if (message.at < node.since.get(group) - ON_ITS_WAY_MS) fault('from before it joined');
    const last = node.last.get(message.node) ?? {};
    if (last[group] >= message.order) fault('twice, or out of order');
    node.last.set(message.node, { ...last, [group]: message.order });
    message.owed.delete(node);
    message.got.add(node);
    node.heard.add(message);
  }

  #onRecord(from, to, record) {
    const [text] = /#\d+#$/.exec(String(Buffer.from(record))) ?? [];
    const group = this.messages.get(text)?.group;
    if (group && !this.nodes.get(from).named.get(group).includes(to))
      this.faults.push(`${from} sent ${text} to ${to}, whom its routes do not name`);
  }
}

it.each([
  ['loses nothing while outages are shorter than the history', false],
  ['tells of what is lost in longer ones', true],
])('delivers each message once, in order and within its group, and %s', (_, hasLongOutages) => {
  const first = Number(process.env.SEED ?? 0);
  let losses = 0;
  for (let seed = first; seed < first + Number(process.env.RUNS ?? 40); seed++) {
    const history = new History(seed, hasLongOutages);
    const { overlay } = history;
    overlay.every(400, () => overlay.now < 60_000 && history.disturb());
    overlay.every(20, () => overlay.now < 60_000 && history.publish());
    overlay.run(80_000);
    expect([seed, history.finish().slice(0, 3)]).toEqual([seed, []]);
    expect(history.messages.size).toBeGreaterThan(300);
    losses += history.losses;
  }
  if (hasLongOutages) expect(losses).toBeGreaterThan(0);
});
