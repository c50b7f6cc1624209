import { type Coordinates, greatCircleKm } from '../../network/model/geography.js';
import { type Drawing, type DrawnNode, edgeMarks, nodeMarks } from './drawing.js';
import { addLabels, type Label, type Point } from './labels.js';
import { geo, geoEqualEarth, geoInterpolate, land } from './libraries.js';
import { chart, element } from './page.js';
import { COLOURS } from './style.js';

/** Degrees round each node, so that a small group still shows where it is. */
const SURROUNDINGS = 1.5;
/** The points of each edge that must be in view. */
const ALONG = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
/** Names within this many pixels of one of them count as a crowd. */
const CROWD_PIXELS = 42;
/** A crowd of at least this many names gets a close-up. */
const CROWD_NAMES = 5;
const MAX_CLOSE_UPS = 4;
const COMPASS = [
  'north',
  'north-east',
  'east',
  'south-east',
  'south',
  'south-west',
  'west',
  'north-west',
];
const CLOSE_UP_WIDTH = 560;
/** More names than this would cover the map. */
const MAX_NAMES = 150;

interface MapPictures {
  /** The whole drawing, then a close-up of each crowded part. */
  readonly pictures: Element[];
  /** Sentences that identify the nodes whose names found no room. */
  readonly notes: string[];
}

/** Draws edges as great circles. Nodes without coordinates are left out, and so are their edges. */
export function onMap(
  whole: Drawing,
  places: ReadonlyMap<string, Coordinates>,
  width: number,
  hasNames: boolean,
): MapPictures {
  const nodes = whole.nodes.filter(({ id }) => places.has(id));
  const edges = whole.edges.filter((edge) => edge.every((id) => places.has(id)));
  const place = (id: string): Point => [
    places.get(id)?.longitude ?? 0,
    places.get(id)?.latitude ?? 0,
  ];
  const inView = [
    ...nodes.map(({ id }) => place(id)),
    ...edges.flatMap(([from, to]) => ALONG.map(geoInterpolate(place(from), place(to)))),
  ];
  const overview = new WorldMap({ nodes, edges }, place, inView, width, 0.5);
  if (!hasNames) return { pictures: [overview.svg], notes: [] };

  let named = nodes.filter(({ name }) => name !== undefined);
  const unnamed = named.splice(MAX_NAMES);
  const pictures = [overview.svg];
  const frames: Label[] = [];
  const landmarks: DrawnNode[] = [];
  while (frames.length < MAX_CLOSE_UPS) {
    const crowd = overview.densestCrowd(named);
    if (crowd.length < CROWD_NAMES) break;
    const title = `Close-up ${frames.length + 1}`;
    const closeUp = new WorldMap(
      { nodes, edges },
      place,
      crowd.map(({ id }) => place(id)),
      Math.min(width, CLOSE_UP_WIDTH),
      0.6,
    );
    unnamed.push(...closeUp.name(crowd, [{ text: title, at: [0, 10], isTitle: true }]));
    frames.push({ text: title, at: overview.frame(crowd), isTitle: true });
    pictures.push(closeUp.svg);
    landmarks.push(...crowd.filter(({ role }) => role === 'root' || role === 'site'));
    named = named.filter((node) => !crowd.includes(node));
  }
  unnamed.push(
    ...overview.name([...landmarks, ...named], frames).filter((node) => !landmarks.includes(node)),
  );
  const shown = nodes.filter((node) => node.name !== undefined && !unnamed.includes(node));
  const whereabouts = unnamed.map((node) => whereIs(node, shown, places));
  return {
    pictures,
    notes:
      unnamed.length > 0 ? [`Without room for a name on the map: ${whereabouts.join('; ')}.`] : [],
  };
}

/** A node's name, and where it lies from the nearest of those whose names are shown. */
function whereIs(
  node: DrawnNode,
  shown: readonly DrawnNode[],
  places: ReadonlyMap<string, Coordinates>,
): string {
  const placeOf = ({ id }: DrawnNode): Coordinates => places.get(id) as Coordinates;
  const kmTo = (other: DrawnNode): number => greatCircleKm(placeOf(node), placeOf(other));
  const nearest = shown.reduce((a, b) => (kmTo(b) < kmTo(a) ? b : a), shown[0] ?? node);
  if (kmTo(nearest) < 1) return `${node.name}, at ${nearest.name}`;
  const [from, to] = [placeOf(nearest), placeOf(node)];
  const east =
    (((to.longitude - from.longitude + 900) % 360) - 180) *
    Math.cos((from.latitude * Math.PI) / 180);
  const eighths = Math.round((4 * Math.atan2(east, to.latitude - from.latitude)) / Math.PI);
  return `${node.name}, ${Math.round(kmTo(nearest))} km ${COMPASS.at(eighths)} of ${nearest.name}`;
}

