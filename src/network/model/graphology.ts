import type { AbstractGraph, Attributes } from 'graphology-types';
import { ArborcastError, show, showAll } from '../../errors.js';
import { checkOptions, type Rules, TEXT } from '../../options.js';
import { NetworkDraft } from './draft.js';
import { LOAD_RULES, type LoadOptions } from './values.js';

/** The edge attributes of a graphology graph that hold the weights. */
export interface WeightAttributes {
  /** Default: `weight`. */
  readonly delay?: string | undefined;
  /** Default: `cost`, or the delay on an edge that has none. */
  readonly cost?: string | undefined;
}

const RULES: Rules<WeightAttributes & LoadOptions> = { delay: TEXT, cost: TEXT, ...LOAD_RULES };

export function draftFromGraph(
  graph: AbstractGraph,
  attributes: WeightAttributes & LoadOptions,
): NetworkDraft {
  // Not `instanceof`: graphology's ESM and CommonJS builds have different classes.
  if (typeof graph?.forEachEdge !== 'function') {
    throw new ArborcastError(
      'INVALID_NETWORK',
      `Expected a Network or a graphology graph, not ${show(graph)}.`,
    );
  }
  checkOptions('Network.fromGraph', attributes, RULES);
  const { delay = 'weight', cost, directed } = attributes;
  const draft = new NetworkDraft();
  const place = (): string => `read from ${showAll(cost === undefined ? [delay] : [delay, cost])}`;
  graph.forEachNode((id) => draft.addNode(id));
  graph.forEachEdge((_key, edge: Attributes, source, target, _from, _to, undirected) =>
    draft.addLink(
      source,
      target,
      {
        delay: edge[delay],
        cost: cost === undefined ? (edge.cost ?? edge[delay]) : edge[cost],
        isCostGiven: cost !== delay && (edge[cost ?? 'cost'] ?? undefined) !== undefined,
      },
      undirected ? 'between' : (directed ?? edge.directed === true) ? 'only from' : 'from',
      place,
    ),
  );
  return draft;
}

/** graphology keeps neighbours in plain objects, where these ids collide with inherited names. */
export function checkGraphologyId(id: string): void {
  if (id in Object.prototype) {
    throw new ArborcastError(
      'INVALID_ID',
      `The id ${show(id)} is one that graphology cannot hold. Rename that node.`,
    );
  }
}
