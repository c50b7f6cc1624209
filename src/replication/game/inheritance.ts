// How an entity's audience follows from its own options and from its family's.
import {
  type Access,
  type Audience,
  EVERYWHERE,
  isSameAccess,
  NO_ANCESTORS,
  NOBODY,
  type Place,
  type Relatives,
} from '../../interest/audience.js';
import type { Tile } from '../../interest/tiling.js';
import type { EntitySettings } from './entity-options.js';

/** Which of `set`, `setGlobal` and `setPrivate` an entity was last given to. */
export type EntityKind = 'placed' | 'global' | 'private';

interface EntityDescription {
  readonly kind: EntityKind;
  readonly settings: EntitySettings;
  readonly tile: Tile | undefined;
}

/** Each member of a family is listed under each of its relatives, so their number is bounded. */
const MAX_RELATIVES = 32;

/** Where an entity without a parent is, or last was. */
export function placeOf({
  tile,
  settings: { space, range },
}: EntityDescription): Place | undefined {
  return tile && { column: tile.column, row: tile.row, space, range };
}

/** `parent` is the audience of the entity's parent, if it has one that counts. */
export function audienceOf(
  entity: EntityDescription,
  parent: Audience | undefined,
  relatives: Relatives | undefined,
): Audience {
  const { mask, owner, channels, range } = entity.settings;
  if (parent === undefined) {
    const { kind } = entity;
    const place = kind === 'placed' ? placeOf(entity) : kind === 'global' ? EVERYWHERE : undefined;
    return { place, mask, owner, channels, ancestors: NO_ANCESTORS, relatives };
  }
  const inherited = parent.place as Place;
  const place = range > inherited.range ? { ...inherited, range } : inherited;
  return { place, mask, owner, channels, ancestors: accessThrough(parent), relatives };
}

/**
 * What the children in a family add to the viewers of its root, which is the first member. Undefined if they add
 * none, and `too many` if they have too many owners and channels to list.
 */
export function relativesOf([root, ...children]: readonly EntityDescription[]):
  | Relatives
  | 'too many'
  | undefined {
  const owners = new Set(children.flatMap(({ settings }) => settings.owner ?? []));
  const channels = new Set(children.flatMap(({ settings }) => settings.channels));
  const range = children.reduce((most, { settings }) => Math.max(most, settings.range), 0);
  const count = owners.size + channels.size;
  if (count > MAX_RELATIVES) return 'too many';
  if (count === 0 && range <= root.settings.range) return undefined;
  return {
    owners: [...owners].sort(),
    channels: [...channels].sort(),
    range: Math.max(range, root.settings.range),
  };
}

/** The `ancestors` of a child of `parent`. One that changes nothing is left out, which keeps long chains cheap. */
function accessThrough(parent: Audience): readonly Access[] {
  const { mask, owner, channels, ancestors } = parent;
  const addsNothing = isSameAccess(parent, NOBODY) || isSameAccess(parent, ancestors[0] ?? NOBODY);
  return addsNothing ? ancestors : [{ mask, owner, channels }, ...ancestors];
}
