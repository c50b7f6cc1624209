import { Room } from '@colyseus/core';
import { World } from 'arborcast';

/** Colyseus does the matchmaking and the sockets; a World takes the place of its state sync. */
export class Arena extends Room {
  world = new World({ tileSize: 100, range: 1 });

  onCreate() {
    this.onMessage('move', (client, position) => {
      // Clients may send anything.
      const isOnMap = (value) => typeof value === 'number' && Math.abs(value) < 1e6;
      if (!isOnMap(position?.x) || !isOnMap(position.y)) return;
      const state = new Uint8Array(Float32Array.of(position.x, position.y).buffer);
      this.world.set(client.sessionId, position.x, position.y, state);
    });
    this.setSimulationInterval(() => this.world.flush(Date.now()), 50);
  }

  onJoin(client) {
    const send = (frame) => client.sendBytes('frame', frame);
    this.world.addViewer(client.sessionId, { follow: client.sessionId, send });
  }

  onLeave(client) {
    this.world.removeViewer(client.sessionId);
    this.world.remove(client.sessionId);
  }
}
