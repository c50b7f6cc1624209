import { showAll } from '../../errors.js';
import { greatCircleKm } from '../../network/model/geography.js';
import type { Tree } from '../../trees/result/tree.js';
import type { Input } from '../input.js';
import type { Source } from '../source.js';
import { say } from '../text.js';
import { byDelay } from './by-delay.js';
import { type Drawing, drawingOf, styleOf } from './drawing.js';
import { textWidth } from './labels.js';
import { type MapPictures, onMap } from './on-map.js';
import { COLOURS, element, WIDE } from './page.js';

const MAX_ROWS = 600;
const MIN_MAP_KM = 100;

/** Whether most of a drawing's nodes have coordinates, and they are far enough apart. `note` says what is lacking. */
export function canMap(
  { coordinates }: Source,
  { nodes }: Drawing,
): { isMap: boolean; note: string } {
  const unknown = nodes.map(({ id }) => id).filter((id) => !coordinates.has(id));
  const known = nodes.flatMap(({ id }) => coordinates.get(id) ?? []);
  const isSpread = known.some((place) => greatCircleKm(known[0], place) > MIN_MAP_KM);
  const isMap = isSpread && known.length > unknown.length;
  if (unknown.length > 0 && coordinates.size > 0) {
    const result = isMap ? 'They and their edges are not on the map.' : 'So there is no map.';
    return { isMap, note: `No coordinates for ${showAll(unknown)}. ${result}` };
  }
  return {
    isMap,
    note: !isSpread && known.length > 1 ? 'The nodes are too close together for a map.' : '',
  };
}

/** A key to the dots and lines that a drawing has. */
export function keyTo({ nodes }: Drawing, edge: string, hasLimit: boolean): Element {
  const key = element('svg', {
    height: '24',
    'font-size': '11',
    'font-family': 'system-ui, sans-serif',
    class: 'key',
  });
  let x = 8;
  const add = (mark: Element, text: string): void => {
    key.append(mark, element('text', { x: String(x + 20), y: '16', fill: COLOURS.ink }, text));
    x += Math.ceil(34 + textWidth(text));
  };
  const addDot = (node: Parameters<typeof styleOf>[0], text: string): void => {
    const { r, ...colours } = styleOf(node);
    add(
      element('circle', {
        cx: String(x + 9),
        cy: '12',
        r: String(r),
        'stroke-width': '1.5',
        ...colours,
      }),
      text,
    );
  };
  for (const role of ['root', 'site', 'member', 'relay'] as const)
    if (nodes.some((node) => node.role === role))
      addDot({ role, missesBound: false, name: role }, role);
  if (nodes.some(({ missesBound }) => missesBound))
    addDot({ role: 'member', missesBound: true, name: '' }, 'misses a bound');
  add(element('path', { d: `M${x},12h16`, stroke: COLOURS.edge, 'stroke-width': '1.5' }), edge);
  if (hasLimit)
    add(
      element('path', { d: `M${x},12h16`, stroke: COLOURS.bad, 'stroke-dasharray': '3 3' }),
      'a missed limit on delay',
    );
  key.setAttribute('width', String(x));
  return key;
}

/** The pictures of one tree, in which every node can be found. It says on stderr if a map must leave some out. */
export class TreePictures {
  readonly note: string;
  readonly isMap: boolean;
  readonly #input: Input;
  readonly #tree: Tree;
  readonly #drawing: Drawing;

  constructor(input: Input, tree: Tree) {
    this.#input = input;
    this.#tree = tree;
    this.#drawing = drawingOf(tree, new Set(input.options.members));
    ({ isMap: this.isMap, note: this.note } = canMap(input, this.#drawing));
    if (this.note) say(this.note);
  }

  key(): Element {
    return keyTo(
      this.#drawing,
      'edge',
      this.#tree.violations.some(({ bound }) => bound === 'delay'),
    );
  }

  maps(width: number): MapPictures {
    return this.isMap
      ? onMap(this.#drawing, this.#input.coordinates, width, true)
      : { pictures: [], unnamed: [] };
  }

  diagram(width: number): Element {
    return byDelay(this.#tree, this.#drawing, {
      width,
      worst: this.#tree.metrics.delay,
      unit: this.#input.unit,
      maxRows: MAX_ROWS,
    });
  }
}

/** One picture with its key. The tree by delay is added to a map only if that lacks a node or a name. */
export function treeSvg(input: Input, tree: Tree): string {
  const drawn = new TreePictures(input, tree);
  const { pictures, unnamed } = drawn.maps(WIDE);
  const isMapWhole = drawn.isMap && !drawn.note && unnamed.length === 0;
  const parts = [...pictures, ...(isMapWhole ? [] : [drawn.diagram(WIDE)]), drawn.key()];
  const width = Math.max(...parts.map((part) => Number(part.getAttribute('width'))));
  let height = 0;
  for (const part of parts) {
    part.setAttribute('y', String(height));
    height += Number(part.getAttribute('height')) + 6;
  }
  const size = { width: String(width), height: String(height), viewBox: `0 0 ${width} ${height}` };
  const style = `background: white; color: ${COLOURS.ink}`;
  return `${element('svg', { xmlns: 'http://www.w3.org/2000/svg', ...size, style }, ...parts).outerHTML}\n`;
}
