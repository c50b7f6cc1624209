// The Peers scenario on routers: 300 hosts walk and publish their state ten times a second, and the relays have a quota.
import {
  AoiManager,
  chooseRelays,
  DynFilter,
  GroupManager,
  Network,
  Router,
  RouterQuota,
  Thinning,
} from 'arborcast';
import { Random } from '../../src/random.js';
import { hostsOf } from '../group-scenarios.js';
import { Overlay } from './overlay.js';

const STEP_MS = 100;
const REPORT_MS = 500;
const STATE_BYTES = 40;
const WARM_UP_MS = 3000;

/** Returns the relays' bytes in one period, counted on the links, and how many of the last states have not arrived. */
export async function peersUnderQuota({
  quota = Infinity,
  seconds = 30,
  size = 300,
  side = 10,
  seed = 1,
}) {
  const hosts = await hostsOf('PlanetLabData_1');
  const random = new Random(seed);
  const pool = [...chooseRelays(hosts, { count: 8 }).relays];
  const players = random.sample(
    hosts.nodes().filter((id) => !pool.includes(id)),
    size,
  );
  const ids = [...pool, ...players];
  const delayOf = (a: string, b: string): number => (hosts.link(a, b)?.delay ?? 0) / 2;
  const network = Network.fromMatrix(
    ids,
    ids.map((a) => ids.map((b) => delayOf(a, b))),
  );
  const maxConnections = (id: string): number => (pool.includes(id) ? 64 : 8);
  const groups = new GroupManager(network, {
    senders: 'all',
    minimize: 'delay',
    pool,
    maxDegree: 4,
    maxConnections,
  });
  const aoi = new AoiManager(groups, {
    tileSize: 1,
    columns: side,
    rows: side,
    torus: true,
    peerForwarding: true,
  });

  const endMs = WARM_UP_MS + 1000 * seconds;
  const thinnings = new Map(ids.map((id) => [id, new Thinning()]));
  const billed = new Set(pool);
  let bytes = 0;
  const overlay: Overlay = new Overlay(groups, {
    routerOf: (id) => new Router({ id, thinning: thinnings.get(id) }),
    delayOf,
    routeDelaysOf: (id) => [delayOf(pool[0], id)],
    noticeMs: 300,
    onRecord: (from, _, { length }) => {
      if (billed.has(from) && overlay.now >= WARM_UP_MS && overlay.now < endMs) bytes += length;
    },
  });
  /** For each player: the step of the last state that it has of each group's key. */
  const seen = new Map(players.map((id) => [id, new Map<string, number>()]));
  for (const id of ids)
    overlay
      .start(id)
      .on('message', (state, { group, key }) =>
        seen.get(id)?.set(`${group} ${key}`, new DataView(state.buffer).getUint32(0)),
      );

  const walkers = players.map((id) => ({
    id,
    x: side * random.float(),
    y: side * random.float(),
    angle: 2 * Math.PI * random.float(),
  }));
  const published = new Map<string, { tile: string; step: number }>();
  overlay.every(STEP_MS, () => {
    const step = Math.round(overlay.now / STEP_MS);
    for (const { id, x, y, angle } of walkers)
      aoi.move(id, x + 0.01 * step * Math.cos(angle), y + 0.01 * step * Math.sin(angle));
    overlay.tell(aoi.commit());
    for (const id of players) {
      const [router, tile, last] = [
        overlay.routers.get(id) as Router,
        aoi.tileOf(id) as string,
        published.get(id),
      ];
      const state = new Uint8Array(STATE_BYTES);
      new DataView(state.buffer).setUint32(0, step);
      if (last && last.tile !== tile) router.removeState(last.tile, id);
      if (router.publishState(tile, id, state)) published.set(id, { tile, step });
    }
    return overlay.now < endMs;
  });

  overlay.run(WARM_UP_MS - REPORT_MS);
  for (const id of pool) thinnings.get(id)?.report();
  overlay.run(REPORT_MS);
  if (quota < Infinity) {
    const keeper = new RouterQuota(
      groups,
      new DynFilter({ bytes: quota, periodMs: 1000 * seconds }),
    );
    overlay.every(REPORT_MS, () => {
      for (const id of pool) {
        const report = thinnings.get(id)?.report();
        if (report) overlay.after(delayOf(id, pool[0]), () => keeper.add(report));
      }
      const rates = keeper.decide(overlay.now - WARM_UP_MS);
      for (const id of ids)
        overlay.after(delayOf(pool[0], id), () => thinnings.get(id)?.apply(rates));
    });
  }
  overlay.run(1000 * seconds + 6000);

  const stale = [...published].flatMap(([id, { tile, step }]) =>
    groups
      .members(tile)
      .filter((other) => other !== id && seen.get(other)?.get(`${tile} ${id}`) !== step),
  );
  return { bytes, staleStates: stale.length };
}
