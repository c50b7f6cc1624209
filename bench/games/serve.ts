import type { World } from 'arborcast';
import type { Ticker } from '../measure.js';
import { type Mmo, TICK_MS } from './mmo.js';

export interface Server extends Ticker {
  /** Of all frames so far, without transport headers. */
  readonly sent: { bytes: number };
}

interface Extras {
  /** More options for the player with an index, as a viewer; and for the actor with an index, as an entity. */
  viewerOptions?(index: number): object;
  entityOptions?(index: number): object | undefined;
  /** Runs in each tick, before the flush. */
  eachTick?(tick: number): void;
}

/** Serves each player of a game from a world. Props are set once, and every actor in every tick. */
export function serve(world: World, game: Mmo, extras: Extras = {}): Server {
  const sent = { bytes: 0 };
  const send = ({ length }: Uint8Array): void => {
    sent.bytes += length;
  };
  for (const { id, x, y, state } of game.props) world.set(id, x, y, state);
  for (const [i, { id }] of game.players.entries())
    world.addViewer(id, { follow: id, send, ...extras.viewerOptions?.(i) });
  const options = game.actors.map((_, i) => extras.entityOptions?.(i));
  let ticks = 0;
  const tick = (): void => {
    const { actors } = game;
    for (let i = 0; i < actors.length; i++)
      world.set(actors[i].id, actors[i].x, actors[i].y, actors[i].state, options[i]);
    extras.eachTick?.(ticks);
    world.flush(TICK_MS * ticks++);
  };
  return { sent, tick, prepare: () => game.step() };
}
