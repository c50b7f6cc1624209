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
  /** For each tick: the state of each entity. */
  history = [];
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

  setPrivate(id, state, options) {
    this.#put(id, 'private', state, options);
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

  emitFrom(source, token) {
    this.#events.push({ token, source });
  }

  emitTo({ viewer, channel }, token, options) {
    const addressee = this.viewers.get(viewer);
    this.#events.push({
      token,
      kind: 'private',
      owner: viewer,
      addressee,
      channels: [channel],
      ...given(options),
    });
  }

  addViewer(id, vantage) {
    const viewer = {
      id,
      mask: 0,
      channels: [],
      /** By tick: what is in its view, and the last states of what it has lost to a removal. */
      ticks: new Map(),
      /** The events that it is owed, in order. */
      events: [],
      /** The states and events that only their distance could hide from it. */
      permitted: new Set(),
      /** Whether its mask, its channels or its space have ever changed. */
      hasChangedRights: false,
      update(options) {
        const { follow, at, ...rights } = given(options);
        if (at)
          Object.assign(viewer, { follow: undefined, point: locate(at.x, at.y, viewer.point) });
        if (follow) Object.assign(viewer, { follow, point: undefined });
        Object.assign(viewer, rights);
      },
    };
    viewer.update(vantage);
    this.viewers.set(id, viewer);
    return viewer;
  }

  removeViewer(id) {
    const viewer = this.viewers.get(id);
    for (const { addressee, token } of this.#events)
      if (addressee === viewer) viewer.permitted.add(token);
    viewer.isRemoved = true;
    this.viewers.delete(id);
  }

  flush() {
    this.tick++;
    this.history.push(new Map([...this.entities].map(([id, { state }]) => [id, state])));
    for (const entity of this.entities.values()) Object.assign(entity, this.#familyOf(entity));
    for (const viewer of this.viewers.values()) {
      const followed = this.entities.get(viewer.follow);
      if (viewer.point) Object.assign(viewer, { tile: viewer.point, tileSpace: null });
      else if (followed?.tile && !followed.isRemoved)
        Object.assign(viewer, { tile: followed.tile, tileSpace: followed.inSpace });
      viewer.inSpace = viewer.tile && (viewer.space ?? viewer.tileSpace);
      const rights = JSON.stringify([viewer.mask, viewer.channels, viewer.inSpace]);
      viewer.hasChangedRights ||= rights !== (viewer.rights ?? rights);
      viewer.rights = rights;
      this.#tell(viewer);
    }
    for (const [id, { isRemoved }] of this.entities) if (isRemoved) this.entities.delete(id);
    for (const entity of this.entities.values()) entity.formerParent = undefined;
    this.#events = [];
  }

  #put(id, kind, state, options) {
    const known = this.entities.get(id);
    if (known && known.state !== state) known.changedTick = this.tick + 1;
    if (known?.isRemoved) {
      const place = this.#familyOf(known);
      for (const event of this.#events)
        if (event.source === id) event.replaced ??= { ...known, ...place };
      for (const child of this.entities.values())
        if (child.parent === id && child.kind === 'placed' && known.kind === 'placed')
          child.formerParent ??= { ...known, ...place };
    }
    const kept = known?.isRemoved
      ? { id, mask: known.mask, changedTick: known.changedTick }
      : known;
    const entity = Object.assign(kept ?? { id }, given(options), {
      kind,
      state,
      isRemoved: false,
      formerParent: undefined,
    });
    this.entities.set(id, entity);
    return entity;
  }

  #tell(viewer) {
    const had = viewer.ticks.get(this.tick - 1)?.inView ?? new Map();
    const told = { inView: new Map(), lastStates: new Map(), history: this.history };
    for (const entity of this.entities.values()) {
      if (this.#isPermitted(viewer, entity))
        viewer.permitted.add(entity.state).add(entity.state.match(/<\d+>/)[0]);
      const distance = this.#distance(viewer, entity);
      if (distance === undefined) continue;
      if (!entity.isRemoved)
        told.inView.set(entity.id, {
          state: entity.state,
          isNearest: distance === 0,
          root: entity.root,
          depth: entity.depth,
          isOwnChange:
            entity.changedTick === this.tick &&
            (entity.owner === viewer.id || entity.id === viewer.follow),
        });
      else if (had.has(entity.id)) told.lastStates.set(entity.id, entity.state);
    }
    for (const event of this.#events) {
      const source = event.replaced ?? this.entities.get(event.source);
      const thing = event.source ? source : { ...event, inSpace: event.space ?? null };
      if (!thing || (event.addressee && event.addressee !== viewer)) continue;
      if (this.#isPermitted(viewer, thing)) viewer.permitted.add(event.token);
      const isFor = source
        ? (!source.isRemoved || had.has(source.id)) && this.#distance(viewer, source) !== undefined
        : this.#tilesOf(thing).some(
            (tile) => this.#distance(viewer, { ...thing, tile }) !== undefined,
          );
      if (isFor) viewer.events.push(event.token);
    }
    viewer.ticks.set(this.tick, told);
  }

  /** Its own, and each tile that reaches it and holds an entity which stands on the event's own. */
  #tilesOf({ kind, x, y, inSpace }) {
    if (kind !== 'placed') return [undefined];
    const holds = (entity) =>
      entity.kind === 'placed' &&
      entity.inSpace === inSpace &&
      `${locate(entity.x, entity.y)}` === `${locate(x, y)}` &&
      `${locate(x, y, entity.tile)}` === `${entity.tile}`;
    return [locate(x, y), ...[...this.entities.values()].filter(holds).map(({ tile }) => tile)];
  }

  /** Where it is by its root, with a copy of each of its ancestors as they are now. */
  #familyOf(entity) {
    if (entity.isRemoved && entity.formerParent) {
      const { tile, inSpace } = entity.formerParent;
      return { tile, inSpace, above: entity.formerParent };
    }
    const root = this.#rootOf(entity);
    const parent = root === entity ? undefined : this.entities.get(entity.parent);
    const above = parent && { ...parent, ...this.#familyOf(parent) };
    const depth = above ? above.depth + 1 : 0;
    const { tile, inSpace } = above ?? { tile: root.ownTile, inSpace: root.space ?? null };
    return { tile, inSpace, root: root.id, above, depth };
  }

  /** The end of its chain of parents, or the first entity of that chain which is in a cycle. */
  #rootOf(entity) {
    const chain = [];
    for (let link = entity; !chain.includes(link); ) {
      chain.push(link);
      const parent = this.entities.get(link.parent);
      if (
        link.kind !== 'placed' ||
        (link.isRemoved && link.formerParent) ||
        parent?.kind !== 'placed' ||
        (parent.isRemoved && !link.isRemoved)
      )
        return link;
      link = parent;
    }
    return this.entities.get(chain.at(-1).parent);
  }

  #isPermitted(viewer, thing) {
    if (thing.owner === viewer.id) return true;
    if (!this.#admits(viewer, thing)) return false;
    if (this.#seesAnywhere(viewer, thing)) return true;
    if (thing.above) return this.#isPermitted(viewer, thing.above);
    return thing.kind === 'placed' && thing.inSpace === viewer.inSpace;
  }

  #admits(viewer, { mask }) {
    return (mask ?? null) === null || (mask & viewer.mask) !== 0;
  }

  #seesAnywhere(viewer, { kind, owner, channels }) {
    return (
      kind === 'global' ||
      owner === viewer.id ||
      channels?.some((name) => viewer.channels?.includes(name))
    );
  }

  /** In tiles, where 0 is the full rate; undefined if the viewer does not see the thing. */
  #distance(viewer, thing) {
    if (!this.#isPermitted(viewer, thing)) return undefined;
    if (this.#seesAnywhere(viewer, thing)) return 0;
    // A child is seen with its parent. Its own range adds those whom all the masks admit, which `#isPermitted` has checked.
    const ofParent = thing.above && this.#distance(viewer, thing.above);
    if (ofParent !== undefined) return ofParent;
    const distance = Math.max(...thing.tile.map((at, axis) => Math.abs(at - viewer.tile[axis])));
    const range = Math.max(viewer.range ?? this.range, thing.range ?? 0);
    return distance <= range || this.isUnlimited ? distance : undefined;
  }
}
