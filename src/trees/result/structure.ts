// Whether edges from outside the library form a tree. It goes by ids, and shares no code with the algorithms.
import { show } from '../../errors.js';
import type { Edge } from './tree.js';

/** What makes edges a tree for a group, bounds aside. */
export interface Structure {
  readonly root: string;
  /** The nodes that must be in it. */
  readonly terminals: ReadonlySet<string>;
  /** Whether others than the root send. */
  readonly hasSenders: boolean;
  isRelay(id: string): boolean;
  isLeaf(id: string): boolean;
  hasLink(from: string, to: string): boolean;
}

export interface Fault {
  readonly text: string;
  readonly edge?: Edge | undefined;
  /** Set for the faults that some callers put up with, or put in other words. */
  readonly kind?: 'idle relay' | 'missing member' | 'unreached parent';
}

/** Parents must come before their children. */
export function* faultsOf(structure: Structure, edges: readonly Edge[]): Generator<Fault> {
  const { root, terminals, hasSenders, isRelay, isLeaf, hasLink } = structure;
  const edgeInto = new Map<string, Edge | undefined>([[root, undefined]]);
  const childCounts = new Map<string, number>();
  for (const edge of edges) {
    const [parent, child] = edge;
    const [from, to] = edge.map((id) => show(id));
    if (!edgeInto.has(parent))
      yield { edge, text: `${from} sends before it is reached.`, kind: 'unreached parent' };
    if (edgeInto.has(child)) yield { edge, text: `${to} is reached twice.` };
    if (!hasLink(parent, child)) yield { edge, text: `There is no link from ${from} to ${to}.` };
    else if (hasSenders && !hasLink(child, parent))
      yield { edge, text: `There is no link back from ${to} to ${from}, which senders need.` };
    const isRootOwnEdge = parent === root && !(hasSenders && childCounts.has(root));
    if (!isRootOwnEdge && isLeaf(parent)) yield { edge, text: `The leaf ${from} forwards.` };
    edgeInto.set(child, edge);
    childCounts.set(parent, (childCounts.get(parent) ?? 0) + 1);
  }
  for (const id of terminals)
    if (!edgeInto.has(id))
      yield { text: `The member ${show(id)} is not reached.`, kind: 'missing member' };
  for (const [id, edge] of edgeInto) {
    if (terminals.has(id)) continue;
    if (!isRelay(id)) yield { edge, text: `${show(id)} is not a permitted relay.` };
    if ((childCounts.get(id) ?? 0) < (id === root ? 2 : 1))
      yield { edge, text: `The relay ${show(id)} serves no member.`, kind: 'idle relay' };
  }
}

/** The edges with parents first, and then those that the root does not lead to. With `mayTurn`, they are turned to point away from it. */
export function inTreeOrder(root: string, edges: readonly Edge[], mayTurn: boolean): Edge[] {
  const edgesAt = new Map<string, Edge[]>();
  for (const edge of edges) {
    for (const id of mayTurn ? edge : [edge[0]])
      if (edgesAt.has(id)) edgesAt.get(id)?.push(edge);
      else edgesAt.set(id, [edge]);
  }
  const left = new Set(edges);
  const ordered: Edge[] = [];
  const reached = new Set([root]);
  for (const id of reached) {
    for (const edge of edgesAt.get(id) ?? []) {
      if (!left.delete(edge)) continue;
      const child = edge[0] === id ? edge[1] : edge[0];
      ordered.push([id, child]);
      reached.add(child);
    }
  }
  return [...ordered, ...left];
}
