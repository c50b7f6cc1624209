import { readNetwork } from 'arborcast/formats';
import { Network } from '../../src/index.js';
import { VirtualNet } from '../../test/support/virtual-net.js';
import { dataPath, hasData } from '../data.js';
import { mean, report } from '../measure.js';
import { gridOf, PLAYERS, TIMED_TICKS, WARM_TICKS, Walkers } from './game.js';

const ORIGIN = 'us-east-1';
const REGIONS = [
  'us-west-2',
  'us-west-1',
  'ca-central-1',
  'sa-east-1',
  'eu-west-1',
  'eu-central-1',
  'eu-north-1',
  'af-south-1',
  'ap-south-1',
  'ap-southeast-1',
  'ap-northeast-1',
  'ap-southeast-2',
];

/** The real protocol on virtual time, where a link takes half its measured round trip. */
export async function regions(): Promise<void> {
  if (!hasData) return console.log('\nThe regions are skipped: the public data is absent.');
  const measured = await readNetwork(dataPath('latency', 'aws-regions-p50.json'));
  const ids = [ORIGIN, ...REGIONS];
  const rows = ids.map((a) => ids.map((b) => (measured.link(a, b)?.delay ?? 0) / 2));
  const network = Network.fromMatrix(['origin', ...REGIONS], rows);
  const spokes = REGIONS.map((target) => ({
    source: 'origin',
    target,
    ...network.link('origin', target),
  }));
  const star = measure(network, { network: Network.fromLinks(spokes) });
  const results = {
    star,
    'trees, by default': measure(network, { network }),
    'trees, maxStretch 1': measure(network, { network, maxStretch: 1 }),
  };
  report(`Regions: 200 players at 12 relays, fed from ${ORIGIN}`, [
    [
      '',
      'bytes × delay / star',
      'bytes between regions / star',
      "origin's bytes / star",
      'worst ms',
      'mean ms',
    ],
    ...Object.entries(results).map(([name, { cost, bytes, own, worstMs, meanMs }]) => [
      name,
      cost / star.cost,
      bytes / star.bytes,
      own / star.own,
      worstMs,
      meanMs,
    ]),
  ]);
}

function measure(network: Network, options: object) {
  const delayOf = (from: string, to: string): number => network.link(from, to)?.delay as number;
  const net = new VirtualNet(gridOf(10), options, REGIONS, delayOf);
  const walkers = new Walkers(10);
  const flushedAt: number[] = [];
  const play = (ticks: number): void =>
    net.run(ticks, (tick: number) => {
      flushedAt[tick] = net.now;
      walkers.step(net.world);
    });
  const delays: number[] = [];
  play(10);
  for (const id of PLAYERS) {
    net.origin.addViewer(id, { follow: id });
    const relay = net.node(net.origin.assign(id));
    relay.connect(id, { send: () => delays.push(net.now - flushedAt[relay.stats().tick]) });
  }
  play(WARM_TICKS);
  net.sent.clear();
  delays.length = 0;
  play(TIMED_TICKS);

  const result = { cost: 0, bytes: 0, own: 0, worstMs: Math.max(...delays), meanMs: mean(delays) };
  for (const [link, messages] of net.sent) {
    const [from, to] = link.split('>');
    const bytes = messages.reduce((sum: number, { length }: Uint8Array) => sum + length + 56, 0);
    result.cost += bytes * delayOf(from, to);
    result.bytes += bytes;
    if (from === 'origin') result.own += bytes;
  }
  return result;
}
