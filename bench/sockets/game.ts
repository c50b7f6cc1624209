import { Crowd } from 'arborcast/sim';

export const RANGE = 2;
export const TICK_MS = 50;
/** Enough for the compiler to have finished: its threads count as CPU time. */
export const WARM_TICKS = 600;
export const TIMED_TICKS = 200;

/** The same seeded movement for every server: about two players to a tile. */
export class Game {
  readonly crowd: Crowd;
  readonly side: number;

  constructor(readonly players: number) {
    this.side = Math.round(Math.sqrt(players / 2));
    this.crowd = new Crowd({ players, side: this.side, speed: 0.1 });
  }

  step(): void {
    this.crowd.step(TICK_MS / 1000);
  }

  tileOf(player: number): number {
    return Math.floor(this.crowd.y[player]) * this.side + Math.floor(this.crowd.x[player]);
  }

  tilesAround(tile: number): number[] {
    const span = (centre: number): number[] =>
      Array.from({ length: 2 * RANGE + 1 }, (_, i) => centre - RANGE + i).filter(
        (i) => i >= 0 && i < this.side,
      );
    return span(Math.floor(tile / this.side)).flatMap((row) =>
      span(tile % this.side).map((column) => row * this.side + column),
    );
  }

  /** For each tile, the tiles in range of it. */
  neighbourhoods(): number[][] {
    return Array.from({ length: this.side ** 2 }, (_, tile) => this.tilesAround(tile));
  }

  /** For each tile, the players on it. */
  occupants(): number[][] {
    const occupants = Array.from({ length: this.side ** 2 }, (): number[] => []);
    for (let player = 0; player < this.players; player++)
      occupants[this.tileOf(player)].push(player);
    return occupants;
  }
}
