// The rules of who sees what, stated plainly: each tick scans every entity and event for every viewer.

/** Tiles of 10, with a hysteresis of 2. */
export const GRID = { tileSize: 10, hysteresis: 2 };

const along = (at, tile) =>
  at >= 10 * tile - 2 && at < 10 * tile + 12 ? tile : Math.floor(at / 10);
const locate = (x, y, tile) => [along(x, tile?.[0]), along(y, tile?.[1])];
const given = (options = {}) =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));

/** Takes the calls of a `World`, with strings for states and events. */
export class NaiveWorld {
  tick = 0;
  entities = new Map();
  viewers = new Map();
  #events = [];

  /** `range` is the grid's. With `isUnlimited`, the whole space is seen from anywhere in it. */
  constructor(range, isUnlimited) {
    this.range = range;
    this.isUnlimited = isUnlimited;
  }

  set(id, x, y, state, options) {
    const entity = this.#put(id, 'placed', state, options);
    Object.assign(entity, { x, y, ownTile: locate(x, y, entity.ownTile) });
  }

  setGlobal(id, state, options) {
    this.#put(id, 'global', state, options);
  }

  remove(id) {
    if (this.entities.has(id)) this.entities.get(id).isRemoved = true;
  }

  emitAt(x, y, token, options) {
    this.#events.push({ token, kind: 'placed', x, y, ...given(options) });
  }

  emitGlobal(token, options) {
    this.#events.push({ token, kind: 'global', ...given(options) });
  }

  addViewer(id, vantage) {
    const viewer = {
      id,
      mask: 0,
      /** By tick: what is in its view, and the last states of what it has lost to a removal. */
      ticks: new Map(),
      /** The events that it is owed, in order. */
      events: [],
      /** The states and events that only their distance could hide from it. */
      permitted: new Set(),
      /** Whether it has ever lost the right to see something. */
      hasLostRights: false,
      update(options) {
        const { follow, at, ...rights } = given(options);
        if (at)
          Object.assign(viewer, { follow: undefined, point: locate(at.x, at.y, viewer.point) });
        if (follow) Object.assign(viewer, { follow, point: undefined });
        viewer.hasLostRights ||= (viewer.mask & ~(rights.mask ?? viewer.mask)) !== 0;
        Object.assign(viewer, rights);
      },
    };
    viewer.update(vantage);
    this.viewers.set(id, viewer);
    return viewer;
  }

  removeViewer(id) {
    this.viewers.delete(id);
  }

  flush() {
    this.tick++;
    for (const entity of this.entities.values()) entity.tile = entity.ownTile;
    for (const viewer of this.viewers.values()) {
      const followed = this.entities.get(viewer.follow);
      viewer.tile =
        viewer.point ?? (followed?.isRemoved ? undefined : followed?.tile) ?? viewer.tile;
      this.#tell(viewer);
    }
    for (const [id, { isRemoved }] of this.entities) if (isRemoved) this.entities.delete(id);
    this.#events = [];
  }

  #put(id, kind, state, options) {
    const entity = Object.assign(this.entities.get(id) ?? { id }, given(options), {
      kind,
      state,
      isRemoved: false,
    });
    this.entities.set(id, entity);
    return entity;
  }

  #tell(viewer) {
    const had = viewer.ticks.get(this.tick - 1)?.inView ?? new Map();
    const told = { inView: new Map(), lastStates: new Map() };
    for (const entity of this.entities.values()) {
      if (this.#isPermitted(viewer, entity)) viewer.permitted.add(entity.state);
      const distance = this.#distance(viewer, entity);
      if (distance === undefined) continue;
      if (!entity.isRemoved)
        told.inView.set(entity.id, { state: entity.state, isFullRate: distance === 0 });
      else if (had.has(entity.id)) told.lastStates.set(entity.id, entity.state);
    }
    for (const event of this.#events) {
      if (this.#isPermitted(viewer, event)) viewer.permitted.add(event.token);
      if (
        this.#tilesOf(event).some(
          (tile) => this.#distance(viewer, { ...event, tile }) !== undefined,
        )
      )
        viewer.events.push(event.token);
    }
    viewer.ticks.set(this.tick, told);
  }

  /** Its own, and each tile that reaches it and holds an entity which stands on the event's own. */
  #tilesOf({ kind, x, y }) {
    if (kind !== 'placed') return [undefined];
    const holds = (entity) =>
      entity.kind === 'placed' &&
      `${locate(entity.x, entity.y)}` === `${locate(x, y)}` &&
      `${locate(x, y, entity.tile)}` === `${entity.tile}`;
    return [locate(x, y), ...[...this.entities.values()].filter(holds).map(({ tile }) => tile)];
  }

  #isPermitted(viewer, { mask }) {
    return (mask ?? null) === null || (mask & viewer.mask) !== 0;
  }

  /** In tiles, where 0 is the full rate; undefined if the viewer does not see the thing. */
  #distance(viewer, thing) {
    if (!this.#isPermitted(viewer, thing)) return undefined;
    if (thing.kind === 'global') return 0;
    if (!viewer.tile) return undefined;
    const distance = Math.max(...thing.tile.map((at, axis) => Math.abs(at - viewer.tile[axis])));
    return distance <= this.range || this.isUnlimited ? distance : undefined;
  }
}
