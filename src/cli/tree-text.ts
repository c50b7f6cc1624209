// A tree as text: drawn, as CSV, and in Graphviz's DOT.
import Papa from 'papaparse';
import { printable } from '../errors.js';
import type { Link } from '../network/model/values.js';
import { optionFor } from '../trees/problem/options.js';
import type { Tree } from '../trees/result/tree.js';
import { describeGap } from './findings.js';
import type { Input } from './input.js';
import { describeMetrics, formatApart, formatNumber } from './text.js';

/** Deeper nodes are not indented further, or a long chain would print a square of spaces. */
const MAX_INDENT = 200;

export function drawTree({ options }: Input, tree: Tree): string {
  const roleOf = rolesIn(options, tree);
  const worstArrival = arrivalsIn(tree);
  const lines: string[] = [];
  const pending = [{ id: tree.root, branch: '', indent: '' }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { id, branch, indent } = next;
    const role = id === tree.root ? ' (root)' : roleOf(id) === 'member' ? '' : ` (${roleOf(id)})`;
    lines.push(`${branch}${printable(id)}${role}  ${formatNumber(worstArrival(id).delay)}`);
    tree
      .children(id)
      .toReversed()
      .forEach((child, i) => {
        const [twig, below] = i === 0 ? ['└─ ', '   '] : ['├─ ', '│  '];
        pending.push({
          id: child,
          branch: indent + twig,
          indent: indent.length < MAX_INDENT ? indent + below : indent,
        });
      });
  }
  lines.push('', describeMetrics(tree.metrics));
  const gap = describeGap(tree);
  if (gap) lines.push(`The cost is ${gap}.`);
  for (const { node, bound, value, limit } of tree.violations) {
    const from =
      options.senders && bound === 'delay' ? ` from ${printable(worstArrival(node).sender)}` : '';
    const [has, may] = formatApart(value, limit);
    lines.push(`missed: ${printable(node)} has ${bound} ${has}${from}, above ${may}`);
  }
  return lines.join('\n');
}

/** For a node: the sender whose messages take longest to reach it, and how long. */
function arrivalsIn(tree: Tree): (id: string) => { sender: string; delay: number } {
  const { senders, root } = tree;
  return (id) =>
    senders
      .map((sender) => ({
        sender,
        delay: sender === root ? tree.delayTo(id) : tree.delayBetween(sender, id),
      }))
      .reduce((a, b) => (b.delay > a.delay ? b : a));
}

function rolesIn(options: Input['options'], tree: Tree): (id: string) => string {
  const [members, senders] = [new Set(options.members), new Set(tree.senders)];
  return (id) => (members.has(id) ? 'member' : senders.has(id) ? 'sender' : 'relay');
}

function edgesOf({ network, options }: Input, tree: Tree) {
  const roleOf = rolesIn(options, tree);
  const worstArrival = arrivalsIn(tree);
  return tree.edges.map(([parent, child]) => ({
    parent,
    child,
    ...(network.link(parent, child) as Link),
    role: roleOf(child),
    rent: roleOf(child) === 'relay' ? optionFor(options, 'rent', child) : 0,
    // Sums of decimals end in stray digits.
    arrival: Number(worstArrival(child).delay.toPrecision(15)),
  }));
}

/** A spreadsheet would run an id that begins like a formula, so such an id gets a `'` before it. */
export function toCsv(input: Input, tree: Tree): string {
  const fields = ['parent', 'child', 'delay', 'cost', 'role', 'rent', 'arrival'];
  const data = edgesOf(input, tree).map((edge) => ({
    ...edge,
    parent: printable(edge.parent),
    child: printable(edge.child),
  }));
  return Papa.unparse({ fields, data }, { newline: '\n', escapeFormulae: true });
}

export function toDot(input: Input, tree: Tree): string {
  const quote = (id: string): string => `"${printable(id).replace(/[\\"]/g, '\\$&')}"`;
  const faulty = new Set(tree.violations.map(({ node }) => node));
  // Graphviz takes a name that begins with % for one of its own, and shows it only as a label.
  const node = (id: string, style: string): string =>
    `  ${quote(id)} [style=${style}${id.startsWith('%') ? `, label=${quote(id)}` : ''}${faulty.has(id) ? ', color=red' : ''}];`;
  const lines = edgesOf(input, tree).flatMap(({ parent, child, delay, cost, role }) => [
    node(child, role === 'relay' ? 'dashed' : 'solid'),
    `  ${quote(parent)} -> ${quote(child)} [delay="${delay}", cost="${cost}", label="delay ${formatNumber(delay)}\\ncost ${formatNumber(cost)}"];`,
  ]);
  return ['digraph tree {', '  rankdir=LR;', node(tree.root, 'bold'), ...lines, '}'].join('\n');
}
