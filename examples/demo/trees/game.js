// Players who walk over tiles and send to each other, with their manager and their routers on virtual time.
import { AoiManager, GroupManager, Network, Router } from 'arborcast';
import { Crowd, modelledCities } from 'arborcast/sim';
import { Overlay } from '../../../bench/routers/overlay.ts';
import { Deliveries } from './deliveries.js';

export const SIDE = 5;
export const RELAYS = ['Frankfurt', 'Washington', 'San Francisco', 'Sao Paulo', 'Singapore'];
export const CENTRE = RELAYS[0];

const STEP_MS = 50;
const PUBLISH_MS = 500;
const NOTICE_MS = 300;
const TILES = Array.from({ length: SIDE * SIDE }, (_, i) => `${i % SIDE},${Math.floor(i / SIDE)}`);

const cities = modelledCities();
export const delayOf = (a, b) => (cities.link(a, b)?.delay ?? 0) / 2;
/** In an order that mixes the continents. */
const HOSTS = cities
  .nodes()
  .map((_, i, all) => all[(23 * i) % all.length])
  .filter((id) => !RELAYS.includes(id));

export class Game {
  /** Each is named by its city. */
  players = [];
  relays = new Set(RELAYS);
  settings = { algorithm: 'auto', maxDegree: 4, maxConnections: 8 };
  crowd = new Crowd({ players: HOSTS.length, side: SIDE, speed: 0.4 });
  /** The messages that are on a link: `{ tile, from, to, sentAt }`. */
  inFlight = [];
  deliveries = new Deliveries(this);
  #network = Network.fromLinks(
    cities.links().map((link) => ({ ...link, delay: link.delay / 2, cost: undefined })),
  );

  constructor() {
    this.#startManager();
    this.overlay = new Overlay(this.groups, {
      routerOf: (id) => new Router({ id }),
      delayOf,
      routeDelaysOf: (id) => [delayOf(CENTRE, id)],
      noticeMs: NOTICE_MS,
      onRecord: (from, to, record) => {
        const tile = this.deliveries.tileOf(record);
        if (tile) this.inFlight.push({ tile, from, to, sentAt: this.overlay.now });
      },
    });
    for (const id of RELAYS) this.overlay.start(id);
    this.#configureTiles();
    this.setPlayerCount(25);
    this.overlay.every(STEP_MS, () => this.#step());
  }

  get canAddPlayers() {
    return this.players.length < HOSTS.length;
  }

  get isCentreUp() {
    return this.relays.has(CENTRE);
  }

  run(ms) {
    const { overlay } = this;
    overlay.run(ms);
    this.inFlight = this.inFlight.filter(
      ({ from, to, sentAt }) => overlay.now - sentAt < delayOf(from, to),
    );
  }

  setPlayerCount(count) {
    for (const id of this.players.slice(Math.max(0, count))) this.aoi.remove(id);
    this.players = HOSTS.slice(0, Math.max(0, count));
    for (const id of this.players) if (!this.overlay.routers.has(id)) this.#startPlayer(id);
    this.#commit();
  }

  /** The manager hears of it a moment later, as it would from a socket that has gone silent. */
  killBusiestRelay() {
    const { overlay } = this;
    const loadOf = (id) => this.groups.load(id).rate;
    const [id] = [...this.relays].sort((a, b) => loadOf(b) - loadOf(a));
    this.relays.delete(id);
    overlay.kill(id);
    overlay.after(NOTICE_MS, () => this.relays.has(id) || overlay.tell(this.groups.fail(id)));
  }

  restartRelays() {
    const { groups, overlay } = this;
    for (const id of RELAYS.filter((relay) => !this.relays.has(relay))) {
      this.relays.add(id);
      overlay.start(id);
      overlay.tell(
        groups.batch(() => {
          groups.addNode(id);
          for (const other of this.#network.nodes())
            groups.setLink(id, other, { delay: delayOf(id, other) });
        }),
      );
      overlay.tellAll(id);
    }
  }

  /** The limit on connections holds for a whole manager, so a new one takes over. The rest is each tile's own. */
  change(name, value) {
    this.settings[name] = value;
    if (name !== 'maxConnections') return this.#configureTiles();
    this.#startManager(this.groups.save());
    this.overlay.groups = this.groups;
    this.overlay.tell(this.groups.repairs);
    this.overlay.tell(this.groups.rebalance());
  }

  #startManager(saved) {
    const { maxConnections } = this.settings;
    this.groups = new GroupManager(this.#network, {
      senders: 'all',
      pool: RELAYS,
      maxConnections: (id) => (RELAYS.includes(id) ? Infinity : maxConnections),
      saved,
    });
    this.aoi = new AoiManager(this.groups, {
      tileSize: 1,
      columns: SIDE,
      rows: SIDE,
      peerForwarding: true,
    });
  }

  #configureTiles() {
    const { groups } = this;
    const { algorithm, maxDegree } = this.settings;
    this.overlay.tell(
      groups.batch(() => TILES.map((tile) => groups.configure(tile, { algorithm, maxDegree }))),
    );
  }

  #startPlayer(id) {
    const { overlay, deliveries } = this;
    const router = overlay.start(id).on('message', (bytes) => deliveries.arrive(bytes, id));
    overlay.after((97 * overlay.routers.size) % PUBLISH_MS, () =>
      overlay.every(PUBLISH_MS, () => {
        const tile = this.aoi.tileOf(id);
        if (tile) deliveries.publish(router, tile);
      }),
    );
  }

  #step() {
    this.crowd.step(STEP_MS / 1000);
    this.#commit();
    this.deliveries.settle();
  }

  #commit() {
    for (const [i, id] of this.players.entries())
      this.aoi.move(id, this.crowd.x[i], this.crowd.y[i]);
    const changes = this.aoi.commit();
    this.overlay.tell(changes);
    this.deliveries.follow(changes);
  }
}
