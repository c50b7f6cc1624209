// The game server's side: it takes links from relays, and tells each player where to get its frames.
import { attach, attachLink } from 'arborcast/ws';
import { Door } from './door.js';

/** `urls` has each relay's address. `pingsOf` stands in for pings that a client would measure and send. */
export async function serve(world, origin, { secret, urls, pingsOf }) {
  const door = new Door(origin.id, secret);
  const lobbies = new Map();
  const direct = (player, home) =>
    lobbies.get(player)?.send(door.invite(home, urls.get(home), 'player', player));
  origin.on('move', direct);

  const url = await door.listen('127.0.0.1', 0, {
    link: (relay, socket) => attachLink(origin, relay, socket),
    player: (player, socket) => attach(origin, player, socket),
    // The socket that a game would also use for a player's input. A message on it asks for a home.
    lobby(player, socket) {
      lobbies.get(player)?.close();
      lobbies.set(player, socket);
      if (!world.viewer(player))
        origin.addViewer(player, { follow: player, pings: pingsOf(player) });
      socket.on(
        'message',
        () => lobbies.get(player) === socket && direct(player, origin.assign(player)),
      );
      socket.on('close', () => {
        if (lobbies.get(player) !== socket) return;
        lobbies.delete(player);
        world.removeViewer(player);
      });
    },
  });
  urls.set(origin.id, url);
  return {
    url,
    login: (player) => door.invite(origin.id, url, 'lobby', player),
    close: () => door.close(),
  };
}
