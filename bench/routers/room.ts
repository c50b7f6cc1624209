// The Room: 40 hosts in one group of degree 4, each of which publishes 100 bytes twice a second.
import { GroupManager, Network, Router } from 'arborcast';
import { Random } from '../../src/random.js';
import { KINDS, MESSAGE } from '../../src/router/records.js';
import { hostsOf } from '../group-scenarios.js';
import { median } from '../measure.js';
import { Overlay } from './overlay.js';

export const ROOM = {
  size: 40,
  spareHosts: 60,
  payloadBytes: 100,
  intervalMs: 500,
  noticeMs: 300,
} as const;
const CHURN = { changeMs: 500, killMs: 10_000 } as const;
/** The time for the first links to open, and for the last messages to arrive. */
const SETTLING_MS = 5000;

/** Hosts drawn at random, and the delay one way between two: half their round trip. */
export async function roomHosts(count: number, seed: number) {
  const hosts = await hostsOf('PlanetLabData_1');
  const ids = new Random(seed).sample(hosts.nodes(), count);
  const delayOf = (a: string, b: string): number => (hosts.link(a, b)?.delay ?? 0) / 2;
  return { ids, delayOf };
}

export function delayFigures(delays: number[], direct: number[]) {
  const sorted = delays.toSorted((a, b) => a - b);
  return {
    medianMs: median(delays),
    p99Ms: sorted[Math.floor(0.99 * sorted.length)],
    worstMs: sorted[sorted.length - 1],
    directMs: median(direct),
  };
}

/** With churn, somebody joins or leaves twice a second, and the busiest forwarder dies every ten. */
export async function room({ seconds = 30, hasChurn = false, seed = 1 } = {}) {
  const { ids, delayOf } = await roomHosts(ROOM.size + ROOM.spareHosts, seed);
  const random = new Random(seed);
  const network = Network.fromMatrix(
    ids,
    ids.map((a) => ids.map((b) => delayOf(a, b))),
  );
  const groups = new GroupManager(network, { senders: 'all', minimize: 'delay', maxDegree: 4 });
  const total = { copies: 0, bytes: 0, lost: 0, longestHeader: 0 };
  let isPlaying = false;
  const overlay: Overlay = new Overlay(groups, {
    routerOf: (id) => new Router({ id }),
    delayOf,
    routeDelaysOf: (id) => [delayOf(ids[0], id)],
    noticeMs: ROOM.noticeMs,
    onRecord: (_from, _to, { length, 0: head }) => {
      if (overlay.now >= SETTLING_MS) total.bytes += length;
      if (head % KINDS !== MESSAGE) return;
      total.copies++;
      total.longestHeader = Math.max(total.longestHeader, length - ROOM.payloadBytes);
    },
  });

  /** By message: when it was published, and the members that have not had it yet. */
  const messages: { at: number; sender: string; waiting: Set<string> }[] = [];
  const [delays, direct]: number[][] = [[], []];
  /** Since when each member has had its routes. */
  const members = new Map<string, number>();
  const outside = [...ids];
  const enter = (id: string): void => {
    members.set(id, overlay.now + delayOf(ids[0], id));
    const router = overlay.start(id).on('lost', () => total.lost++);
    router.on('message', (bytes) => {
      const { at, sender, waiting } = messages[new DataView(bytes.buffer).getUint32(0)];
      if (!waiting.delete(id)) return;
      delays.push(overlay.now - at);
      direct.push(delayOf(sender, id));
    });
    overlay.after(ROOM.intervalMs * random.float(), () =>
      overlay.every(ROOM.intervalMs, () => {
        if (overlay.routers.get(id) !== router || !members.has(id)) return false;
        const bytes = new Uint8Array(ROOM.payloadBytes);
        new DataView(bytes.buffer).setUint32(0, messages.length);
        const others = [...members].filter(([other, since]) => other !== id && since < overlay.now);
        const message = {
          at: overlay.now,
          sender: id,
          waiting: new Set(others.map(([other]) => other)),
        };
        if (isPlaying && router.publish('room', bytes)) messages.push(message);
        return true;
      }),
    );
  };
  /** Whoever goes is owed nothing more. What it had published of late may never have left it, and is not owed either. */
  const exit = (id: string, unsureMs: number): void => {
    members.delete(id);
    for (const { at, sender, waiting } of messages) {
      waiting.delete(id);
      if (sender === id && overlay.now - at < unsureMs && waiting.size >= members.size - 2)
        waiting.clear();
    }
  };

  const first = outside.splice(0, ROOM.size);
  for (const id of first) enter(id);
  overlay.tell(groups.batch(() => first.map((id) => groups.join('room', id))));
  overlay.run(SETTLING_MS);
  isPlaying = true;
  overlay.every(CHURN.changeMs, () => {
    if (!hasChurn || !isPlaying) return false;
    if (members.size <= ROOM.size) {
      const [id] = outside.splice(random.below(outside.length), 1);
      enter(id);
      return overlay.tell(groups.join('room', id));
    }
    const id = [...members.keys()][random.below(members.size)];
    exit(id, 1000);
    overlay.after(2000, () => overlay.kill(id) ?? outside.push(id));
    return overlay.tell(groups.leave('room', id));
  });
  overlay.after(CHURN.killMs / 2, () =>
    overlay.every(CHURN.killMs, () => {
      if (!hasChurn || !isPlaying) return false;
      const id = [...members.keys()].reduce((a, b) =>
        groups.load(b).connections > groups.load(a).connections ? b : a,
      );
      exit(id, 1000);
      overlay.kill(id);
      return overlay.after(ROOM.noticeMs, () => overlay.tell(groups.fail(id)));
    }),
  );
  overlay.run(1000 * seconds);
  isPlaying = false;
  overlay.run(SETTLING_MS);
  return {
    copies: total.copies / delays.length,
    bytes: total.bytes / delays.length,
    longestHeader: total.longestHeader,
    toldLost: total.lost,
    missing: messages.reduce((sum, { waiting }) => sum + waiting.size, 0),
    ...delayFigures(delays, direct),
  };
}
