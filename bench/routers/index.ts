import { mean, report } from '../measure.js';
import { peersUnderQuota } from './quota.js';
import { ROOM, room, roomHosts } from './room.js';

const SEEDS = [1, 2, 3, 4, 5, 6];
const COLUMNS = ['copies', 'bytes', 'directMs', 'medianMs', 'p99Ms', 'worstMs', 'missing'] as const;

/** Routers on virtual time, beside gossipsub on real timers. */
export async function routers(): Promise<void> {
  const rowOf = (
    name: string,
    runs: readonly Partial<Record<(typeof COLUMNS)[number], number>>[],
  ) => [
    name,
    ...COLUMNS.map((column) => {
      const values = runs.map((run) => run[column] ?? Number.NaN);
      return column === 'worstMs' ? Math.max(...values) : mean(values);
    }),
  ];
  const [calm, churning] = [[], []] as Awaited<ReturnType<typeof room>>[][];
  for (const seed of SEEDS) {
    calm.push(await room({ seed, seconds: 20 }));
    churning.push(await room({ seed, seconds: 60, hasChurn: true }));
  }
  const { gossipRoom } = await import('./gossipsub.js');
  const { ids, delayOf } = await roomHosts(ROOM.size + ROOM.spareHosts, SEEDS[0]);
  const gossip = await gossipRoom(ids.slice(0, ROOM.size), delayOf, 4);
  report(
    'The Room: 40 hosts publish 100 bytes twice a second. Copies and bytes are for each delivery',
    [
      ['', 'copies', 'bytes', 'direct, ms', 'median, ms', '99th percentile', 'worst', 'missing'],
      rowOf(`routers, ${SEEDS.length} rooms`, calm),
      rowOf('the same with churn and kills', churning),
      rowOf('routers, the first room', calm.slice(0, 1)),
      rowOf('gossipsub, the first room', [gossip]),
    ],
  );

  const demand = (await peersUnderQuota({})).bytes;
  const { bytes, staleStates } = await peersUnderQuota({ quota: demand / 2 });
  report(
    '300 peers publish their state ten times a second for 30 s, and the relays may send half of what that takes',
    [
      ['demand, MB', '% of the quota used', 'last states missing'],
      [demand / 1e6, (200 * bytes) / demand, String(staleStates)],
    ],
  );
}
