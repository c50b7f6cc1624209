import type { World } from 'arborcast';
import { Crowd } from 'arborcast/sim';

export const PLAYERS = Array.from({ length: 200 }, (_, i) => String(i));
export const RELAYS = ['r1', 'r2', 'r3', 'r4'];
export const TICK_MS = 50;
export const WARM_TICKS = 100;
export const TIMED_TICKS = 200;

export const gridOf = (side: number) => ({ tileSize: 1, range: 2, columns: side, rows: side });

/** Players spread evenly, whose 8-byte states change in every tick. */
export class Walkers {
  readonly crowd: Crowd;

  constructor(side: number) {
    this.crowd = new Crowd({ players: PLAYERS.length, side, speed: 0.2, movement: 'walk' });
  }

  step(world: Pick<World, 'set'>): void {
    const { x, y } = this.crowd;
    this.crowd.step(TICK_MS / 1000);
    for (const [i, id] of PLAYERS.entries())
      world.set(id, x[i], y[i], new Uint8Array(Float32Array.of(x[i], y[i]).buffer));
  }
}
