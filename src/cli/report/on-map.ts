import type { Coordinates } from '../../network/geography.js';
import type { Tree } from '../../trees/tree.js';
import { geo, geoEqualEarth, geoInterpolate, land } from './libraries.js';
import { nameMarks, type Point } from './names.js';
import { edgeMarks, nodeMarks, nodesOf, type Painter } from './nodes.js';
import { COLOURS, chart, label } from './page.js';

/** Degrees round each node, so that a small group still shows where it is. */
const SURROUNDINGS = 3;
const MARGIN = 14;
/** The points of each edge that must be in view. */
const ALONG = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

/** Draws edges as great circles, on the part of the world that the trees reach. `places` has all their nodes. */
export function onMap(
  trees: readonly Tree[],
  members: ReadonlySet<string>,
  places: ReadonlyMap<string, Coordinates>,
  width: number,
): Painter {
  const points = new Map(
    [...places].map(([id, { longitude, latitude }]): [string, Point] => [
      id,
      [longitude, latitude],
    ]),
  );
  const place = (id: string): Point => points.get(id) as Point;
  const reach = [
    ...[...points.values()].flatMap(([x, y]) =>
      [-SURROUNDINGS, SURROUNDINGS].map((by) => [x + 2 * by, Math.max(-90, Math.min(90, y + by))]),
    ),
    ...trees.flatMap(({ edges }) =>
      edges.flatMap(([parent, child]) => ALONG.map(geoInterpolate(place(parent), place(child)))),
    ),
  ];
  const height = Math.round(0.52 * width);
  const projection = geoEqualEarth()
    .rotate([-centreOf(reach.map(([longitude]) => longitude)), 0])
    .fitExtent(
      [
        [MARGIN, MARGIN],
        [width - MARGIN, height - MARGIN],
      ],
      { type: 'MultiPoint', coordinates: reach },
    )
    .clipExtent([
      [0, 0],
      [width, height],
    ]);

  return (tree) => {
    const ids = nodesOf(tree);
    const named = ids.filter((id) => id === tree.root || members.has(id) || ids.length < 30);
    const names = named.map((id) => ({
      name: label(id),
      at: place(id),
      pixel: projection(place(id)) as Point,
    }));
    const svg = chart({
      width,
      height,
      margin: 0,
      projection,
      r: { type: 'identity' },
      marks: [
        geo(land, { fill: COLOURS.land }),
        edgeMarks(tree, place, { strokeWidth: 1.5 }),
        nodeMarks(tree, ids, members, place),
        nameMarks(names, 0, width),
      ],
    });
    // Finer than a tenth of a pixel only makes the file larger.
    for (const path of svg.querySelectorAll('path'))
      path.setAttribute('d', path.getAttribute('d')?.replace(/(\.\d)\d+/g, '$1') ?? '');
    return svg;
  };
}

/** The meridian opposite the widest stretch without a point, so that the map's seam cuts as little as it can. */
function centreOf(longitudes: readonly number[]): number {
  const sorted = longitudes.map((longitude) => (longitude + 720) % 360).sort((a, b) => a - b);
  const gaps = sorted.map((west, i) => ({
    west,
    width: (sorted[i + 1] ?? sorted[0] + 360) - west,
  }));
  const widest = gaps.reduce((a, b) => (b.width > a.width ? b : a));
  return widest.west + widest.width / 2 - 180;
}
