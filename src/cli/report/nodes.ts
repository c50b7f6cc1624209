import type { Tree } from '../../trees/tree.js';
import { formatNumber } from '../text.js';
import { dot, type Markish } from './libraries.js';
import { COLOURS, label } from './page.js';

/** Draws one tree, on the same scale as the others that it was made for. */
export type Painter = (tree: Tree) => Element;

export const NODE_LEGEND =
  'The root is orange, relays are hollow, and a node that misses a bound is red.';

/** The dots of a tree's nodes. The first of `ids` lies on top. */
export function nodeMarks(
  tree: Tree,
  ids: readonly string[],
  members: ReadonlySet<string>,
  place: (id: string) => readonly [x: number, y: number],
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
