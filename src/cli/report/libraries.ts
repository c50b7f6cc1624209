// The build bundles this file. Installed whole, these packages would weigh 19 MB in every game server.
/// <reference lib="dom" />
import type { GeoPermissibleObjects } from 'd3-geo';
import { feature } from 'topojson-client';
import world from 'world-atlas/land-110m.json' with { type: 'json' };

export {
  cell,
  dot,
  geo,
  line,
  link,
  type Markish,
  type PlotOptions,
  plot,
  ruleX,
  ruleY,
  text,
} from '@observablehq/plot';
export { geoEqualEarth, geoInterpolate } from 'd3-geo';
export { parseHTML } from 'linkedom';

const topology = world as unknown as Parameters<typeof feature>[0];

/** Natural Earth's coastlines at 1:110 million. */
export const land: GeoPermissibleObjects = feature(topology, topology.objects.land);
