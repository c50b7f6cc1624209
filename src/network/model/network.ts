import { DirectedGraph, UndirectedGraph } from 'graphology';
import type { AbstractGraph } from 'graphology-types';
import { ArborcastError, show } from '../../errors.js';
import { type NodeId, toId } from '../../ids.js';
import { BOOLEAN, checkOptions, checkValue, LIST, rule } from '../../options.js';
import type { Graph } from '../graph/graph.js';
import { copyGraph, isDense } from '../graph/subgraph.js';
import { loadWeights } from '../kernels/dense/kernel.js';
import { Adjacency, type RemovedLinks } from './adjacency.js';
import { NetworkDraft } from './draft.js';
import { checkGraphologyId, draftFromGraph, type WeightAttributes } from './graphology.js';
import { checkLength, matrixLinks, type Rows } from './matrix.js';
import {
  checkSize,
  isWeight,
  type Link,
  type LinkChange,
  type LinkInput,
  type LinkPair,
  LOAD_RULES,
  type LoadOptions,
  type NetworkOptions,
  NO_WAY,
  weightError,
} from './values.js';

export interface Ends<Id = string> {
  readonly source: Id;
  readonly target: Id;
}

/** The node that a label stands for, and the attribute that holds the label. */
export interface NodeLabel {
  readonly id: string;
  readonly attribute: string;
}

/** Weights get a message of their own. The ends may come along, as `links()` gives them. */
const ANY = rule('anything', () => true);
const LINK_RULES = {
  delay: ANY,
  cost: ANY,
  oneWay: BOOLEAN,
  directed: BOOLEAN,
  source: ANY,
  target: ANY,
};
const NO_LINK: Link = { delay: Infinity, cost: Infinity };
/** A network of up to this many arcs is laid out for the algorithms as it is loaded, so that its first build is as quick as any. */
const MAX_EAGER_ARCS = 2 ** 20;

/** Nodes and the links between them. Each direction of a link has a delay and a cost. */
export class Network {
  /** In the order of arrival, which is the order that breaks ties. A node keeps its index until it is removed. */
  #indices = new Map<string, number>();
  /** The ids, by index. A removed node's place is empty until a new node takes it. */
  #ids: (string | undefined)[] = [];
  readonly #freeIndices: number[] = [];
  /** By index, a number that rises with each arrival. Undefined while the indices themselves do. */
  #arrival: number[] | undefined;
  #arrivalCount = 0;
  #adjacency = new Adjacency();
  #whole: Graph | undefined;
  /** By index, the node's number in the whole graph. */
  #places = new Int32Array(0);
  /** What a file calls the nodes beside their ids, for an error to suggest. */
  #labels: ReadonlyMap<string, NodeLabel> = new Map();

  /** `rows[i][j]` is the delay from `ids[i]` to `ids[j]`, or null if it was not measured. */
  static fromMatrix(ids: readonly NodeId[], rows: Rows, options: LoadOptions = {}): Network {
    checkValue('ids', ids, LIST);
    checkOptions('Network.fromMatrix', options, LOAD_RULES);
    checkLength('The matrix', rows, ids.length, 'rows');
    checkSize(ids.length, (ids.length * (ids.length - 1)) / 2);
    const names = ids.map(toId);
    const indices = new Map(names.map((id, index) => [id, index]));
    const twice = names.find((id, index) => indices.get(id) !== index);
    if (twice !== undefined)
      throw new ArborcastError('INVALID_NETWORK', `The id ${show(twice)} names two rows.`);
    return Network.#of(indices, matrixLinks(names, rows, options));
  }

