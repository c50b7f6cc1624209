import { UndirectedGraph } from 'graphology';
import type { AbstractGraph } from 'graphology-types';
import { ArborcastError, show } from '../errors.js';
import { type NodeId, toId } from '../ids.js';
import { checkOptions, checkValue, LIST, rule } from '../options.js';
import { Adjacency } from './adjacency.js';
import { keepArrays } from './arrays.js';
import { NetworkDraft } from './draft.js';
import { Graph } from './graph.js';
import { checkGraphologyId, draftFromGraph, type WeightAttributes } from './graphology.js';
import { checkSize, isWeight, type Link, type LinkInput, weightError } from './values.js';

export interface Ends<Id = string> {
  readonly source: Id;
  readonly target: Id;
}

/** Weights get a message of their own. The ends may come along, as `links()` gives them. */
const ANY = rule('anything', () => true);
const LINK_RULES = { delay: ANY, cost: ANY, source: ANY, target: ANY };

/** Nodes and the undirected links between them, each with a delay and a cost. */
export class Network {
  /** Indices ascend in the order of arrival, which therefore is the order that breaks ties. */
  #indices = new Map<string, number>();
  /** By index; a removed node leaves a gap until the gaps are closed. */
  #ids: (string | undefined)[] = [];
  #adjacency = new Adjacency();
  #whole: Graph | undefined;

  /** `rows[i][j]` is the delay from `ids[i]` to `ids[j]`, or null for no link. */
  static fromMatrix(ids: readonly NodeId[], rows: readonly ArrayLike<number | null>[]): Network {
    checkValue('ids', ids, LIST);
    checkLength('The matrix', rows, ids.length, 'rows');
    checkSize(ids.length, (ids.length * (ids.length - 1)) / 2);
    const draft = new NetworkDraft();
    ids.forEach((id, i) => {
      if (draft.addNode(id) !== i) {
        throw new ArborcastError('INVALID_NETWORK', `The id ${show(id)} names two rows.`);
      }
    });
    ids.forEach((source, i) => {
      checkLength(`The row of ${show(source)}`, rows[i], ids.length, 'cells');
      ids.forEach((target, j) => {
        const delay = rows[i][j];
        if (delay !== null) draft.addLink(source, target, { delay, cost: delay }, true);
      });
    });
    return Network.fromDraft(draft);
  }

  /** A link that is listed in both directions gets their mean. */
  static fromLinks(links: Iterable<Ends<NodeId> & LinkInput>): Network {
    checkValue('links', links, LIST);
    const draft = new NetworkDraft();
    let index = 0;
    const place = (): string => `index ${index}`;
    for (const link of links) {
      if (link?.source === undefined || link.target === undefined) {
        throw new ArborcastError(
          'INVALID_NETWORK',
          `The link at ${place()} needs a source and a target.`,
        );
      }
      const { source, target, delay, cost = delay } = link;
      draft.addLink(source, target, { delay, cost }, true, place);
      index++;
    }
    return Network.fromDraft(draft);
  }

  /** Copies a graphology graph of any type. */
  static fromGraph(graph: AbstractGraph, attributes: WeightAttributes = {}): Network {
    return Network.fromDraft(draftFromGraph(graph, attributes));
  }

  /** @internal */
  static fromDraft(draft: NetworkDraft): Network {
    const network = new Network();
    network.#indices = draft.indices;
    network.#ids = [...draft.indices.keys()];
    network.#adjacency = draft.toAdjacency();
    return network;
  }

  get nodeCount(): number {
    return this.#indices.size;
  }

  get linkCount(): number {
    return this.#adjacency.arcs / 2;
  }

