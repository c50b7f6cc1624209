import { showAll } from '../../errors.js';
import { greatCircleKm } from '../../network/model/geography.js';
import type { Tree } from '../../trees/result/tree.js';
import type { Input } from '../input.js';
import type { Source } from '../source.js';
import { say } from '../text.js';
import { byDelay } from './by-delay.js';
import { type Drawing, drawingOf, styleOf } from './drawing.js';
import { textWidth } from './labels.js';
import { onMap } from './on-map.js';
import { caption, element } from './page.js';
import { COLOURS, PICTURE_WIDTHS } from './style.js';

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

/** The entries of a key to the dots and lines that a drawing has, each a picture of its own. */
export function keyTo({ nodes }: Drawing, edge: string, hasLimit: boolean): Element[] {
  const entry = (mark: Element, text: string): Element =>
    element(
      'svg',
      {
        width: String(Math.ceil(38 + textWidth(text))),
        height: '24',
        'font-size': '11',
        'font-family': 'system-ui, sans-serif',
      },
      mark,
      element('text', { x: '24', y: '16', fill: COLOURS.ink }, text),
    );
  const dot = (node: Parameters<typeof styleOf>[0], text: string): Element => {
    const { r, ...colours } = styleOf(node);
    return entry(
      element('circle', { cx: '13', cy: '12', r: String(r), 'stroke-width': '1.5', ...colours }),
      text,
    );
  };
  const line = (style: Record<string, string>, text: string): Element =>
    entry(element('path', { d: 'M4,12h16', 'stroke-width': '1.5', ...style }), text);
  const roles = (['root', 'site', 'member', 'relay'] as const).filter((role) =>
    nodes.some((node) => node.role === role),
  );
  return [
    ...roles.map((role) => dot({ role, missesBound: false, name: role }, role)),
    ...(nodes.some(({ missesBound }) => missesBound)
      ? [dot({ role: 'member', missesBound: true, name: '' }, 'misses a bound')]
      : []),
    ...(roles.includes('root') && roles.includes('site')
      ? [line({ stroke: COLOURS.site, 'stroke-width': '2.5' }, 'feeds a site')]
      : []),
    line({ stroke: COLOURS.edge }, edge),
    ...(hasLimit
      ? [line({ stroke: COLOURS.bad, 'stroke-dasharray': '3 3' }, 'a missed limit on delay')]
      : []),
  ];
}

/** A drawing's maps for a page, and below them the names that found no room there. */
export function namedMaps(drawing: Drawing, { coordinates }: Source, width: number): Node[] {
  const { pictures, notes } = onMap(drawing, coordinates, width, true);
  return [...pictures, ...notes.map(caption)];
}

/** The pictures of one tree, in which every node can be found. It says on stderr if a map must leave some out. */
export class TreePictures {
  readonly note: string;
  readonly isMap: boolean;
  readonly drawing: Drawing;
  readonly #input: Input;
  readonly #tree: Tree;

  constructor(input: Input, tree: Tree) {
    this.#input = input;
    this.#tree = tree;
    this.drawing = drawingOf(tree, new Set(input.options.members));
    ({ isMap: this.isMap, note: this.note } = canMap(input, this.drawing));
    if (this.note) say(this.note);
  }

  key(): Element[] {
    return keyTo(
      this.drawing,
      'edge',
      this.#tree.violations.some(({ bound }) => bound === 'delay'),
    );
  }

  maps(width: number): Node[] {
    return this.isMap ? namedMaps(this.drawing, this.#input, width) : [];
  }

  diagram(width: number): Element {
    return byDelay(this.#tree, this.drawing, {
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
  const { wide } = PICTURE_WIDTHS;
  const maps = drawn.isMap ? onMap(drawn.drawing, input.coordinates, wide, true) : undefined;
  const isMapWhole = maps && !drawn.note && maps.notes.length === 0;
  const entries = drawn.key();
  let keyWidth = 0;
  for (const entry of entries) {
    entry.setAttribute('x', String(keyWidth));
    keyWidth += Number(entry.getAttribute('width'));
  }
  const key = element('svg', { width: String(keyWidth), height: '24' }, ...entries);
  const parts = [...(maps?.pictures ?? []), ...(isMapWhole ? [] : [drawn.diagram(wide)]), key];
  const width = Math.max(...parts.map((part) => Number(part.getAttribute('width'))));
  let height = 0;
  for (const part of parts) {
    part.setAttribute('y', String(height));
    height += Number(part.getAttribute('height')) + 6;
  }
  const size = { width: String(width), height: String(height), viewBox: `0 0 ${width} ${height}` };
  const style = `color-scheme: only light; background: ${COLOURS.paper}; color: ${COLOURS.ink}`;
  return `${element('svg', { xmlns: 'http://www.w3.org/2000/svg', ...size, style }, ...parts).outerHTML}\n`;
}
