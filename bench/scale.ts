import { type AlgorithmName, buildTree, type Network } from 'arborcast';
import { waxmanNetwork } from 'arborcast/sim';
import { backend, drawGroup, routers10000 } from './instances.js';
import { median, medianMs, report, usedBytes } from './measure.js';

/** Large sparse networks. */
export async function scale(): Promise<void> {
  const time = (network: Network, algorithm: AlgorithmName, members: number): number =>
    median(
      [1, 2, 3, 4, 5].map((seed) => {
        const request = { ...drawGroup(network, members, seed).options, algorithm };
        return medianMs(() => buildTree(network, request));
      }),
    );
  const routers = await routers10000();
  const spt = time(routers, 'spt', 100);
  const small = waxmanNetwork({ routers: 1000 });
  const large = waxmanNetwork({ routers: 10_000 });

  const before = usedBytes();
  const { network, players } = backend({ players: 20_000, relays: 20, pings: 5 });
  buildTree(network, { root: 'origin', members: players, algorithm: 'sph' });
  const megabytes = (usedBytes() - before) / 1e6;

  report('Scale', [
    ['measure', 'figure'],
    ['spt, 100 members on 10,000 routers, in ms', spt],
    ['sph there, as a multiple of spt', time(routers, 'sph', 100) / spt],
    ['dnh there, as a multiple of spt', time(routers, 'dnh', 100) / spt],
    [
      'sph from 1,000 to 10,000 routers, 100 members',
      time(large, 'sph', 100) / time(small, 'sph', 100),
    ],
    ['the same, a tenth of them members', time(large, 'sph', 1000) / time(small, 'sph', 100)],
    [`MB for ${players.length} players and ${network.linkCount} links, after a build`, megabytes],
  ]);
}