  /** The ids, in the order in which they were added. */
  nodes(): string[] {
    return [...this.#indices.keys()];
  }

  hasNode(id: NodeId): boolean {
    return this.#indices.has(toId(id));
  }

  neighbours(id: NodeId): string[] {
    const { start, count, to } = this.#adjacency;
    const u = this.indexOf(id);
    return Array.from(to.subarray(start[u], start[u] + count[u]), (v) => this.idOf(v));
  }

  link(a: NodeId, b: NodeId): Link | undefined {
    const { delay, cost } = this.#adjacency;
    const arc = this.#adjacency.find(this.indexOf(a), this.indexOf(b));
    return arc < 0 ? undefined : { delay: delay[arc], cost: cost[arc] };
  }

  /** Every link, once. */
  links(): (Ends & Link)[] {
    const { start, count, to, delay, cost } = this.#adjacency;
    const links: (Ends & Link)[] = [];
    for (const [source, u] of this.#indices) {
      for (let arc = start[u]; arc < start[u] + count[u]; arc++) {
        if (to[arc] < u) continue;
        links.push({ source, target: this.idOf(to[arc]), delay: delay[arc], cost: cost[arc] });
      }
    }
    return links;
  }

  /** Adds a node without links, unless it exists. */
  addNode(id: NodeId): void {
    if (this.hasNode(id)) return;
    checkSize(this.nodeCount + 1, 0);
    this.#indices.set(toId(id), this.#adjacency.addNode());
    this.#ids.push(toId(id));
    this.#whole = undefined;
  }

  /** Removes a node with its links, and returns whether it existed. */
  removeNode(id: NodeId): boolean {
    if (!this.hasNode(id)) return false;
    const u = this.indexOf(id);
    this.#adjacency.isolate(u);
    this.#indices.delete(toId(id));
    this.#ids[u] = undefined;
    this.#whole = undefined;
    if (this.#ids.length > 2 * this.nodeCount) this.#closeGaps();
    return true;
  }

  /** Adds or replaces the link between two nodes that exist. */
  setLink(a: NodeId, b: NodeId, link: LinkInput): void {
    const u = this.indexOf(a);
    const v = this.indexOf(b);
    if (u === v) return;
    checkOptions('setLink', link, LINK_RULES);
    const { delay, cost = delay } = link;
    if (!isWeight(delay) || !isWeight(cost)) throw weightError(toId(a), toId(b), { delay, cost });
    if (this.#adjacency.find(u, v) < 0) checkSize(0, this.linkCount + 1);
    this.#adjacency.set(u, v, delay, cost);
    this.#whole = undefined;
  }

  /** Removes a link, and returns whether it existed. */
  removeLink(a: NodeId, b: NodeId): boolean {
    const existed = this.#adjacency.delete(this.indexOf(a), this.indexOf(b));
    if (existed) this.#whole = undefined;
    return existed;
  }

  /** A graphology copy, whose edges have `delay`, `cost`, and the delay again as `weight`. */
  toGraph(): UndirectedGraph {
    const graph = new UndirectedGraph();
    for (const id of this.#indices.keys()) {
      checkGraphologyId(id);
      graph.addNode(id);
    }
    for (const { source, target, delay, cost } of this.links()) {
      graph.addEdge(source, target, { weight: delay, delay, cost });
    }
    return graph;
  }

  /** @internal The index of a node, good until the network changes. `role` names it in an error. */
  indexOf(id: NodeId, role = 'node'): number {
    const index = this.#indices.get(toId(id));
    if (index !== undefined) return index;
    const folded = toId(id).trim().toLowerCase();
    const near = this.nodes().find((other) => other.trim().toLowerCase() === folded);
    const remedy =
      near === undefined ? 'Check the id, or add the node.' : `Did you mean ${show(near)}?`;
    throw new ArborcastError(
      'UNKNOWN_NODE',
      `The ${role} ${show(toId(id))} is not in the network. ${remedy}`,
    );
  }

  /** @internal Every index is below this. */
  get indexCount(): number {
    return this.#ids.length;
  }

  /** @internal */
  idOf(index: number): string {
    return this.#ids[index] as string;
  }

  /** @internal The graph of all nodes, numbered by `indexOf` from this call on. */
  wholeGraph(): Graph {
    keepArrays();
    if (!this.#whole) {
      if (this.#ids.length > this.nodeCount) this.#closeGaps();
      this.#whole = this.subgraph([...this.#indices.values()], []);
      this.#whole.lasting = true;
    }
    return this.#whole;
  }

  /** @internal The graph of some nodes, each list ascending by index. */
  subgraph(forwarders: readonly number[], leaves: readonly number[]): Graph {
    const nodes = forwarders.concat(leaves);
    const ids = nodes.map((u) => this.idOf(u));
    return Graph.copy(this.#adjacency, nodes, ids, forwarders.length);
  }

  #closeGaps(): void {
    const ids = this.nodes();
    this.#adjacency.renumber([...this.#indices.values()]);
    this.#indices = new Map(ids.map((id, index) => [id, index]));
    this.#ids = ids;
  }
}

function checkLength(
  owner: string,
  list: ArrayLike<unknown> | undefined,
  expected: number,
  unit: string,
): void {
  if (list?.length === expected) return;
  throw new ArborcastError(
    'INVALID_NETWORK',
    `${owner} has ${list?.length ?? 'no'} ${unit} for ${expected} ids. A matrix must be square; write null where there is no link.`,
  );
}

export function checkNetwork(owner: string, network: Network): void {
  if (network instanceof Network) return;
  throw new ArborcastError(
    'INVALID_NETWORK',
    `${owner} takes a Network, not ${show(network)}. Network.fromGraph makes one of a graph.`,
  );
}
