import { InterestGrid } from '../interest/grid.js';
import { Crowd } from './crowd.js';

export const TRACE_MOVEMENTS = ['walk', 'waypoint', 'hotspots'] as const;
export type TraceMovement = (typeof TRACE_MOVEMENTS)[number];

interface Membership {
  readonly tile: string;
  readonly player: string;
  readonly joins: boolean;
}

/** Where everyone is at the start, and each join and leave from then on. */
export interface Trace {
  readonly opening: readonly Membership[];
  readonly events: readonly Membership[];
}

const SETTLING_STEPS = 2000;
export const STEP_SECONDS = 0.25;
/** Hotspots as shares of the map's side, and how many draws each gets: groups of about 45, 30 and 15 in 200. */
const HOTSPOTS = [
  { x: 0.5, y: 0.5, draws: 3 },
  { x: 0.3, y: 0.6, draws: 2 },
  { x: 0.6, y: 0.3, draws: 1 },
];

/** A crowd that has settled on a torus of as many tiles as it has players, and the side of that. */
export function settledCrowd(players: number, movement: TraceMovement, seed: number) {
  const side = Math.max(2, Math.round(Math.sqrt(players)));
  const crowd = new Crowd({
    players,
    side,
    speed: 1,
    movement: movement === 'walk' ? 'walk' : 'waypoint',
    hotspots: HOTSPOTS.flatMap(({ x, y, draws }) =>
      Array.from({ length: draws }, () => ({
        x: Math.floor(x * side),
        y: Math.floor(y * side),
        side: 1,
      })),
    ),
    attraction: movement === 'hotspots' ? 0.8 : 0,
    staySeconds: 0.3 * side,
    seed,
  });
  for (let step = 0; step < SETTLING_STEPS; step++) crowd.step(STEP_SECONDS);
  return { crowd, side };
}

/** Moves the players, each subscribed to its own tile alone. */
export function traceOf(
  players: readonly string[],
  movement: TraceMovement,
  count: number,
  seed: number,
): Trace {
  const { crowd, side } = settledCrowd(players.length, movement, seed);
  const grid = new InterestGrid({ tileSize: 1, range: 0, columns: side, rows: side, torus: true });
  const report = (): Membership[] =>
    players.flatMap((player, i) => {
      const { entered, left } = grid.move(player, crowd.x[i], crowd.y[i]);
      return [...left, ...entered].map((tile, k) => ({ tile, player, joins: k >= left.length }));
    });

  const opening = report();
  const events: Membership[] = [];
  while (events.length < count) {
    crowd.step(STEP_SECONDS);
    events.push(...report());
  }
  return { opening, events: events.slice(0, count) };
}
