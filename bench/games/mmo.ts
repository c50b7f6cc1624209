// Two seeded games of an MMO: the Zone, whose players gather at hubs, and the Square, where all stand in one crowd.
import { Random } from '../../src/random.js';

export const GRID = { tileSize: 50, range: 2 };
export const TICK_MS = 50;
const ACTOR_BYTES = 99;
const PROP_BYTES = 32;
/** Where an actor's name and gear begin in its state, after the fields that change often. */
export const GEAR_OFFSET = 21;
/** An actor walks or rests for about this many ticks at a time. */
const SPELL_TICKS = 60;

interface Habits {
  readonly centre: readonly [number, number];
  /** It stays within this many metres of its centre. */
  readonly radius: number;
  readonly metresPerSecond: number;
  readonly movingShare: number;
}

/** A player or an NPC. Its state is x, y and z as floats; yaw, two velocities and health in 16 bits; an animation; name and gear. */
export class Actor {
  readonly state = new Uint8Array(ACTOR_BYTES);
  readonly fields = new DataView(this.state.buffer);
  x: number;
  y: number;
  #heading = 0;
  #isMoving = false;

  constructor(
    readonly id: string,
    readonly habits: Habits,
    random: Random,
  ) {
    const [distance, angle] = [
      habits.radius * Math.sqrt(random.float()),
      2 * Math.PI * random.float(),
    ];
    this.x = habits.centre[0] + distance * Math.cos(angle);
    this.y = habits.centre[1] + distance * Math.sin(angle);
    for (let i = GEAR_OFFSET; i < ACTOR_BYTES; i++) this.state[i] = random.below(256);
    this.fields.setUint16(18, 1000, true);
    this.#decide(random);
    this.step(random);
  }

  step(random: Random): void {
    const { centre, radius, metresPerSecond } = this.habits;
    if (random.below(SPELL_TICKS) === 0) this.#decide(random);
    if (Math.hypot(this.x - centre[0], this.y - centre[1]) > radius)
      this.#heading = Math.atan2(centre[1] - this.y, centre[0] - this.x);
    // Half of the time it is also turning.
    else if (this.#isMoving && random.below(2) === 0) this.#heading += 0.2 * (random.float() - 0.5);
    const speed = this.#isMoving ? metresPerSecond : 0;
    const [vx, vy] = [speed * Math.cos(this.#heading), speed * Math.sin(this.#heading)];
    this.x += (vx * TICK_MS) / 1000;
    this.y += (vy * TICK_MS) / 1000;

    const { fields } = this;
    fields.setFloat32(0, this.x, true);
    fields.setFloat32(4, this.y, true);
    fields.setFloat32(8, 20 + 5 * Math.sin(this.x / 90) * Math.cos(this.y / 70), true);
    fields.setUint16(12, (this.#heading / (2 * Math.PI)) * 65_536, true);
    fields.setInt16(14, 100 * vx, true);
    fields.setInt16(16, 100 * vy, true);
    if (random.below(200) === 0) fields.setUint16(18, random.below(1001), true);
    fields.setUint8(20, Number(this.#isMoving));
    if (random.below(6000) === 0) fields.setUint16(ACTOR_BYTES - 2, random.below(65_536), true);
  }

  #decide(random: Random): void {
    this.#isMoving = random.float() < this.habits.movingShare;
    if (this.#isMoving) this.#heading = 2 * Math.PI * random.float();
  }
}

export interface Prop {
  readonly id: string;
  readonly x: number;
  readonly y: number;
  readonly state: Uint8Array;
}

export class Mmo {
  readonly actors: Actor[];

  constructor(
    readonly players: Actor[],
    npcs: Actor[],
    readonly props: Prop[],
    readonly random: Random,
  ) {
    this.actors = [...players, ...npcs];
  }

  step(): void {
    for (const actor of this.actors) actor.step(this.random);
  }
}

/** 2 × 2 km: 300 players within 120 m of 12 hubs, 2,000 NPCs and 10,000 props. */
export function zone(seed = 1): Mmo {
  const random = new Random(seed);
  const anywhere = (margin = 0): [number, number] => [
    margin + (2000 - 2 * margin) * random.float(),
    margin + (2000 - 2 * margin) * random.float(),
  ];
  const hubs = Array.from({ length: 12 }, () => anywhere(120));
  const players = Array.from(
    { length: 300 },
    (_, i) =>
      new Actor(
        `player${i}`,
        { centre: hubs[i % 12], radius: 120, metresPerSecond: 6, movingShare: 0.8 },
        random,
      ),
  );
  const npcs = Array.from(
    { length: 2000 },
    (_, i) =>
      new Actor(
        `npc${i}`,
        { centre: anywhere(), radius: 30, metresPerSecond: 2, movingShare: 0.4 },
        random,
      ),
  );
  const props = Array.from({ length: 10_000 }, (_, i) => {
    const [x, y] = anywhere();
    return {
      id: `prop${i}`,
      x,
      y,
      state: Uint8Array.from({ length: PROP_BYTES }, () => random.below(256)),
    };
  });
  return new Mmo(players, npcs, props, random);
}

/** 500 players within 40 m. */
export function square(seed = 1): Mmo {
  const random = new Random(seed);
  const habits = {
    centre: [1025, 1025],
    radius: 40,
    metresPerSecond: 3,
    movingShare: 0.5,
  } as const;
  const players = Array.from({ length: 500 }, (_, i) => new Actor(`player${i}`, habits, random));
  return new Mmo(players, [], [], random);
}