class WorldMap {
  readonly svg: Element;
  readonly #pixels: Map<string, Point>;
  readonly #width: number;
  readonly #height: number;

  /** It shows the part of the world that has the points `inView`. */
  constructor(
    { nodes, edges }: Drawing,
    place: (id: string) => Point,
    inView: readonly Point[],
    width: number,
    aspect: number,
  ) {
    const sites = new Set(nodes.flatMap(({ id, role }) => (role === 'site' ? id : [])));
    const height = Math.round(aspect * width);
    const reach = inView.flatMap(([x, y]) =>
      [-SURROUNDINGS, SURROUNDINGS].map((by) => [x + by, Math.max(-90, Math.min(90, y + by))]),
    );
    const [across, down] = [0.06 * width, 0.05 * height];
    const projection = geoEqualEarth()
      .rotate([-centreOf(reach.map(([longitude]) => longitude)), 0])
      .fitExtent(
        [
          [across, down],
          [width - across, height - down],
        ],
        { type: 'MultiPoint', coordinates: reach },
      )
      .clipExtent([
        [0, 0],
        [width, height],
      ]);
    this.svg = chart({
      width,
      height,
      margin: 0,
      projection,
      r: { type: 'identity' },
      marks: [
        geo(land, { fill: COLOURS.land }),
        // The outline of the Earth shows where an edge leaves the map, to come back at its other side.
        geo({ type: 'Sphere' }, { stroke: COLOURS.land }),
        edgeMarks(
          edges.filter(([, to]) => !sites.has(to)),
          place,
          { strokeWidth: edges.length > 100 ? 0.6 : sites.size > 0 ? 1 : 1.4 },
        ),
        edgeMarks(
          edges.filter(([, to]) => sites.has(to)),
          place,
          { stroke: COLOURS.site, strokeWidth: 2.5 },
        ),
        nodeMarks(nodes, place),
      ],
    });
    // Finer than a tenth of a pixel only makes the file larger.
    for (const path of this.svg.querySelectorAll('path'))
      path.setAttribute('d', path.getAttribute('d')?.replace(/(\.\d)\d+/g, '$1') ?? '');
    this.#pixels = new Map(
      nodes
        .filter(({ name }) => name !== undefined)
        .map(({ id }) => [id, projection(place(id)) as Point]),
    );
    this.#width = width;
    this.#height = height;
  }

  /** The most nodes that lie round any one of them. */
  densestCrowd(nodes: readonly DrawnNode[]): DrawnNode[] {
    const around = (centre: DrawnNode): DrawnNode[] => {
      const [x, y] = this.#pixelOf(centre);
      return nodes.filter(
        (node) =>
          Math.hypot(this.#pixelOf(node)[0] - x, this.#pixelOf(node)[1] - y) <= CROWD_PIXELS,
      );
    };
    return nodes.map(around).reduce((a, b) => (b.length > a.length ? b : a), []);
  }

  /** Draws a box round some nodes, and returns its upper right corner. */
  frame(nodes: readonly DrawnNode[]): Point {
    const [xs, ys] = [0, 1].map((axis) =>
      nodes.map((node) => Math.round(this.#pixelOf(node)[axis])),
    );
    const [left, top, right, bottom] = [
      Math.min(...xs) - 6,
      Math.min(...ys) - 6,
      Math.max(...xs) + 6,
      Math.max(...ys) + 6,
    ];
    this.svg.append(
      element('path', {
        d: `M${left},${top}H${right}V${bottom}H${left}Z`,
        fill: 'none',
        stroke: COLOURS.faint,
      }),
    );
    return [right, top];
  }

  /** Writes the names of some nodes and some other texts, and returns the nodes whose names found no room. */
  name(nodes: readonly DrawnNode[], texts: readonly Label[]): DrawnNode[] {
    const labels = nodes.map((node) => ({
      node,
      text: node.name as string,
      at: this.#pixelOf(node),
    }));
    const frame = { left: 2, top: 2, right: this.#width - 2, bottom: this.#height - 2 };
    const left = addLabels(this.svg, [...texts, ...labels], [...this.#pixels.values()], frame);
    return labels.filter((label) => left.includes(label)).map(({ node }) => node);
  }

  #pixelOf({ id }: DrawnNode): Point {
    return this.#pixels.get(id) as Point;
  }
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
