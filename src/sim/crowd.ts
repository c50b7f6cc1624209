import {
  CHANCE,
  checkOptions,
  INTEGER,
  NOT_NEGATIVE,
  oneOf,
  POSITIVE,
  POSITIVE_COUNT,
  type Rules,
  required,
  rule,
} from '../options.js';
import { Random } from '../random.js';

const MOVEMENTS = ['walk', 'waypoint'] as const;

/** A square in which players gather. */
export interface Hotspot {
  readonly x: number;
  readonly y: number;
  readonly side: number;
}

export interface CrowdOptions {
  readonly players: number;
  /** The side of the square map. Lengths may be in any unit, such as tiles. */
  readonly side: number;
  /** The distance that a player covers in a second. */
  readonly speed: number;
  /** `walk`: a random walk on a torus. `waypoint` (the default): straight lines between random points. */
  readonly movement?: (typeof MOVEMENTS)[number] | undefined;
  readonly hotspots?: readonly Hotspot[] | undefined;
  /** The share of the players who keep to the hotspots. Default: 0. */
  readonly flocking?: number | undefined;
  /** For the others, the chance that a waypoint is in a hotspot. Default: 0. */
  readonly attraction?: number | undefined;
  /** The mean stay at a waypoint in a hotspot, in seconds. Default: 0. */
  readonly staySeconds?: number | undefined;
  readonly seed?: number | undefined;
}

const RULES: Rules<CrowdOptions> = {
  players: required(POSITIVE_COUNT),
  side: required(POSITIVE),
  speed: required(POSITIVE),
  movement: oneOf(MOVEMENTS),
  hotspots: rule(
    'an array of { x, y, side }',
    (value) =>
      Array.isArray(value) &&
      value.every((spot) => [spot?.x, spot?.y, spot?.side].every(Number.isFinite)),
  ),
  flocking: CHANCE,
  attraction: CHANCE,
  staySeconds: NOT_NEGATIVE,
  seed: INTEGER,
};

/** Players who move about a square map. */
export class Crowd {
  readonly x: Float64Array;
  readonly y: Float64Array;
  /** The share of the players who keep to the hotspots. It may change as time goes on. */
  flocking: number;
  readonly #goalX: Float64Array;
  readonly #goalY: Float64Array;
  /** How long each player will stay at its goal, in seconds. */
  readonly #stay: Float64Array;
  readonly #options: CrowdOptions;
  readonly #random: Random;

  constructor(options: CrowdOptions) {
    checkOptions('Crowd', options, RULES);
    const { players, side, seed = 1 } = options;
    const random = new Random(seed);
    this.flocking = options.flocking ?? 0;
    this.#options = options;
    this.#random = random;
    this.x = Float64Array.from({ length: players }, () => side * random.float());
    this.y = this.x.map(() => side * random.float());
    this.#goalX = this.x.slice();
    this.#goalY = this.y.slice();
    this.#stay = new Float64Array(players);
  }

  step(seconds: number): void {
    const { x, y } = this;
    const stride = this.#options.speed * seconds;
    for (let i = 0; i < x.length; i++) {
      const dx = this.#goalX[i] - x[i];
      const dy = this.#goalY[i] - y[i];
      const left = Math.sqrt(dx * dx + dy * dy);
      const part = left > stride ? stride / left : 1;
      x[i] += dx * part;
      y[i] += dy * part;
      if (part === 1) this.#stay[i] -= seconds;
      if (this.#stay[i] < 0) this.#chooseGoal(i);
      if (this.#options.movement === 'walk') this.#wrap(i);
    }
  }

  #chooseGoal(i: number): void {
    const random = this.#random;
    const { side, speed, movement, hotspots = [], attraction = 0, staySeconds = 0 } = this.#options;
    this.#stay[i] = 0;
    if (movement === 'walk') {
      // One second in a new direction.
      const angle = 2 * Math.PI * random.float();
      this.#goalX[i] = this.x[i] + speed * Math.cos(angle);
      this.#goalY[i] = this.y[i] + speed * Math.sin(angle);
      return;
    }
    // Every run of players has its share of those who flock.
    const flocks = Math.floor((i + 1) * this.flocking) > Math.floor(i * this.flocking);
    const spot =
      flocks || random.float() < attraction ? hotspots[random.below(hotspots.length)] : undefined;
    const area = spot ?? { x: 0, y: 0, side };
    this.#goalX[i] = area.x + area.side * random.float();
    this.#goalY[i] = area.y + area.side * random.float();
    if (spot) this.#stay[i] = -staySeconds * Math.log(1 - random.float());
  }

  #wrap(i: number): void {
    const { side } = this.#options;
    const shiftX = side * Math.floor(this.x[i] / side);
    const shiftY = side * Math.floor(this.y[i] / side);
    this.x[i] -= shiftX;
    this.y[i] -= shiftY;
    this.#goalX[i] -= shiftX;
    this.#goalY[i] -= shiftY;
  }
}
