// What a picture shows, whether on a map or by delay.
import { printable } from '../../errors.js';
import type { Tree } from '../../trees/result/tree.js';
import { formatNumber } from '../text.js';
import type { Point } from './labels.js';
import { dot, link, type Markish } from './libraries.js';
import { shortNames } from './short-names.js';
import { COLOURS } from './style.js';

/** In a tree of more nodes than this, only the forwarders and the worst misses of a bound have a name. */
export const MAX_ALL_NAMED = 80;
const MAX_NAMED_MISSES = 20;

export interface DrawnNode {
  readonly id: string;
  readonly role: 'root' | 'member' | 'relay' | 'site';
  readonly missesBound: boolean;
  /** Undefined for a node that is drawn as one of a crowd. */
  readonly name: string | undefined;
  readonly tooltip: string;
}

export interface Drawing {
  /** The nodes that matter most come first. */
  readonly nodes: readonly DrawnNode[];
  readonly edges: readonly (readonly [from: string, to: string])[];
}

export function drawingOf(tree: Tree, members: ReadonlySet<string>): Drawing {
  const ids = [tree.root, ...tree.edges.map(([, child]) => child)];
  const faulty = new Set(tree.violations.map(({ node }) => node));
  const worst = tree.violations.toSorted((a, b) => b.value - b.limit - (a.value - a.limit));
  const named = new Set(worst.slice(0, MAX_NAMED_MISSES).map(({ node }) => node));
  const matters = (id: string): boolean =>
    id === tree.root || tree.children(id).length > 0 || named.has(id);
  const names = shortNames(ids.filter((id) => ids.length <= MAX_ALL_NAMED || matters(id)));
  const nodes = ids
    .sort((a, b) => Number(matters(b)) - Number(matters(a)))
    .map(
      (id): DrawnNode => ({
        id,
        role: id === tree.root ? 'root' : members.has(id) ? 'member' : 'relay',
        missesBound: faulty.has(id),
        name: names.get(id),
        tooltip: `${printable(id)}: ${formatNumber(tree.delayTo(id))}`,
      }),
    );
  return { nodes, edges: tree.edges };
}

type Place = (id: string) => Point;

export function edgeMarks(
  edges: Drawing['edges'],
  place: Place,
  style: {
    readonly curve?: 'step-before';
    readonly stroke?: string;
    readonly strokeWidth?: number;
  },
): Markish {
  return link(edges, {
    x1: ([parent]) => place(parent)[0],
    y1: ([parent]) => place(parent)[1],
    x2: ([, child]) => place(child)[0],
    y2: ([, child]) => place(child)[1],
    stroke: COLOURS.edge,
    ...style,
  });
}

export function styleOf({ role, missesBound, name }: Omit<DrawnNode, 'id' | 'tooltip'>): {
  r: number;
  stroke: string;
  fill: string;
} {
  const own = { root: COLOURS.root, site: COLOURS.site, relay: COLOURS.ink, member: COLOURS.ink }[
    role
  ];
  const stroke = missesBound ? COLOURS.bad : own;
  const r = { root: 5, site: 5.5, relay: 3.5, member: name === undefined ? 1.5 : 3 }[role];
  return { r, stroke, fill: role === 'relay' ? COLOURS.paper : role === 'site' ? own : stroke };
}

/** The first of the nodes lies on top. */
export function nodeMarks(nodes: readonly DrawnNode[], place: Place): Markish {
  return dot(nodes.toReversed(), {
    x: ({ id }) => place(id)[0],
    y: ({ id }) => place(id)[1],
    r: (node) => styleOf(node).r,
    sort: null,
    stroke: (node) => styleOf(node).stroke,
    fill: (node) => styleOf(node).fill,
    title: 'tooltip',
  });
}
