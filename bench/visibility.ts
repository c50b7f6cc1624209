import { World } from 'arborcast';
import { GRID, zone } from './games/mmo.js';
import { type Server, serve } from './games/serve.js';
import { mirroredMs, report, type Ticker } from './measure.js';

/** What owners, channels, spaces and ranges cost. */
export async function visibility(): Promise<void> {
  const plainZone = (): Server => serve(new World(GRID), zone());
  const [plainMs, richMs, richerMs, scopeMs] = mirroredMs(
    [plainZone, () => richZone(false), () => richZone(true), zoneWithScope],
    450,
  );
  const [busyMs, idleMs] = mirroredMs([() => instances(true), () => instances(false)], 60);
  report('Who sees what: a tick', [
    ['game', 'ms', 'of the plain game'],
    ['the Zone', plainMs, Number.NaN],
    ['with inventories, parties and bosses', richMs, richMs / plainMs],
    ['and with party members seen anywhere', richerMs, richerMs / plainMs],
    ['with one more viewer, of range 10', scopeMs, scopeMs / plainMs],
    ['10,000 viewers in 1,000 spaces, all changing', busyMs, Number.NaN],
    ['with no change', idleMs, idleMs / busyMs],
  ]);
}

/**
 * Each player has an inventory that changes every 5 s, and is in one of 100 parties, whose roster changes every
 * second. Twenty of the NPCs are seen from 10 tiles. A party's members stand at different hubs.
 */
function richZone(seesMembers: boolean): Server {
  const [world, game] = [new World(GRID), zone()];
  const { players } = game;
  const parties = Array.from({ length: 100 }, (_, i) => ({ channels: [`party${i}`] }));
  const inventories = players.map(({ id }) => ({ id: `bag of ${id}`, options: { owner: id } }));
  const [inventory, roster] = [new Uint8Array(200), new Uint8Array(24)];
  return serve(world, game, {
    viewerOptions: (i) => parties[i % 100],
    entityOptions: (i) => {
      if (i < players.length) return seesMembers ? parties[i % 100] : undefined;
      return i < players.length + 20 ? { range: 10 } : undefined;
    },
    eachTick(tick) {
      inventory[0] = roster[0] = tick;
      for (let i = tick % 100; i < players.length; i += tick === 0 ? 1 : 100)
        world.setPrivate(inventories[i].id, inventory, inventories[i].options);
      for (let i = tick % 20; i < parties.length; i += tick === 0 ? 1 : 20)
        world.setPrivate(parties[i].channels[0], roster, parties[i]);
    },
  });
}

function zoneWithScope(): Server {
  const world = new World(GRID);
  world.addViewer('sniper', { follow: 'player0', range: 10, send: () => {} });
  return serve(world, zone());
}

/** Each viewer follows an entity in one of the spaces, and owns a private one. */
function instances(isChanging: boolean): Ticker {
  const world = new World(GRID);
  const players = Array.from({ length: 10_000 }, (_, i) => ({
    id: `player${i}`,
    bag: `bag${i}`,
    space: `dungeon${i % 1000}`,
  }));
  const state = new Uint8Array(16);
  const setAll = (): void => {
    state[0]++;
    for (const { id, bag, space } of players) {
      world.set(id, 0, 0, state, { space });
      world.setPrivate(bag, state, { owner: id });
    }
  };
  for (const { id } of players) world.addViewer(id, { follow: id, send: () => {} });
  setAll();
  let now = 0;
  return { tick: () => world.flush(now++), prepare: isChanging ? setAll : undefined };
}
