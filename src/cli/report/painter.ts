import { showAll } from '../../errors.js';
import { type Coordinates, greatCircleKm } from '../../network/geography.js';
import type { Tree } from '../../trees/tree.js';
import type { Input } from '../input.js';
import { byDelay } from './by-delay.js';
import { nodesOf, type Painter } from './nodes.js';
import { onMap } from './on-map.js';
import { standalone } from './page.js';

const SVG_WIDTH = 840;
const MIN_MAP_KM = 100;

/** A map if most nodes have coordinates, else a layout by delay. Says on stderr what it had to leave or guess. */
export function painterFor(
  input: Input,
  trees: readonly Tree[],
  width: number,
): { paint: Painter; caption: string } {
  const { coordinates } = input;
  const members = new Set(input.options.members);
  const ids = new Set(trees.flatMap(nodesOf));
  const unknown = [...ids].filter((id) => !coordinates.has(id));
  const known = [...ids].flatMap((id) => coordinates.get(id) ?? []);
  const isSpread = known.some((place) => greatCircleKm(known[0], place) > MIN_MAP_KM);
  const isMap = isSpread && known.length > unknown.length;
  let note = '';
  if (unknown.length > 0 && coordinates.size > 0)
    note = `No coordinates for ${showAll(unknown)}. ${isMap ? 'Each is drawn at a neighbour.' : 'So there is no map.'}`;
  else if (!isSpread && known.length > 1) note = 'The nodes are too close together for a map.';
  if (note) console.error(note);
  return isMap
    ? {
        paint: onMap(trees, members, placesOf(ids, trees, coordinates), width),
        caption: `Coastlines are from Natural Earth. ${note}`,
      }
    : {
        paint: byDelay(trees, members, width),
        caption: `Each node has a row, and stands as far right as its delay. ${note}`,
      };
}

export function treeSvg(input: Input, tree: Tree): string {
  return standalone(painterFor(input, [tree], SVG_WIDTH).paint(tree));
}

/** A node without coordinates takes those of the node that is fewest edges away and has some. */
function placesOf(
  ids: Iterable<string>,
  trees: readonly Tree[],
  coordinates: Input['coordinates'],
): Map<string, Coordinates> {
  const places = new Map<string, Coordinates>();
  for (const id of ids) if (coordinates.has(id)) places.set(id, coordinates.get(id) as Coordinates);
  for (const [id, place] of places) {
    for (const tree of trees.filter((each) => each.has(id))) {
      for (const next of [tree.parent(id) ?? id, ...tree.children(id)])
        if (!places.has(next)) places.set(next, place);
    }
  }
  return places;
}
