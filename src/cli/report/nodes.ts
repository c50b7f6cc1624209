import type { Tree } from '../../trees/tree.js';
import { formatNumber } from '../text.js';
import { dot, link, type Markish } from './libraries.js';
import type { Point } from './names.js';
import { COLOURS, label } from './page.js';

/** Draws one tree, on the same scale as the others that it was made for. */
export type Painter = (tree: Tree) => Element;

type Place = (id: string) => Point;

export const NODE_LEGEND =
  'The root is orange, relays are hollow, and a node that misses a bound is red.';

/** The root first. */
export function nodesOf({ root, edges }: Tree): string[] {
  return [root, ...edges.map(([, child]) => child)];
}

export function edgeMarks(
  { edges }: Tree,
  place: Place,
  style: { readonly curve?: 'step-before'; readonly strokeWidth?: number },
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

/** The dots of a tree's nodes. The first of `ids` lies on top. */
export function nodeMarks(
  tree: Tree,
  ids: readonly string[],
  members: ReadonlySet<string>,
  place: Place,
): Markish {
  const faulty = new Set(tree.violations.map(({ node }) => node));
  const colour = (id: string): string => {
    if (faulty.has(id)) return COLOURS.bad;
    return id === tree.root ? COLOURS.root : COLOURS.ink;
  };
  const size = ids.length > 200 ? 1.2 : 3;
  return dot(ids.toReversed(), {
    x: (id) => place(id)[0],
    y: (id) => place(id)[1],
    r: (id) => (id === tree.root ? 5 : size),
    sort: null,
    stroke: colour,
    fill: (id) => (id === tree.root || members.has(id) ? colour(id) : 'white'),
    title: (id) => `${label(id, 200)}: ${formatNumber(tree.delayTo(id))}`,
  });
}
