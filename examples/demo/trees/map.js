import { CITY_COORDINATES } from 'arborcast/sim';
import { geoEqualEarth, geoInterpolate, geoPath } from 'd3-geo';
import { feature } from 'topojson-client';
import world from 'world-atlas/land-110m.json' with { type: 'json' };
import { draw } from '../dom.js';
import { delayOf, RELAYS } from './game.js';

const LAND = feature(world, world.objects.land);
const HEIGHT_PER_WIDTH = 0.5;

const placeOf = (id) => [CITY_COORDINATES.get(id).longitude, CITY_COORDINATES.get(id).latitude];

/** One tile's tree on the Earth. It is drawn in the screen's own pixels, so that its text keeps its size. */
export class TreeMap {
  #svg;
  #land = draw('path', { class: 'land' });
  #tree = draw('g');
  #messages = draw('g');
  #projection = geoEqualEarth();
  #width = 0;

  constructor(svg) {
    this.#svg = svg;
    svg.append(this.#land, this.#tree, this.#messages);
  }

  showTree({ groups, relays }, tile) {
    this.#fit();
    const path = geoPath(this.#projection);
    const tree = groups.tree(tile);
    const edges = (tree?.edges ?? []).map(([from, to]) =>
      draw('path', {
        class: 'edge',
        'data-from': from,
        'data-to': to,
        d: path({ type: 'LineString', coordinates: [from, to].map(placeOf) }),
      }),
    );
    const sites = RELAYS.flatMap((id) => {
      const [x, y] = this.#projection(placeOf(id));
      // San Francisco's name goes below it, where it is clear of Washington's on a narrow screen.
      const label = {
        x,
        y: id === 'San Francisco' ? y + 17 : y - 8,
        'text-anchor': id === 'Frankfurt' ? 'start' : 'middle',
      };
      return [
        draw('rect', {
          class: relays.has(id) ? 'relay' : 'relay down',
          x: x - 4,
          y: y - 4,
          width: 8,
          height: 8,
        }),
        draw('text', label, relays.has(id) ? id : `${id} ✕`),
      ];
    });
    const members = groups.members(tile).map((id) => {
      const [cx, cy] = this.#projection(placeOf(id));
      return draw(
        'circle',
        { class: tree?.has(id) ? 'member' : 'detached', cx, cy, r: 3.5 },
        draw('title', {}, id),
      );
    });
    this.#tree.replaceChildren(...edges, ...sites, ...members);
    this.#svg.setAttribute(
      'aria-label',
      `Edges: ${tree?.edges.map((edge) => edge.join(' to ')).join(', ') || 'none'}.`,
    );
  }

  showMessages({ inFlight, overlay }, tile) {
    const dots = inFlight
      .filter((message) => message.tile === tile)
      .map(({ from, to, sentAt }) => {
        const share = (overlay.now - sentAt) / delayOf(from, to);
        const [cx, cy] = this.#projection(geoInterpolate(placeOf(from), placeOf(to))(share));
        return draw('circle', { class: 'message', cx, cy, r: 3 });
      });
    this.#messages.replaceChildren(...dots);
  }

  #fit() {
    const { width } = this.#svg.getBoundingClientRect();
    if (width === this.#width) return;
    this.#width = width;
    this.#svg.setAttribute('height', HEIGHT_PER_WIDTH * width);
    this.#projection.fitSize([width, HEIGHT_PER_WIDTH * width], { type: 'Sphere' });
    this.#land.setAttribute('d', geoPath(this.#projection)(LAND));
  }
}
