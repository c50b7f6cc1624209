import { type Markish, text } from './libraries.js';
import { COLOURS } from './page.js';

export type Point = [x: number, y: number];

export interface Named {
  readonly name: string;
  /** In the chart's units, and in pixels. */
  readonly at: Point;
  readonly pixel: Point;
}

/** Of a character, in pixels. */
const [WIDTH, HEIGHT] = [6.4, 13];
const MAX_NAMES = 300;
const SIDES = [
  { textAnchor: 'start', dx: 7, dy: 0 },
  { textAnchor: 'end', dx: -7, dy: 0 },
  { textAnchor: 'middle', dx: 0, dy: 11 },
  { textAnchor: 'middle', dx: 0, dy: -11 },
  { textAnchor: 'start', dx: 3, dy: -12 },
  { textAnchor: 'end', dx: -3, dy: 12 },
] as const;
const ANCHORS = { start: 0, middle: 0.5, end: 1 };

/** Puts each name on the first side where it covers no point and no other name. One that finds none is left out. */
export function nameMarks(all: readonly Named[], leftEdge: number, rightEdge: number): Markish {
  const points = all.slice(0, MAX_NAMES);
  const taken = points.map(({ pixel: [x, y] }) => ({
    left: x - 2,
    right: x + 2,
    top: y - 2,
    bottom: y + 2,
  }));
  const sides = points.map(({ name, pixel: [x, y] }) =>
    SIDES.find(({ textAnchor, dx, dy }) => {
      const left = x + dx - WIDTH * name.length * ANCHORS[textAnchor];
      const [right, top, bottom] = [
        left + WIDTH * name.length,
        y + dy - HEIGHT / 2,
        y + dy + HEIGHT / 2,
      ];
      const isFree = taken.every(
        (box) => box.right < left || box.left > right || box.bottom < top || box.top > bottom,
      );
      return (
        isFree && left >= leftEdge && right <= rightEdge && taken.push({ left, right, top, bottom })
      );
    }),
  );
  return SIDES.map((side) =>
    text(
      points.filter((_, i) => sides[i] === side),
      {
        x: ({ at }) => at[0],
        y: ({ at }) => at[1],
        text: 'name',
        ...side,
        fill: COLOURS.ink,
        stroke: 'white',
        strokeWidth: 2.5,
      },
    ),
  );
}
