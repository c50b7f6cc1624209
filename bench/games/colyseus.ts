// The same games on Colyseus schema 5: its encoder alone, without a room or sockets, and with the narrowest field types.
import { InterestGrid } from 'arborcast';
import { Encoder, StateView, schema, t } from 'colyseus-schema-5';
import { GEAR_OFFSET, GRID, type Mmo } from './mmo.js';
import type { Server } from './serve.js';
import type { Trace } from './traces.js';

/** A room puts one byte before each patch. */
const PROTOCOL_BYTES = 1;

// With the default size, views overflow the buffer and the state is corrupted.
Encoder.BUFFER_SIZE = 2 ** 26;

const Actor = schema({
  x: t.float32(),
  y: t.float32(),
  z: t.float32(),
  yaw: t.uint16(),
  vx: t.int16(),
  vy: t.int16(),
  health: t.uint16(),
  animation: t.uint8(),
  nameAndGear: t.string(),
  weapon: t.uint16(),
});
const Prop = schema({ description: t.string() });
const State = schema({ actors: t.map(Actor).view(), props: t.map(Prop).view() });

/** Each player has a `StateView` of the entities on the tiles in its range, which changes only when someone changes tile. */
export function serveWithColyseus(game: Mmo): Server {
  const state = new State();
  const encoder = new Encoder(state);
  const grid = new InterestGrid(GRID);
  const onTile = new Map<string, Set<object>>();
  const watching = new Map<string, Set<StateView>>();
  const setAt = <Item>(sets: Map<string, Set<Item>>, tile: string): Set<Item> =>
    sets.get(tile) ?? (sets.set(tile, new Set()).get(tile) as Set<Item>);

  for (const { id, x, y, state: bytes } of game.props) {
    const prop = new Prop({ description: 'p'.repeat(bytes.length) });
    state.props.set(id, prop);
    grid.move(id, x, y);
    setAt(onTile, grid.tileOf(id) as string).add(prop);
  }
  const actors = game.actors.map(({ id, state: bytes }, i) => {
    const entity = new Actor({ nameAndGear: 'n'.repeat(bytes.length - GEAR_OFFSET - 2) });
    state.actors.set(id, entity);
    return { entity, tile: '', view: i < game.players.length ? new StateView() : undefined };
  });

  const move = (
    actor: (typeof actors)[number],
    to: string,
    entered: readonly string[],
    left: readonly string[],
  ): void => {
    const { entity, view, tile: from } = actor;
    actor.tile = to;
    setAt(onTile, from).delete(entity);
    setAt(onTile, to).add(entity);
    for (const other of setAt(watching, from))
      if (other !== view && !setAt(watching, to).has(other)) other.remove(entity);
    for (const other of setAt(watching, to))
      if (other !== view && !setAt(watching, from).has(other)) other.add(entity);
    for (const tile of view ? left : []) {
      setAt(watching, tile).delete(view as StateView);
      for (const seen of setAt(onTile, tile)) view?.remove(seen);
    }
    for (const tile of view ? entered : []) {
      setAt(watching, tile).add(view as StateView);
      for (const seen of setAt(onTile, tile)) view?.add(seen);
    }
  };

  const sent = { bytes: 0 };
  const tick = (): void => {
    for (const [i, { id, x, y, fields }] of game.actors.entries()) {
      const { entity } = actors[i];
      entity.x = fields.getFloat32(0, true);
      entity.y = fields.getFloat32(4, true);
      entity.z = fields.getFloat32(8, true);
      entity.yaw = fields.getUint16(12, true);
      entity.vx = fields.getInt16(14, true);
      entity.vy = fields.getInt16(16, true);
      entity.health = fields.getUint16(18, true);
      entity.animation = fields.getUint8(20);
      entity.weapon = fields.getUint16(fields.byteLength - 2, true);
      const { entered, left } = grid.move(id, x, y);
      if (entered.length > 0) move(actors[i], grid.tileOf(id) as string, entered, left);
    }
    const cursor = { offset: 0 };
    encoder.encode(cursor);
    const sharedEnd = cursor.offset;
    for (const { view } of actors.slice(0, game.players.length)) {
      const { length } = encoder.encodeView(view as StateView, sharedEnd, cursor);
      if (length > 0) sent.bytes += PROTOCOL_BYTES + length;
    }
    encoder.discardChanges();
  };
  return { sent, tick, prepare: () => game.step() };
}

/** The bytes for one client that sees the whole match. */
export function traceBytesWithColyseus({ fields, ticks }: Trace): number {
  const Player = schema(Object.fromEntries(fields.map(({ name, type }) => [name, t[type]()])));
  const state = new (schema({ players: t.map(Player) }))();
  const encoder = new Encoder(state);
  let bytes = 0;
  for (const { players } of ticks) {
    for (const { id, values } of players) {
      if (!state.players.has(id)) state.players.set(id, new Player());
      for (const [i, { name }] of fields.entries()) state.players.get(id)[name] = values[i];
    }
    const { length } = encoder.encode();
    if (length > 0) bytes += PROTOCOL_BYTES + length;
    encoder.discardChanges();
  }
  return bytes;
}