  /** Each link runs from its source to its target. One that is not listed the other way is the same in both, unless it is `directed`. */
  static fromLinks(
    links: Iterable<Ends<NodeId> & LinkInput & Pick<LoadOptions, 'directed'>>,
    options: LoadOptions = {},
  ): Network {
    checkOptions('Network.fromLinks', options, LOAD_RULES);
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
      const { source, target, delay, cost = delay, directed } = link;
      if (directed !== undefined) checkValue(`directed, at ${place()},`, directed, BOOLEAN);
      draft.addLink(
        source,
        target,
        { delay, cost, isCostGiven: link.cost !== undefined },
        (options.directed ?? directed) ? 'only from' : 'from',
        place,
      );
      index++;
    }
    return Network.fromDraft(draft, options);
  }

  /** Copies a graphology graph of any type. */
  static fromGraph(graph: AbstractGraph, options: WeightAttributes & LoadOptions = {}): Network {
    return Network.fromDraft(draftFromGraph(graph, options), options);
  }

  /** @internal */
  static fromDraft(
    draft: NetworkDraft,
    { symmetric = false }: NetworkOptions = {},
    labels?: ReadonlyMap<string, NodeLabel>,
  ): Network {
    const network = Network.#of(draft.indices, draft.toAdjacency(symmetric));
    if (labels) network.#labels = labels;
    return network;
  }

  static #of(indices: Map<string, number>, adjacency: Adjacency): Network {
    const network = new Network();
    network.#indices = indices;
    network.#ids = [...indices.keys()];
    network.#adjacency = adjacency;
    const graph = adjacency.arcs <= MAX_EAGER_ARCS ? network.wholeGraph() : undefined;
    if (graph?.dense) loadWeights(graph, graph.cost);
    return network;
  }

  get nodeCount(): number {
    return this.#indices.size;
  }

  /** The pairs of nodes that are linked. */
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

  /** The nodes that have a link with this one, in either direction. */
  neighbours(id: NodeId): string[] {
    const indices = this.#adjacency.neighbours(this.indexOf(id));
    return Array.from(this.sortByArrival(indices), (v) => this.idOf(v));
  }

  /** The delay and the cost from `a` to `b`, if a link leads that way. */
  link(a: NodeId, b: NodeId): Link | undefined {
    return this.#adjacency.get(this.indexOf(a), this.indexOf(b));
  }

  /** Every link: once if its two directions are equal, and else once for each, with `oneWay`. One without a way back is `directed` too. */
  links(): (Ends & Link & { readonly oneWay?: true; readonly directed?: true })[] {
    const adjacency = this.#adjacency;
    const { start, count, to, delay, cost } = adjacency;
    const links: ReturnType<Network['links']> = [];
    for (const [source, u] of this.#indices) {
      for (let arc = start[u]; arc < start[u] + count[u]; arc++) {
        const link = { source, target: this.idOf(to[arc]), delay: delay[arc], cost: cost[arc] };
        const back = adjacency.isSymmetric ? arc : adjacency.find(to[arc], u);
        if (link.delay === Infinity) continue;
        if (delay[back] === Infinity) links.push({ ...link, oneWay: true, directed: true });
        else if (delay[back] !== link.delay || cost[back] !== link.cost)
          links.push({ ...link, oneWay: true });
        else if (this.#arrivalOf(to[arc]) > this.#arrivalOf(u)) links.push(link);
      }
    }
    return links;
  }

  /** Adds a node without links, unless it exists. */
  addNode(id: NodeId): void {
    if (this.hasNode(id)) return;
    checkSize(this.nodeCount + 1, 0);
    if (this.#freeIndices.length > 0 && !this.#arrival) {
      this.#arrival = [...this.#ids.keys()];
      this.#arrivalCount = this.#ids.length;
    }
    const index = this.#freeIndices.pop() ?? this.#adjacency.addNode();
    this.#indices.set(toId(id), index);
    this.#ids[index] = toId(id);
    if (this.#arrival) this.#arrival[index] = this.#arrivalCount++;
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
    this.#freeIndices.push(u);
    return true;
  }

  /**
   * Adds or replaces the link between two nodes that exist. The first direction of a new link stands for both,
   * unless it is `directed`. Without a `cost`, one that was given earlier stays.
   */
  setLink(a: NodeId, b: NodeId, link: LinkChange): void {
    const u = this.indexOf(a);
    const v = this.indexOf(b);
    if (u === v) return;
    checkOptions('setLink', link, LINK_RULES);
    const { delay, cost } = link;
    if (!isWeight(delay) || !(cost === undefined || isWeight(cost)))
      throw weightError(toId(a), toId(b), { delay, cost });
    const old = this.pairAt(u, v);
    if (!old) checkSize(0, this.linkCount + 1);
    const there = { delay, cost: cost ?? old?.there.cost };
    const back =
      link.oneWay || link.directed
        ? (old?.back ?? (link.directed ? NO_WAY : there))
        : { delay, cost: cost ?? old?.back.cost };
    this.setPair(u, v, { there, back });
  }

  /** Removes a link in both directions, or with `oneWay` only that from `a` to `b`. Returns whether there was any to remove. */
  removeLink(a: NodeId, b: NodeId, options: Pick<LinkChange, 'oneWay'> = {}): boolean {
    const [u, v] = [this.indexOf(a), this.indexOf(b)];
    checkOptions('removeLink', options, { oneWay: BOOLEAN });
    const old = this.pairAt(u, v);
    if (!old || (options.oneWay && old.there.delay === Infinity)) return false;
    const keepsBack = options.oneWay && old.back.delay < Infinity;
    this.setPair(u, v, keepsBack ? { there: NO_WAY, back: old.back } : undefined);
    return true;
  }

  /**
   * A graphology copy, whose edges have `delay`, `cost`, and the delay again as `weight`. It is undirected
   * if every link is the same in both directions, and else has an edge for each direction. One without a way back has `directed`.
   */
  toGraph(): UndirectedGraph | DirectedGraph {
    const { isSymmetric } = this.#adjacency;
    const graph = isSymmetric ? new UndirectedGraph() : new DirectedGraph();
    for (const id of this.#indices.keys()) {
      checkGraphologyId(id);
      graph.addNode(id);
    }
    for (const { source, target, delay, cost, oneWay, directed } of this.links()) {
      graph.addEdge(source, target, { weight: delay, delay, cost, ...(directed && { directed }) });
      if (!isSymmetric && !oneWay) graph.addEdge(target, source, { weight: delay, delay, cost });
    }
    return graph;
  }

  /** @internal The index of a node, good until it is removed. `role` names it in an error. */
  indexOf(id: NodeId, role = 'node'): number {
    const index = this.#indices.get(toId(id));
    if (index !== undefined) return index;
    throw new ArborcastError(
      'UNKNOWN_NODE',
      `The ${role} ${show(toId(id))} is not in the network. ${this.#remedyFor(toId(id))}`,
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

  /** @internal The links by index. Only the network writes to them. */
  get adjacency(): Adjacency {
    return this.#adjacency;
  }

  /** @internal Both directions of the link between two indices, as they were given. */
  pairAt(u: number, v: number): LinkPair | undefined {
    const there = this.#adjacency.given(u, v);
    return there && { there, back: this.#adjacency.given(v, u) as LinkInput };
  }

  /** @internal Replaces or removes the link between two indices, without checks. */
  setPair(u: number, v: number, pair: LinkPair | undefined): void {
    const adjacency = this.#adjacency;
    const { traits } = adjacency;
    if (pair) adjacency.set(u, v, pair.there, pair.back);
    else adjacency.delete(u, v);
    this.#keptGraph(traits)?.setLink(
      this.#places[u],
      this.#places[v],
      adjacency.get(u, v) ?? NO_LINK,
      adjacency.get(v, u) ?? NO_LINK,
    );
  }

  /** @internal Removes all links of an index. */
  isolate(u: number): RemovedLinks {
    this.#whole = undefined;
    return this.#adjacency.isolate(u);
  }

  /** @internal Sorts indices, in place, into the order in which their nodes were added. */
  sortByArrival(indices: Int32Array): Int32Array {
    const arrival = this.#arrival;
    return arrival ? indices.sort((u, v) => arrival[u] - arrival[v]) : indices.sort();
  }

  /** @internal The graph of all nodes, in the order of their arrival. */
  wholeGraph(): Graph {
    if (!this.#whole) {
      const indices = [...this.#indices.values()];
      this.#places = new Int32Array(this.indexCount);
      for (let place = 0; place < indices.length; place++) this.#places[indices[place]] = place;
      this.#whole = this.subgraph(indices, []);
    }
    return this.#whole;
  }

  /** @internal A node's number in the whole graph. `role` names it in an error. */
  placeOf(id: NodeId, role?: string): number {
    this.wholeGraph();
    return this.#places[this.indexOf(id, role)];
  }

  /** @internal The graph of some nodes, numbered in the order of the two lists of indices. */
  subgraph(forwarders: readonly number[], leaves: readonly number[]): Graph {
    const nodes = forwarders.concat(leaves);
    const ids = nodes.map((u) => this.idOf(u));
    return copyGraph(this.#adjacency, nodes, ids, forwarders.length);
  }

  #arrivalOf(index: number): number {
    return this.#arrival ? this.#arrival[index] : index;
  }

  /** After a change to one link: the whole graph if it can follow in place. Otherwise it is dropped. */
  #keptGraph(traitsBefore: number): Graph | undefined {
    const { arcs, traits } = this.#adjacency;
    const graph = this.#whole;
    const fits = graph?.dense ? isDense(graph.size, arcs) : graph?.to.length === arcs;
    if (!fits || traits !== traitsBefore) this.#whole = undefined;
    return this.#whole;
  }

  #remedyFor(id: string): string {
    const label = this.#labels.get(id);
    if (label && this.hasNode(label.id))
      return `It is the ${show(label.attribute)} of the node ${show(label.id)}. Use that id, or read the file with that attribute as \`names\`.`;
    const folded = id.trim().toLowerCase();
    const near = this.nodes().find((other) => other.trim().toLowerCase() === folded);
    return near === undefined ? 'Check the id, or add the node.' : `Did you mean ${show(near)}?`;
  }
}

export function checkNetwork(owner: string, network: Network): void {
  if (network instanceof Network) return;
  throw new ArborcastError(
    'INVALID_NETWORK',
    `${owner} takes a Network, not ${show(network)}. Network.fromGraph makes one of a graph.`,
  );
}
