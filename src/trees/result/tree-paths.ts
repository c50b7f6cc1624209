// The worst paths in a finished tree.
import { floats } from '../../network/graph/arrays.js';

/** A node as a tree is made from it. In a list of them the root comes first, and parents before children. */
export interface TreeNode {
  readonly id: string;
  /** The parent's place in the list; −1 for the root. */
  readonly parent: number;
  /** The delay of the edge from the parent. */
  readonly delay: number;
  readonly cost: number;
  /** The delay of that edge towards the parent. */
  readonly upDelay: number;
  readonly upCost: number;
  readonly relay: boolean;
  readonly sends: boolean;
  /** Whether it is a member. The root is none if it alone sends. */
  readonly receives: boolean;
  readonly rent: number;
  /** What it adds to the delay if it forwards. */
  readonly hopDelay: number;
}

interface WorstPaths {
  /** By place: the worst delay and the most edges from a sender other than the node itself. */
  readonly arrivals: Float64Array;
  readonly levels: Float64Array;
  readonly diameter: number;
}

/** Where the root alone sends. The diameter takes each edge from parent to child. */
export function pathsFromRoot(nodes: readonly TreeNode[]): WorstPaths {
  // Upwards: the longest way down from each node, without its own hop delay; −1 while it has no child.
  const heights = floats(nodes.length).fill(-1);
  let diameter = 0;
  for (let i = nodes.length - 1; i > 0; i--) {
    const { parent, delay, hopDelay } = nodes[i];
    const height = heights[i] >= 0 ? heights[i] + hopDelay + delay : delay;
    const across =
      heights[parent] >= 0 ? heights[parent] + nodes[parent].hopDelay + height : height;
    diameter = Math.max(diameter, across);
    heights[parent] = Math.max(heights[parent], height);
  }
  const arrivals = heights;
  const levels = floats(nodes.length);
  arrivals[0] = 0;
  for (let i = 1; i < nodes.length; i++) {
    const { parent, delay } = nodes[i];
    arrivals[i] = arrivals[parent] + ((parent > 0 ? nodes[parent].hopDelay : 0) + delay);
    levels[i] = levels[parent] + 1;
  }
  return { arrivals, levels, diameter };
}

export function pathsFromSenders(nodes: readonly TreeNode[]): WorstPaths {
  const inHops = nodes.map((node) => ({ ...node, delay: 1, upDelay: 1, hopDelay: 0 }));
  const fromAny = longestWaysIn(nodes, ({ relay }) => !relay);
  return {
    arrivals: longestWaysIn(nodes, ({ sends }) => sends),
    levels: longestWaysIn(inHops, ({ sends }) => sends),
    diameter: nodes.reduce((most, { relay }, i) => (relay ? most : Math.max(most, fromAny[i])), 0),
  };
}

/** By place: the worst delay from any other node that `starts`; −∞ if there is none. */
function longestWaysIn(
  nodes: readonly TreeNode[],
  starts: (node: TreeNode) => boolean,
): Float64Array {
  // For each node the two longest ways in, which come from different neighbours, and the neighbour of the first.
  const longest = floats(nodes.length).fill(-Infinity);
  const second = floats(nodes.length).fill(-Infinity);
  const cameFrom = floats(nodes.length).fill(-1);
  const pass = (from: number, to: number, delay: number): void => {
    const arrival = cameFrom[from] === to ? second[from] : longest[from];
    const way =
      Math.max(arrival + nodes[from].hopDelay, starts(nodes[from]) ? 0 : -Infinity) + delay;
    second[to] = Math.max(second[to], Math.min(longest[to], way));
    if (way <= longest[to]) return;
    longest[to] = way;
    cameFrom[to] = from;
  };
  for (let i = nodes.length - 1; i > 0; i--) pass(i, nodes[i].parent, nodes[i].upDelay);
  for (let i = 1; i < nodes.length; i++) pass(nodes[i].parent, i, nodes[i].delay);
  return longest;
}
