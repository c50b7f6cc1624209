import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type AlgorithmName, buildTree } from 'arborcast';
import { dijkstra } from 'graphology-shortest-path';
import jsgraphs from 'js-graph-algorithms';
import { cityGroups, drawGroup, type Instance, routers10000 } from './instances.js';
import { medianMs, report } from './measure.js';

/** A peer's time for the job of one of our algorithms, and the figure that checks its answer. */
interface Timing {
  peer: string;
  algorithm: AlgorithmName;
  ms: number;
  /** For `spt` the sum of the members' delays; otherwise the tree's cost. */
  figure: number;
}

/** A network with its nodes numbered from 0. The first terminal is the root. */
interface Numbered {
  size: number;
  links: [u: number, v: number, delay: number][];
  terminals: number[];
}

/** Other libraries on the same jobs. Loading the graph is not timed for any of them. */
export async function peers(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'arborcast-'));
  try {
    const here = (file: string): string => fileURLToPath(new URL(`peers/${file}`, import.meta.url));
    const boost = join(folder, 'boost');
    const python = process.env.PYTHON ?? 'python3';
    const commands: string[][] = [];
    if (spawnSync(python, ['-c', 'import networkx']).status === 0) {
      commands.push([python, here('networkx_peer.py')]);
    } else console.log(`\nnetworkx is skipped: ${python} cannot import it (set PYTHON).`);
    if (spawnSync('g++', ['-O3', '-o', boost, here('boost_peer.cpp')]).status === 0) {
      commands.push([boost]);
    } else console.log('\nBoost is skipped: it needs g++ and the Boost Graph Library.');

    compare('A group of 45 on 242 nodes', (await cityGroups())[0], commands);
    compare('100 members on 10,000 routers', drawGroup(await routers10000(), 100), commands);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function compare(title: string, instance: Instance, commands: string[][]): void {
  const { network, options } = instance;
  const numbers = new Map(network.nodes().map((id, i) => [id, i]));
  const number = (id: string): number => numbers.get(id) as number;
  const numbered: Numbered = {
    size: network.nodeCount,
    links: network
      .links()
      .map(({ source, target, delay }) => [number(source), number(target), delay]),
    terminals: [options.root, ...options.members].map(number),
  };
  const timings = [
    graphology(instance),
    ...jsGraphAlgorithms(numbered),
    ...commands.flatMap((command) => external(command, numbered)),
  ];
  const rows = timings.map(({ peer, algorithm, ms, figure }) => {
    // The peers span every node; Boost and js-graph-algorithms cannot do otherwise.
    const members = algorithm === 'mst' ? network.nodes() : options.members;
    const build = () => buildTree(network, { ...options, members, algorithm });
    const tree = build();
    const ours =
      algorithm === 'spt'
        ? members.reduce((sum, id) => sum + tree.delayTo(id), 0)
        : tree.metrics.cost;
    return [`${algorithm}: ${peer}`, ms / medianMs(build), figure / ours];
  });
  report(`${title}: each peer as a multiple of arborcast`, [
    ['job', 'time', 'answer'],
    ...rows.sort((a, b) => String(a[0]).localeCompare(String(b[0]))),
  ]);
}

function graphology({ network, options: { root, members } }: Instance): Timing {
  const graph = network.toGraph();
  const run = () => dijkstra.singleSource(graph, root);
  const paths = run();
  const hops = members.flatMap((id) =>
    paths[id].slice(1).map((to, i) => network.link(paths[id][i], to)),
  );
  const figure = hops.reduce((sum, link) => sum + (link?.delay ?? Number.NaN), 0);
  return { peer: 'graphology-shortest-path', algorithm: 'spt', ms: medianMs(run), figure };
}

function jsGraphAlgorithms({ size, links, terminals }: Numbered): Timing[] {
  const directed = new jsgraphs.WeightedDiGraph(size);
  const undirected = new jsgraphs.WeightedGraph(size);
  for (const [u, v, delay] of links) {
    directed.addEdge(new jsgraphs.Edge(u, v, delay));
    directed.addEdge(new jsgraphs.Edge(v, u, delay));
    undirected.addEdge(new jsgraphs.Edge(u, v, delay));
  }
  const search = () => new jsgraphs.Dijkstra(directed, terminals[0]);
  const span = () => new jsgraphs.EagerPrimMST(undirected);
  const paths = search();
  const delays = terminals.reduce((sum, v) => sum + paths.distanceTo(v), 0);
  const cost = span().mst.reduce((sum: number, edge: { weight: number }) => sum + edge.weight, 0);
  const peer = 'js-graph-algorithms';
  return [
    { peer, algorithm: 'spt', ms: medianMs(search), figure: delays },
    { peer, algorithm: 'mst', ms: medianMs(span), figure: cost },
  ];
}

/** The program reads three counts, the links and the terminals, and prints a line per timing. */
function external([program, ...args]: string[], { size, links, terminals }: Numbered): Timing[] {
  const input = [size, links.length, terminals.length, ...links.flat(), ...terminals].join(' ');
  const { status, stdout, stderr } = spawnSync(program, args, { input, encoding: 'utf8' });
  if (status !== 0) throw new Error(`${program} failed: ${stderr}`);
  return stdout
    .trim()
    .split('\n')
    .map((line) => {
      const [peer, algorithm, ms, figure] = line.split(' ');
      return {
        peer,
        algorithm: algorithm as AlgorithmName,
        ms: Number(ms),
        figure: Number(figure),
      };
    });
}
