// Each engine serves the game on an HTTP server, and gives back its tick.
import type { Server } from 'node:http';
import { World } from 'arborcast';
import { attach } from 'arborcast/ws';
import { WebSocketServer } from 'ws';
import { type Game, RANGE } from './game.js';

type Engine = (game: Game, http: Server) => Promise<() => void>;

export const ENGINES: Record<string, Engine> = {
  async arborcast({ crowd, players }, server) {
    const world = new World({ tileSize: 1, range: RANGE, hysteresis: 0 });
    const ids = Array.from({ length: players }, (_, i) => `player${i}`);
    let joined = 0;
    new WebSocketServer({ server }).on('connection', (socket) => {
      const id = ids[joined++];
      attach(world, id, socket, { follow: id });
    });
    const state = new Uint8Array(8);
    const fields = new Float32Array(state.buffer);
    return () => {
      for (let i = 0; i < players; i++) {
        fields[0] = crowd.x[i];
        fields[1] = crowd.y[i];
        world.set(ids[i], crowd.x[i], crowd.y[i], state);
      }
      world.flush(performance.now());
    };
  },

  async 'hand-written ws'(game, server) {
    const sends: ((frame: Buffer) => void)[] = [];
    new WebSocketServer({ server }).on('connection', (socket) =>
      sends.push((frame) => socket.send(frame)),
    );
    return framePerClient(game, sends);
  },

  async 'Socket.IO'(game, server) {
    const { Server: Io } = await import('socket.io');
    const sends: ((frame: Buffer) => void)[] = [];
    new Io(server).on('connection', (socket) => sends.push((frame) => socket.emit('f', frame)));
    return framePerClient(game, sends);
  },

  async 'Colyseus StateView'(game, server) {
    const { matchMaker, Room, Server: Colyseus } = await import('@colyseus/core');
    const { Encoder, StateView, schema } = await import('@colyseus/schema');
    const { WebSocketTransport } = await import('@colyseus/ws-transport');
    // With the default size, views overflow the buffer and the state is corrupted.
    Encoder.BUFFER_SIZE = 2 ** 24;
    const Player = schema({ x: 'float32', y: 'float32' });
    const State = schema({ players: { map: Player, view: true } });
    const players = Array.from({ length: game.players }, () => new Player());
    const views: InstanceType<typeof StateView>[] = [];
    let patch = (): unknown => undefined;
    class Arena extends Room {
      onCreate(): void {
        this.state = new State();
        this.patchRate = 0;
        for (const [i, player] of players.entries()) this.state.players.set(`player${i}`, player);
        patch = () => this.broadcastPatch();
      }
      onJoin(client): void {
        client.view = new StateView();
        views.push(client.view);
      }
    }
    new Colyseus({ transport: new WebSocketTransport({ server }), greet: false }).define(
      'arena',
      Arena,
    );
    await matchMaker.accept();

    // Only pairs in which someone has changed tile are looked at.
    const around = game.neighbourhoods().map((tiles) => new Set(tiles));
    const tiles = new Int32Array(game.players).fill(-1);
    const shown = players.map(() => new Uint8Array(game.players));
    const review = (viewer: number, other: number): void => {
      const isNear = +(around[tiles[viewer]]?.has(tiles[other]) ?? false);
      if (isNear !== shown[viewer][other]) views[viewer][isNear ? 'add' : 'remove'](players[other]);
      shown[viewer][other] = isNear;
    };
    return () => {
      for (const [i, player] of players.entries()) {
        player.x = game.crowd.x[i];
        player.y = game.crowd.y[i];
        if (tiles[i] === game.tileOf(i)) continue;
        tiles[i] = game.tileOf(i);
        for (let other = 0; other < game.players; other++) {
          review(i, other);
          review(other, i);
        }
      }
      patch();
    };
  },
};

/** What a team would write by hand: a buffer per tile, joined for each client. It has no enter or leave. */
function framePerClient(game: Game, sends: ((frame: Buffer) => void)[]): () => void {
  const around = game.neighbourhoods();
  return () => {
    const chunks = game.occupants().map((players) => {
      const chunk = Buffer.allocUnsafe(10 * players.length);
      players.forEach((player, i) => {
        chunk.writeUInt16LE(player, 10 * i);
        chunk.writeFloatLE(game.crowd.x[player], 10 * i + 2);
        chunk.writeFloatLE(game.crowd.y[player], 10 * i + 6);
      });
      return chunk;
    });
    for (const [player, send] of sends.entries())
      send(Buffer.concat(around[game.tileOf(player)].map((tile) => chunks[tile])));
  };
}
