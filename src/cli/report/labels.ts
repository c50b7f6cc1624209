// Names beside the dots of a picture, none covering another.
import { element } from './page.js';
import { COLOURS } from './style.js';

export type Point = [x: number, y: number];

export interface Box {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

export interface Label {
  readonly text: string;
  /** The place of its dot, in pixels. */
  readonly at: Point;
  /** Set for a text that is no node's name. */
  readonly isTitle?: boolean;
}

const LINE_HEIGHT = 15;
/** How far from its dot a name may stand, nearest first. Past the first, a line leads to it. */
const DISTANCES = [7, 16, 26, 38, 52, 70, 92, 120, 155];
/** In turns from the right, the most readable first. */
const DIRECTIONS = [0, 8, 4, 12, 1, 15, 7, 9, 2, 14, 6, 10, 3, 13, 5, 11].map((step) => step / 16);

/** An estimate for 11px type that holds for the widest of the usual fonts. */
export function textWidth(text: string): number {
  const widthOf = (character: string): number => {
    if (/[ijl.,:;'|! ]/.test(character)) return 3.7;
    if (/[ftrI()-]/.test(character)) return 4.8;
    if (/[\p{Ll}\d_]/u.test(character) && !/[mwæœжмшщыюф]/.test(character)) return 7.1;
    return /[A-LN-VX-Z]/.test(character) ? 8.7 : 12;
  };
  return [...text].reduce((sum, character) => sum + widthOf(character), 0);
}

/**
 * Writes each name into `svg`, at the nearest place within `frame` where it covers no dot, name or line and cannot
 * be taken for another dot's. Returns those for which there is none. Earlier names choose first.
 */
export function addLabels(
  svg: Element,
  labels: readonly Label[],
  dots: readonly Point[],
  frame: Box,
): Label[] {
  const names: Box[] = [];
  const lines: Point[][] = [];
  const group = svg.appendChild(element('g', { class: 'names', 'font-size': '11' }));
  return labels.filter(({ text, at, isTitle }) => {
    const others = dots.filter((dot) => dot[0] !== at[0] || dot[1] !== at[1]);
    for (const distance of DISTANCES) {
      for (const turn of DIRECTIONS) {
        const { box, end } = placeAt(at, distance, turn, textWidth(text));
        const line = distance > DISTANCES[0] ? pointsAlong(at, end) : [];
        const clearance = line.length > 0 ? 5 : gapTo(box, at) + 3;
        const isFree =
          isWithin(box, frame) &&
          names.every(
            (other) => !overlap(box, other) && line.every((point) => gapTo(other, point) > 0),
          ) &&
          others.every((dot) => gapTo(box, dot) > clearance) &&
          lines.every((points) => points.every((point) => gapTo(box, point) > 0));
        if (!isFree) continue;
        names.push(box);
        lines.push(line);
        if (line.length > 0)
          group.append(
            element('path', {
              d: `M${round(at)}L${round(end)}`,
              stroke: COLOURS.faint,
              'stroke-width': '0.7',
            }),
          );
        const halo = {
          stroke: COLOURS.paper,
          'stroke-width': '2.5',
          'stroke-linejoin': 'round',
          'paint-order': 'stroke',
        };
        const isLeftward = turn > 0.25 && turn < 0.75;
        const x = {
          x: round([isLeftward ? box.right : box.left]),
          'text-anchor': isLeftward ? 'end' : 'start',
        };
        group.append(
          element(
            'text',
            {
              ...x,
              y: round([box.bottom - 3.5]),
              fill: isTitle ? COLOURS.faint : COLOURS.ink,
              ...halo,
            },
            text,
          ),
        );
        return false;
      }
    }
    return true;
  });
}

function placeAt(
  [x, y]: Point,
  distance: number,
  turn: number,
  width: number,
): { box: Box; end: Point } {
  const [across, down] = [Math.cos(2 * Math.PI * turn), -Math.sin(2 * Math.PI * turn)];
  const end: Point = [x + distance * across, y + distance * down];
  const left = end[0] - (Math.abs(across) < 0.1 ? width / 2 : across < 0 ? width : 0);
  const top = end[1] + ((down - 1) * LINE_HEIGHT) / 2;
  return { box: { left, top, right: left + width, bottom: top + LINE_HEIGHT }, end };
}

function pointsAlong([x0, y0]: Point, [x1, y1]: Point): Point[] {
  const count = Math.ceil(Math.hypot(x1 - x0, y1 - y0) / 4);
  return Array.from({ length: count }, (_, i) => [
    x0 + ((x1 - x0) * i) / count,
    y0 + ((y1 - y0) * i) / count,
  ]);
}

function gapTo({ left, top, right, bottom }: Box, [x, y]: Point): number {
  return Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
}

function overlap(a: Box, b: Box): boolean {
  return a.left < b.right + 3 && b.left < a.right + 3 && a.top < b.bottom && b.top < a.bottom;
}

function isWithin(box: Box, frame: Box): boolean {
  return (
    box.left >= frame.left &&
    box.right <= frame.right &&
    box.top >= frame.top &&
    box.bottom <= frame.bottom
  );
}

function round(numbers: readonly number[]): string {
  return numbers.map((value) => value.toFixed(1)).join();
}
